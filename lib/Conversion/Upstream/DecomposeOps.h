//===- DecomposeOps.h - Upstream ops in terms of simpler ones -------------===//

#ifndef VOX_LIB_CONVERSION_UPSTREAM_DECOMPOSEOPS_H
#define VOX_LIB_CONVERSION_UPSTREAM_DECOMPOSEOPS_H

#include "Utils/TensorBuilder.h"

namespace mlir::vox {

/// Builds the result of `op` from simpler ops, or returns null if it needs
/// none.
FailureOr<Value> decomposeOp(TensorBuilder &b, Operation *op);

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_UPSTREAM_DECOMPOSEOPS_H
