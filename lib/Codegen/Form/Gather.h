//===- Gather.h - Building and inlining ops in gather form ----------------===//
//
// Analysis/Nest.h describes the form. Such an op is a linalg.generic with the
// mark `vox.gather`, so upstream's folding and bufferization still apply to it.
//
//===----------------------------------------------------------------------===//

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

/// Marks the op that TensorBuilder::generate() has built as being in gather
/// form, and returns its result.
Value markAsGather(Value generated);

/// Makes a function return a copy of the ranked tensor `result`, made by an
/// unmarked linalg.generic at `loc`. Returns that op's result.
Value returnCopy(OpOperand &result, Location loc);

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

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_FORM_GATHER_H
