//===- Product.h - A stage that multiplies matrices -----------------------===//
//
// A product is a stage that computes
//
//   y[row, column] = sum over k of
//       lhs[f(row) + g(k)] * panels[column / width][k][column % width]
//
// `row` and `k` may each stand for several loops, and `f` and `g` are any
// polynomials. So a convolution is one: its rows are the voxels of the result,
// and `k` goes over the taps and the channels.
//
// The right-hand side has been packed into panels (Form/PackProducts.cpp), each
// `width` columns wide and contiguous. The inner loop then reads a panel from
// start to end, and needs no test for a last panel that is partly empty:
//
//   rhs   a0 a1 a2 a3 a4 a5      panel 0   a0 a1 a2 a3 b0 b1 b2 b3
//         b0 b1 b2 b3 b4 b5      panel 1   a4 a5 0  0  b4 b5 0  0
//
// No mark tells of that. The form is recognized from the body, so it survives
// any rewrite that keeps it true.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_PRODUCT_H
#define VOX_LIB_CODEGEN_ANALYSIS_PRODUCT_H

#include "Codegen/Analysis/Nest.h"

namespace mlir::vox {

struct Product {
  /// Nothing unless all that `nest` does is such a sum.
  static std::optional<Product> match(Nest &nest);

  /// The loops of the sum, outermost first.
  ArrayRef<Nest::Variable> getLoops() const { return lhs->loops; }

  const Nest::Access *lhs, *panels;
  /// The columns of a panel. The columns are the stage's last dimension.
  int64_t width;
  /// An iteration of the outermost loop is left out unless these are 0 or more.
  /// That is how the planes of a convolution's padding are skipped.
  Indices bounds;
  /// The dimensions other than the last. Along a batch dimension the panels or
  /// the bounds change, and along a row dimension they don't.
  SmallVector<unsigned> batchDims, rowDims;
};

/// Whether `op` is in gather form, and a product.
bool isProduct(Operation *op);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_PRODUCT_H
