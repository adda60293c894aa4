//===- Adjoints.h - Pools and pads, backward ------------------------------===//
//
// Vox's own gradients are built of these, and so are the gradient ops that
// TensorFlow exports.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CONVERSION_VOXTOLINALG_ADJOINTS_H
#define VOX_LIB_CONVERSION_VOXTOLINALG_ADJOINTS_H

#include "Dialect/Vox/IR/Border.h"
#include "Dialect/Vox/IR/Readers.h"
#include "Utils/TensorBuilder.h"

namespace mlir::vox {

/// The tensor of `shape` whose element is the sum of `term`, of `type`, over
/// all the taps that lie on it. `term` gets the position with the window's
/// number along each of `axes`, and the tap along each. This is the adjoint of
/// reading windows, but it gathers: no two threads add to one element.
Value sumOverReaders(TensorBuilder &b, ArrayRef<Size> shape,
                     ArrayRef<WindowAxis> axes, Type type,
                     function_ref<Value(ArrayRef<Size>, ArrayRef<Size>)> term);

/// The adjoint of sumAlong() for each of `axes`: each element of `g` is added
/// to all that its window holds.
Value spread(TensorBuilder &b, Value g, ArrayRef<WindowAxis> axes);

/// Shares each element of `g` among the taps of its window.
Value spreadMeans(TensorBuilder &b, Value g, const WindowAxes &axes,
                  bool countsPadding);

/// Gives each element of `g` to the first largest tap of its window in `x`.
Value spreadToMaxima(TensorBuilder &b, Value g, Value x,
                     const WindowAxes &axes);

/// Adds each element of the padding along `dim` to the one that it repeats.
Value unpad(TensorBuilder &b, Value g, unsigned dim, const Border &border);

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_VOXTOLINALG_ADJOINTS_H
