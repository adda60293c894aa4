//===- Gather.h - Building and grouping ops in gather form ----------------===//

#ifndef VOX_LIB_CODEGEN_FORM_GATHER_H
#define VOX_LIB_CODEGEN_FORM_GATHER_H

#include "Codegen/Analysis/Nest.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::vox {

/// Bounds the time that one stage takes to compile.
constexpr size_t kMaxBodyOps = 400;
size_t countOps(Operation *op);

/// Past this, a concatenation is faster as copies than as a chain of tests.
constexpr size_t kMaxJoinedInputs = 8;

/// Whether `loop` has a few iterations, known now, as most windows do.
bool isShortLoop(scf::ForOp loop);

/// Writes `compute(position)` to each position of `outs`, which have one shape.
linalg::GenericOp
createGather(OpBuilder &builder, Location loc, ValueRange outs,
             function_ref<SmallVector<Value>(ValueRange)> compute);

/// Replaces `copy`, whose source and target don't overlap.
linalg::GenericOp convertToGather(memref::CopyOp copy);

/// Builds the body of `op` for one position, and returns what it yields.
SmallVector<Value> inlineGather(OpBuilder &builder, linalg::GenericOp op,
                                ValueRange position, IRMapping &mapping);

/// Makes sure that `op` will bufferize to new buffers, which overlap nothing.
void giveOwnBuffers(linalg::GenericOp op);

/// Gives the ops in gather form different marks, and returns how many there
/// are. CSE would compare each with all others, since it hashes no regions, and
/// would merge those that are repeated on purpose.
int64_t numberGathers(func::FuncOp function);

/// Merges the repeated ops in the body of `op`.
void eliminateRepeats(linalg::GenericOp op);

/// Ops in gather form with nothing between them, each before its readers.
using GatherGroup = SmallVector<linalg::GenericOp>;

/// Delays each op in gather form until an op of another kind needs a result.
/// That leaves few groups, and all that is checked of their sizes before them.
SmallVector<GatherGroup> sinkIntoGroups(func::FuncOp function);

/// The op in gather form that `use` reads an element for, if that is in the
/// same block as the tensor.
linalg::GenericOp getReader(OpOperand &use);

/// Whether `op` has the terms of partial results, and so has to stay as it is.
bool feedsPartials(linalg::GenericOp op);

/// Whether more is done with the results of `op` than that.
bool isStored(linalg::GenericOp op);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_FORM_GATHER_H
