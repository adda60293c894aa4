//===- March.h - A block of GPU threads that walks along a window ---------===//
//
// A thread block takes a tile of a plane, and steps from plane to plane, which
// is known as 2.5-D blocking. A thread has the same items of each stage in
// every step. So it can keep in registers what later steps read again, and
// shared memory holds only the newest plane of a stage, for the neighbours. For
// a pool that goes along d, h and w in turn, one step is:
//
//   load x[d + 1]; registers have x[d - 1] and x[d]
//   sum those along d                -> shared memory, then a barrier
//   sum the neighbours' along h      -> shared memory, then a barrier
//   sum the neighbours' along w      -> y[d]
//
// This class finds whether a sweep can run so, and lays out its boxes. The cost
// model and the emitter both rely on it.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_MARCH_H
#define VOX_LIB_CODEGEN_ANALYSIS_MARCH_H

#include "Codegen/Analysis/Sweep.h"

namespace mlir::vox {

class March {
public:
  using Sizes = SmallVector<int64_t, 5>;

  /// What a march adds to the bounds of one stage.
  struct StageInfo {
    const Sweep::Part *part;
    /// What one position of the sweep takes of each axis, or 0 for all of the
    /// dynamic `channels`.
    Sizes widths = {};
    /// The axis that moves from step to step.
    std::optional<unsigned> sliding = std::nullopt;
    /// The stage whose threads compute this one. If each thread needs only its
    /// own elements, it is inlined, and this is the root of its reader.
    /// Otherwise it is its own root.
    unsigned root = 0;
    /// Whether it goes through shared memory.
    bool isShared = false;
  };

  /// The size of a tile along each dimension that moves.
  struct Tile {
    Sizes sizes;
    /// Along this dimension, the size is for one channel, and shrinks with
    /// more.
    std::optional<unsigned> filled = std::nullopt;
    int64_t mostChannels = 1;
  };

  /// An item is `lanes` adjacent elements, in each of `jam` runs that are
  /// neighbours along the axis `across`.
  struct ItemShape {
    int64_t lanes = 1, jam = 1;
    unsigned across = 0;
  };

  /// The box that a step computes of a stage, cut into items.
  struct Grid {
    /// The sides of an item, and what the box grows by at each end to hold
    /// whole, aligned items.
    Sizes unit, before, after;
    Sizes sizes, strides;
    int64_t items = 1, elements = 1;
  };

  /// Where the stages lie in shared memory, in bytes.
  struct Memory {
    llvm::SmallDenseMap<Value, int64_t> offsets;
    int64_t bytes = 0;
  };

  /// Whether the body of a stage can be unrolled, and run without branches.
  static bool isPlain(const Nest &nest);
  /// Nothing unless the bodies are plain, and all boxes slide along `dim` and
  /// have fixed sizes, but for one dynamic number of channels.
  static std::optional<March> analyze(const Sweep &sweep, unsigned dim);

  /// The most positions that a stage has beside a tile, along `across`. A
  /// filled tile keeps the length of its run, halo included. With a halo of 2,
  /// a side of 62 stands for 64 elements, and so becomes 64 / 8 - 2 = 6 for 8
  /// channels.
  int64_t getHalo(unsigned across) const;
  /// The items of `stage` for a given number of dynamic `channels`.
  Grid getGrid(const StageInfo &stage, const Tile &tile, ItemShape shape,
               int64_t channels) const;
  /// A grid with enough items and room for any number of channels.
  Grid getLargestGrid(const StageInfo &stage, const Tile &tile,
                      ItemShape shape) const;
  /// Places the shared stages. `grids` has the grid of each stage's root.
  Memory layOut(ArrayRef<Grid> grids) const;
  /// The steps that it takes to fill all rings, or to start a block.
  int64_t getWarmUp() const;
  /// The stage that is the node `number` of the graph, if any.
  const StageInfo *find(unsigned number) const;

  const Sweep *sweep;
  unsigned dim;
  /// As the members of the sweep.
  SmallVector<StageInfo, 0> stages = {};
  /// The last dimension of the sweep, if it is whole and dynamic.
  std::optional<Index> channels = std::nullopt;

private:
  bool measure(StageInfo &stage);
  bool hasFixedLags(const StageInfo &reader) const;
  std::optional<unsigned> findRoot(const StageInfo &stage) const;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_MARCH_H
