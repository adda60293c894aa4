//===- MarchReduction.h - The reduction that a march ends in --------------===//
//
// The terms of `sum(f(windows))` are never stored. Each thread combines its own
// over all steps, in registers. At the end of the tile, each warp combines its
// threads' results with shuffles, and the thread block its warps' through
// shared memory. That goes to the block's slot in a stage of partial results
// (Analysis/Partials.h), which a second launch finishes. There are no atomics,
// so the order is fixed.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_MARCHREDUCTION_H
#define VOX_LIB_CODEGEN_EMIT_GPU_MARCHREDUCTION_H

#include "Codegen/Emit/GPU/ItemEmitter.h"
#include "Codegen/Emit/GPU/Launcher.h"

namespace mlir::vox {

class MarchReduction {
public:
  /// `node` is the stage of partial results.
  MarchReduction(IndexBuilder &ib, const StageGraph::Node &node)
      : ib(ib), node(node) {}

  /// What reduceInBlock() needs of shared memory.
  static int64_t getSharedBytes();
  /// Whether `node` combines the terms along `dim`.
  static bool isReduced(const StageGraph::Node &node, size_t dim) {
    return node.extents[dim] == 1;
  }

  /// Makes an accumulator for each result element that `item` has terms of, and
  /// appends their initial values to `partials`.
  void add(const ItemGraph &item, SmallVectorImpl<Value> &partials);
  /// Takes in the current terms of the `number`-th item.
  SmallVector<Value> update(size_t number, ItemEmitter &item,
                            ArrayRef<Value> partials);

  /// The blocks that share the tiles of some results, and have a slot each.
  struct Sharing {
    ProcInfo blocks;
    /// Negative for the first tile of a block.
    Index isLater;
  };
  /// Adds the partials of all threads to the block's slot.
  void store(ArrayRef<Value> partials, const Box &tile, const Sharing &sharing,
             const ProcInfo &threads, const Buffers &buffers,
             int64_t sharedOffset);

private:
  /// The terms of one item that go to one element of one result.
  struct Accumulator {
    size_t item, result;
    /// With 0 along the reduced dimensions.
    Indices position;
    SmallVector<size_t> elements = {};
  };

  Value reduceInBlock(Operation *combiner, Value partial,
                      const ProcInfo &threads, int64_t sharedOffset);

  IndexBuilder &ib;
  const StageGraph::Node &node;
  SmallVector<Accumulator, 0> accumulators;
  size_t items = 0;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_MARCHREDUCTION_H
