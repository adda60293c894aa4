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

/// What a mean divides by: a number, times a table along some dimensions.
class Divisor {
public:
  /// For the windows of a pool, as numbers of `type`.
  static Divisor ofWindows(TensorBuilder &b, ArrayRef<WindowAxis> axes,
                           bool countsPadding, Type type);
  /// For the positions of a volume: how many taps lie on each.
  static Divisor ofReaders(TensorBuilder &b, ArrayRef<WindowAxis> axes,
                           Type type);

  /// The tensor of `compute(x, divisor)` for each `x` of `tensor`.
  Value apply(TensorBuilder &b, Value tensor, Type element,
              function_ref<Value(Value, Value)> compute) const;
  /// Divides floats, and rounds the quotients to `element`.
  Value divide(TensorBuilder &b, Value tensor, Type element) const;

private:
  explicit Divisor(Type type) : type(type) {}
  void addTable(TensorBuilder &b, unsigned dim, Value counts);

  Type type;
  SmallVector<int64_t, 3> factors;
  SmallVector<std::pair<unsigned, Value>, 3> tables;
};

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_VOXTOLINALG_WINDOWS_H
