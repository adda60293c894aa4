//===- Windows.h - Windows on tensors, forward and backward ---------------===//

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
Value maxAlong(TensorBuilder &b, Value tensor, const WindowAxis &axis,
               bool isUnsigned = false);
Value correlateAlong(TensorBuilder &b, Value tensor, Value weights,
                     const WindowAxis &axis);

/// Whether `dim` of `shape` has so few elements behind it that a vector would
/// go along it.
bool isAlongRow(ArrayRef<Size> shape, unsigned dim);

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_VOXTOLINALG_WINDOWS_H
