//===- Structured.h - Facts about the maps and bodies of ops --------------===//

#ifndef VOX_LIB_UTILS_STRUCTURED_H
#define VOX_LIB_UTILS_STRUCTURED_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::vox {

/// Whether the body of `op` does more with tensors than read their elements.
bool hasTensorsInBody(Operation *op);

/// Whether `op` writes all of each output, one loop to a dimension. (i, j) ->
/// (j) is plain, and (i, j) -> (2 * i, 0) is not.
bool hasPlainOutputs(linalg::LinalgOp op);

/// Looks through reshapes and casts.
Value getReshapedSource(Value tensor);

/// The one result of `op` for other `operands`. Null if one of those is, or if
/// the op's folder has no answer.
Attribute foldConstants(Operation *op, ArrayRef<Attribute> operands);

/// Erases what was built in front of `op` and isn't used. `previous` is the op
/// that stood in front of it, if any.
void eraseDeadOpsBetween(Operation *previous, Operation *op);

/// An affine expression as `steps[0] * d0 + steps[1] * d1 + ... + constant`.
struct LinearExpr {
  SmallVector<int64_t> steps;
  int64_t constant;
};
/// Returns nothing if `expr` has to divide.
std::optional<LinearExpr> getLinear(AffineExpr expr, unsigned numDims);

} // namespace mlir::vox

#endif // VOX_LIB_UTILS_STRUCTURED_H
