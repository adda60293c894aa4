//===- Results.h - What a front end learns of a function's results --------===//

#ifndef VOX_LIB_TRACING_RESULTS_H
#define VOX_LIB_TRACING_RESULTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::vox {

/// Sinks the transpositions in `function` to its results, and drops them there.
/// Returns the permutation that the caller has to apply to each result instead,
/// which may be empty. Permuting strides costs the caller nothing.
FailureOr<SmallVector<ArrayRef<int64_t>>>
leaveTranspositionsToCaller(func::FuncOp function);

/// A step toward the sizes of the results. A result of half the length of
/// argument 0 has: dim(0, 0), constant(2), divsi(step 0, step 1), size(step 2).
struct SizeStep {
  /// "constant" of a number, "dim" of an argument and an axis, or the name of
  /// an arith op or of a comparison, such as "addi" or "slt", of earlier steps.
  StringRef name;
  SmallVector<int64_t> operands;
};

/// Returns steps that end in one "size" for each dimension of each result, for
/// a framework that keeps sizes as symbols. Fails silently if they take more
/// than arithmetic on those of the arguments. Uses up `function`.
FailureOr<SmallVector<SizeStep, 0>> deriveResultSizes(func::FuncOp function);

} // namespace mlir::vox

#endif // VOX_LIB_TRACING_RESULTS_H
