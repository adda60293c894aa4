//===- Product.h - A stage that multiplies matrices -----------------------===//
//
// A product sums `lhs[f(row) + g(k)] * panels[column / width][k][column %
// width]` over k. Rows and k may each stand for several loops, and f and g are
// any polynomials. So a convolution is one: its rows are the voxels of the
// result, and k goes over the taps and the channels.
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
  /// The other dimensions. The rows share their panels and their bounds.
  SmallVector<unsigned> batchDims, rowDims;
};

/// Whether `op` is in gather form, and a product.
bool isProduct(Operation *op);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_PRODUCT_H
