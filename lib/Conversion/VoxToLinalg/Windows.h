//===- Windows.h - Windows along one axis of a tensor ---------------------===//
//
// The building blocks of pools and filters. Each is one linalg.generic with a
// window in its indexing map, so that upstream's passes can read it. For a sum
// along the last axis, with a stride of 2:
//
//   ins(%padded at (n, o * 2 + j), %window at (j)) outs(%sums at (n, o))
//
// Adjoints.h has the same steps backward.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CONVERSION_VOXTOLINALG_WINDOWS_H
#define VOX_LIB_CONVERSION_VOXTOLINALG_WINDOWS_H

#include "Dialect/Vox/IR/Window.h"
#include "Utils/TensorBuilder.h"

namespace mlir::vox {

/// Pads `tensor`, by default with zeros, so that tap `j` of output `o` is at
/// `o * stride + j * dilation` along each of `axes`.
Value padForWindows(TensorBuilder &b, Value tensor, ArrayRef<WindowAxis> axes,
                    Value padding = nullptr);

/// The sum of each window along `axis`, in the type of `tensor`.
Value sumAlong(TensorBuilder &b, Value tensor, const WindowAxis &axis);
/// The largest tap of each window. Padding holds the lowest value of the type.
Value maxAlong(TensorBuilder &b, Value tensor, const WindowAxis &axis,
               bool isUnsigned = false);
/// The sum of each window's taps times `weights`. `axis` must have no padding.
Value correlateAlong(TensorBuilder &b, Value tensor, Value weights,
                     const WindowAxis &axis);

/// Whether `dim` of `shape` has so few elements behind it that the lanes of one
/// vector would differ in it. That is so for the width in NDHWC with 3
/// channels. Arithmetic on such an index is done for each lane, and has to stay
/// simple.
bool isAlongRow(ArrayRef<Size> shape, unsigned dim);

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_VOXTOLINALG_WINDOWS_H
