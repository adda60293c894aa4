//===- Formulas.h - Functions of elements that front ends share -----------===//

#ifndef VOX_LIB_ARRAYS_FORMULAS_H
#define VOX_LIB_ARRAYS_FORMULAS_H

#include "Utils/Scalar.h"

namespace mlir::vox {

template <typename Op>
Scalar unary(Scalar x) {
  return x.apply<Op>();
}

template <typename Op>
Scalar binary(Scalar x, Scalar y) {
  return x.apply<Op>(y);
}

/// For real numbers.
Scalar absolute(Scalar x);
Scalar sign(Scalar x);
/// It has the sign of `y`, unless it is zero.
Scalar floorRemainder(Scalar x, Scalar y);
/// An integer to a negative power is 0.
Scalar power(Scalar x, Scalar y);

/// For integers.
Scalar floorQuotient(Scalar x, Scalar y);

/// For floats.
Scalar sigmoid(Scalar x);

/// A function of one, two or three scalars, as one of a list of them.
struct Formula {
  template <typename Function>
  static Formula get(Function function) {
    using X = Scalar;
    if constexpr (std::is_invocable_v<Function, X>)
      return {1, [=](ArrayRef<X> x) { return function(x[0]); }};
    else if constexpr (std::is_invocable_v<Function, X, X>)
      return {2, [=](ArrayRef<X> x) { return function(x[0], x[1]); }};
    else
      return {3, [=](ArrayRef<X> x) { return function(x[0], x[1], x[2]); }};
  }

  unsigned arity;
  std::function<Scalar(ArrayRef<Scalar>)> compute;
};

} // namespace mlir::vox

#endif // VOX_LIB_ARRAYS_FORMULAS_H
