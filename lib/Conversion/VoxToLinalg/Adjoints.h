//===- Adjoints.h - Windows and pads, backward ----------------------------===//
//
// The adjoint of an op that reads `x[f(i)]` adds to `dx[f(i)]`. Written that
// way it is a scatter: threads would race for an element, and the order of the
// additions would vary. So each adjoint here gathers instead. An element of
// `dx` finds its readers (see Readers.h), and adds up what they send. For sums
// of 3 taps with a stride of 2:
//
//   y[0] = x[0] + x[1] + x[2]      dx[1] = g[0]
//   y[1] = x[2] + x[3] + x[4]      dx[2] = g[1] + g[0]
//
// `g` is the cotangent of the forward op's result throughout. Vox's own
// gradients are built of these, and so are vox.fold_volume_patches and the
// gradient ops that TensorFlow exports.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CONVERSION_VOXTOLINALG_ADJOINTS_H
#define VOX_LIB_CONVERSION_VOXTOLINALG_ADJOINTS_H

#include "Dialect/Vox/IR/Border.h"
#include "Dialect/Vox/IR/Readers.h"
#include "Utils/TensorBuilder.h"

namespace mlir::vox {

/// The tensor of `shape` whose element is the sum of `term`, of `type`, over
/// all of its readers. `term` gets the position with the reader's output in
/// place of each of `axes`, and the reader's tap along each.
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
