//===- MarchCost.h - What a step of a march takes -------------------------===//
//
// The model has three resources, which work side by side: instructions, words
// through shared memory and the first cache, and bytes through the second. It
// also counts registers, since they decide how many thread blocks share a
// multiprocessor, and so how much of their waiting is hidden.
//
// A larger item shares loads. With a window of 3 across runs, one element takes
// 3 loads, and 4 jammed ones take 6. But it needs more registers, and leaves
// fewer threads busy. measure() tries each shape of an item for each stage.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_MARCHCOST_H
#define VOX_LIB_CODEGEN_SCHEDULE_MARCHCOST_H

#include "Codegen/Analysis/March.h"

namespace mlir::vox {

class MarchCost {
public:
  MarchCost(const StageGraph &graph, const March &march);

  struct Step {
    /// In instructions of one thread, for all threads of the block.
    double cost = 0;
    /// What they load and store, in shared memory and the first cache.
    double words = 0;
    /// What it moves through the second cache, and how often it waits for that.
    double bytes = 0, waits = 0;
    /// What a thread holds at once.
    double registers = 0;
    /// For each stage.
    SmallVector<March::ItemShape> shapes = {};
  };
  /// Chooses the items of each stage. Nothing if the tile doesn't fit a block.
  std::optional<Step> measure(const March::Tile &tile, int64_t channels) const;

  /// Whether neighbouring positions along `dim` read the same elements.
  bool overlaps(unsigned dim) const { return overlapping.test(dim); }

private:
  /// The reads of one stage from one source, as far as they move alike.
  struct Reads {
    const StageGraph::Node *node;
    /// Null for memory.
    const March::StageInfo *stage;
    /// For each axis of the source. There are none if the reads follow no rule.
    SmallVector<Footprint, 0> axes = {};
    March::Sizes widths = {};
    llvm::SmallDenseSet<Value> values = llvm::SmallDenseSet<Value>();
    /// The loads of one element, and the older planes that they ask for.
    double loads = 0;
    int64_t lag = 0;
    /// Without axes: the share of the loads that no earlier step has made.
    double freshShare = 1;
  };
  /// What one item takes in a step.
  struct Work {
    double instructions = 0, words = 0;
    /// Registers: for all steps, and for a moment.
    double carried = 0, prefetched = 0, addresses = 0, passing = 0;
  };

  void addReads(size_t reader);
  void addIrregular(size_t reader, const Nest::Access &access, Reads &group);
  void markOverlap(const Sweep::Axis &axis);
  March::Sizes follow(size_t reader, const Reads &reads,
                      ArrayRef<int64_t> sizes) const;
  bool suits(size_t root, const March::Tile &tile, const March::Grid &grid,
             March::ItemShape shape) const;
  void addWork(size_t reader, const March::Grid &grid, March::ItemShape shape,
               Work &work) const;
  double countBytes(size_t root, const March::Grid &grid) const;

  const StageGraph &graph;
  const March &march;
  SmallVector<SmallVector<Reads, 0>, 0> reads;
  /// For each stage: the instructions of an element, and the most lanes for
  /// which its memory is aligned.
  SmallVector<double> arithmetic;
  SmallVector<int64_t> maxLanes;
  llvm::SmallBitVector overlapping;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_MARCHCOST_H
