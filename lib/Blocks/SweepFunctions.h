//===- SweepFunctions.h - The two functions of a sweep --------------------===//
//
//   @NAME_regions(sizes, block) -> (block, region of each read, of each write)
//   @NAME(sizes, block, origin and elements of each read) -> each write
//
// A block or a region has a row for each dimension: where it begins and ends.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_BLOCKS_SWEEPFUNCTIONS_H
#define VOX_LIB_BLOCKS_SWEEPFUNCTIONS_H

#include "Blocks/BlockGraph.h"
#include "vox/Compiler/Blocks.h"

namespace mlir::vox {

/// Ops at the end of the entry, which are to become a function.
struct FunctionDraft {
  std::string name;
  SmallVector<Value> arguments, results;
  /// Those of `arguments` that hold positions, and live on the host.
  SmallVector<Value> positions;
  SmallVector<Operation *> effects;
};

/// Builds both functions of `sweep` at the end of `entry`, which gains
/// arguments for them, and adds them to `drafts`. `sizes` is an argument with
/// the sizes of the whole arguments, and `declared` the type that the caller
/// knows.
FailureOr<BlockSweep> buildSweep(BlockGraph &graph,
                                 const BlockGraph::Sweep &sweep,
                                 const std::string &name, BlockArgument sizes,
                                 FunctionType declared,
                                 SmallVectorImpl<FunctionDraft> &drafts);

} // namespace mlir::vox

#endif // VOX_LIB_BLOCKS_SWEEPFUNCTIONS_H
