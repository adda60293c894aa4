//===- Regularize.h - Forms of ops that upstream gets wrong ---------------===//

#ifndef VOX_LIB_CONVERSION_UPSTREAM_REGULARIZE_H
#define VOX_LIB_CONVERSION_UPSTREAM_REGULARIZE_H

#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::vox {

/// Rewrites `op` unless it has plain outputs and a body of scalar code.
void regularize(TensorBuilder &b, linalg::LinalgOp op);

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_UPSTREAM_REGULARIZE_H
