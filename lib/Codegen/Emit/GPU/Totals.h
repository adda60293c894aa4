//===- Totals.h - The reduction that a march ends in ----------------------===//
//
// A thread combines its own terms over all steps, in registers. At the end of
// the tile, the warps and then the block combine those, in a fixed order.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_TOTALS_H
#define VOX_LIB_CODEGEN_EMIT_GPU_TOTALS_H

#include "Codegen/Emit/GPU/ItemEmitter.h"
#include "Codegen/Emit/GPU/Launcher.h"

namespace mlir::vox {

class Totals {
public:
  /// `node` is the stage of partial results.
  Totals(IndexBuilder &b, const StageGraph::Node &node) : b(b), node(node) {}

  /// What reduceInBlock() needs of shared memory.
  static int64_t getSharedBytes();
  /// Whether `node` combines the terms along `dim`.
  static bool isReduced(const StageGraph::Node &node, size_t dim) {
    return node.extents[dim] == 1;
  }

  /// Makes room for the terms of an item, and appends the first partials.
  void add(const ItemGraph &item, SmallVectorImpl<Value> &partials);
  /// Takes in the current terms of the `number`-th item.
  SmallVector<Value> update(size_t number, ItemEmitter &item,
                            ArrayRef<Value> partials);

  /// The blocks that share the tiles of some results, and have a slot each.
  struct Turn {
    Team blocks;
    /// Negative for the first tile of a block.
    Index isLater;
  };
  /// Adds the partials of all threads to the block's slot.
  void store(ArrayRef<Value> partials, const Box &tile, const Turn &turn,
             const Team &threads, const Buffers &buffers, int64_t sharedOffset);

private:
  /// The terms of one item that go to one element of one result.
  struct Share {
    size_t item, result;
    /// With 0 along the reduced dimensions.
    Indices position;
    SmallVector<size_t> elements = {};
  };

  Value reduceInBlock(Operation *combiner, Value partial, const Team &threads,
                      int64_t sharedOffset);

  IndexBuilder &b;
  const StageGraph::Node &node;
  SmallVector<Share, 0> shares;
  size_t items = 0;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_TOTALS_H
