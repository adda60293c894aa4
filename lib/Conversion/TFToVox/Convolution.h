//===- Convolution.h - A convolution, and its two adjoints ----------------===//
//
// Vox has no op for a convolution. It is a contraction over the padded input,
//
//   y[n, o, k] = sum over j and c of x[n, o * stride + j, c] * w[j, c, k]
//
// for which no patches are stored. The gradient by the filter is the same
// contraction with other loops summed over.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CONVERSION_TFTOVOX_CONVOLUTION_H
#define VOX_LIB_CONVERSION_TFTOVOX_CONVOLUTION_H

#include "Arrays/ArrayBuilder.h"
#include "Dialect/Vox/IR/Window.h"

namespace mlir::vox {

/// Volumes are NDHWC, and filters DHWIO. The shapes have been checked, and the
/// elements are floats of one type.
struct Convolution {
  /// A filter that is the same at each tap gives a pool, and an identity gives
  /// patches.
  Array apply(const Array &input, const Array &filter) const;
  /// The gradients, for the cotangent `g` of the result. The first is also
  /// called a transposed convolution.
  Array applyToInput(const Array &g, const Array &filter) const;
  Array applyToFilter(const Array &g, const Array &input) const;

  ArrayBuilder &b;
  WindowAxes axes;
  /// Each takes its own share of the input's channels, and gives its own share
  /// of the result's.
  int64_t groups = 1;
};

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_TFTOVOX_CONVOLUTION_H
