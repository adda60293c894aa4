//===- GatherGroup.h - Ops in gather form that run together ---------------===//
//
// A group is what will become a kernel. The passes that fuse, repeat and merge
// ops work on one group at a time, since any other op in between needs its
// operands in memory.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_FORM_GATHERGROUP_H
#define VOX_LIB_CODEGEN_FORM_GATHERGROUP_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::vox {

/// Ops in gather form with nothing between them, each before its readers.
using GatherGroup = SmallVector<linalg::GenericOp>;

/// Delays each op in gather form until an op of another kind needs a result.
/// That leaves few groups, and puts the checks of their sizes in front of them,
/// where EqualSizes can learn from those.
SmallVector<GatherGroup> sinkIntoGroups(func::FuncOp function);

/// The op in gather form that `use` reads an element for. Null if the use is no
/// such read, or if that op is in another block than the tensor.
linalg::GenericOp getReader(OpOperand &use);

/// Whether a result of `op` has a use without such a reader, and so has to be
/// stored whatever is fused.
bool isStored(linalg::GenericOp op);

/// Whether `op` has the terms of partial results (Analysis/Partials.h), and so
/// has to stay an op of its own, in its shape.
bool feedsPartials(linalg::GenericOp op);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_FORM_GATHERGROUP_H
