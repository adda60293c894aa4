//===- Divisor.h - What a mean divides by ---------------------------------===//
//
// Near a border, a mean divides by fewer taps. The count of a box is the
// product of the counts along its axes, so no volume of counts is needed, only
// a short table for each axis. With 3 taps and SAME padding on an input of 5,
// that is [2, 3, 3, 3, 2]. An axis whose windows all count alike has a number
// instead.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CONVERSION_VOXTOLINALG_DIVISOR_H
#define VOX_LIB_CONVERSION_VOXTOLINALG_DIVISOR_H

#include "Dialect/Vox/IR/Window.h"
#include "Utils/TensorBuilder.h"

namespace mlir::vox {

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
  /// Adds `counts` along `dim`. A count of 0 becomes 1, so that an empty sum
  /// gives 0.
  void addTable(TensorBuilder &b, unsigned dim, Value counts);

  Type type;
  SmallVector<int64_t, 3> factors;
  SmallVector<std::pair<unsigned, Value>, 3> tables;
};

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_VOXTOLINALG_DIVISOR_H
