//===- AffineRead.h - Where a linalg op reads a tensor --------------------===//
//
// To turn the gradient of a read into a gather, its position has to be an
// equation that can be solved (see Transpose.cpp). An indexing map is one
// already. For a tensor.extract, it is parsed from the arithmetic in the body.
//
// Divisions are removed by splitting a variable. In `x[i / 2]`, `i` becomes `2
// * q + r`, and the position is plain `q`.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIFFERENTIATION_AFFINEREAD_H
#define VOX_LIB_DIFFERENTIATION_AFFINEREAD_H

#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::vox {

/// A read whose position is linear in some variables: the loops of a linalg op,
/// and then those in its body that are around the read.
struct AffineRead {
  /// These return nothing if the position isn't linear.
  static std::optional<AffineRead> get(TensorBuilder &b, linalg::LinalgOp op,
                                       OpOperand &operand);
  static std::optional<AffineRead> get(TensorBuilder &b, linalg::LinalgOp op,
                                       tensor::ExtractOp extract);

  /// The tensor of the source's shape whose element is the sum of `getTerm`
  /// over the points that read it. A point has a value for each loop.
  Value transpose(TensorBuilder &b,
                  function_ref<Value(ArrayRef<Size>)> getTerm) const;
  /// The same, one axis at a time, if the read is that of a pool and each term
  /// is the element of `g` at `map`. Returns null otherwise.
  Value transposePool(TensorBuilder &b, Value g, AffineMap map) const;

  Value source;
  /// The loops in the body, outermost first.
  SmallVector<scf::ForOp> innerLoops = {};
  /// Each variable counts from 0 to its extent.
  Shape extents = {};
  /// What the expressions use from outside the op.
  Shape symbols = {};
  /// As functions of the variables: the index along each dimension of the
  /// source, and the value of each loop. Those differ from the variables after
  /// a split.
  SmallVector<AffineExpr> position = {}, point = {};
  /// The read happens only if each of these lies in [0, size).
  SmallVector<std::pair<AffineExpr, Size>> ranges = {};
  /// And only if each of these, known before the op runs, has that value.
  SmallVector<std::pair<Size, bool>> conditions = {};
  /// Whether a dimension whose index is one variable has that one's extent.
  bool coversSource = false;
};

/// The factor of `variable` in `expr`, or null if `expr` divides that variable.
AffineExpr getCoefficient(AffineExpr expr, unsigned variable);

} // namespace mlir::vox

#endif // VOX_LIB_DIFFERENTIATION_AFFINEREAD_H
