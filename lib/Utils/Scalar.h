//===- Scalar.h - Arithmetic on elements of any type ----------------------===//
//
// A formula is written once, and builds the ops that its operands' types call
// for. `max(x * y, x.like(0))` gives arith.mulf and arith.maximumf for floats,
// and arith.muli and arith.maxsi or arith.maxui for integers.
//
// Size is the same idea for indices. It folds as it goes, since shapes must be
// known at compile time where they can be. A Scalar always builds IR.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_UTILS_SCALAR_H
#define VOX_LIB_UTILS_SCALAR_H

#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::vox {

/// An element in the body of an op. Both operands of an operator must have one
/// type, and a comparison gives an i1.
struct Scalar {
  Type getType() const { return value.getType(); }
  bool isFloat() const { return isa<FloatType>(getType()); }
  bool isComplex() const { return isa<ComplexType>(getType()); }

  /// A constant of the same type.
  Scalar like(double constant) const;
  /// Builds an `Op` on this and on `others`.
  template <typename Op, typename... Others>
  Scalar apply(Others... others) const {
    return {b, b->create<Op>(value, others.value...), isUnsigned};
  }

  TensorBuilder *b;
  Value value;
  /// arith takes only signless integers, so the sign travels beside the value.
  bool isUnsigned = false;
};

/// For numbers of any kind.
Scalar operator+(Scalar x, Scalar y);
Scalar operator-(Scalar x, Scalar y);
Scalar operator*(Scalar x, Scalar y);
Scalar operator-(Scalar x);
/// Integers round toward zero. A divisor of zero gives no trap, and no meaning.
Scalar operator/(Scalar x, Scalar y);
Scalar operator==(Scalar x, Scalar y);
Scalar conjugate(Scalar x);
Scalar isNaN(Scalar x);

/// For real numbers. A remainder has the sign of `x`, and NaNs spread.
Scalar operator%(Scalar x, Scalar y);
Scalar operator<(Scalar x, Scalar y);
Scalar operator<=(Scalar x, Scalar y);
Scalar min(Scalar x, Scalar y);
Scalar max(Scalar x, Scalar y);

/// For truth values and integers.
Scalar operator&(Scalar x, Scalar y);
Scalar operator|(Scalar x, Scalar y);
Scalar operator^(Scalar x, Scalar y);
Scalar operator~(Scalar x);

Scalar select(Scalar condition, Scalar x, Scalar y);
/// The least or the greatest value of the type of `x`: for a float, infinite.
Scalar getExtreme(Scalar x, bool isGreatest);
/// Converts `x` to `type`, whose sign is `isUnsigned`. A float saturates as an
/// integer, and a NaN becomes 0. A complex number gives its real part, and an
/// i1 says whether `x` is not zero.
Scalar convert(Scalar x, Type type, bool isUnsigned);
/// The type to compute in: f32 for narrower floats.
Type widen(Type type);

} // namespace mlir::vox

#endif // VOX_LIB_UTILS_SCALAR_H
