//===- Divisor.h - What a mean divides by ---------------------------------===//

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
  void addTable(TensorBuilder &b, unsigned dim, Value counts);

  Type type;
  SmallVector<int64_t, 3> factors;
  SmallVector<std::pair<unsigned, Value>, 3> tables;
};

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_VOXTOLINALG_DIVISOR_H
