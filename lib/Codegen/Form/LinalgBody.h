//===- LinalgBody.h - The body of a linalg op, at one point of its loops --===//
//
// The passes that split a linalg op, or put it into gather form, build loops of
// their own around its body. These helpers let them do that for any op, named
// or generic, with no knowledge of what the body computes.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_FORM_LINALGBODY_H
#define VOX_LIB_CODEGEN_FORM_LINALGBODY_H

#include "Utils/TensorBuilder.h"

namespace mlir::vox {

/// Whether `body` could be that of an op in gather form.
bool isPureScalarCode(Block &body);

/// Whether `op` can be put into gather form: it is on tensors and holds scalar
/// code, and each of its outputs has one dimension for each parallel loop, in
/// the same order.
bool canTakeGatherForm(linalg::LinalgOp op);

/// The associative op that ends the body of a plain reduction, or null.
Operation *findCombiner(linalg::LinalgOp op);

/// Builds the body of `op` at `point` of its loops, where its outputs hold
/// `partials`. `known` has the elements of inputs that have been read already.
SmallVector<Value> applyBody(
    TensorBuilder &b, linalg::LinalgOp op, ArrayRef<Size> point,
    ValueRange partials,
    const DenseMap<OpOperand *, Value> &known = DenseMap<OpOperand *, Value>());

/// Finishes `op` from `partials`, which are read at `position`. Its dimensions
/// are the loops of `op`, and after them any that are still to be reduced.
Value combinePartials(TensorBuilder &b, linalg::LinalgOp op, Value partials,
                      ArrayRef<AffineExpr> position);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_FORM_LINALGBODY_H
