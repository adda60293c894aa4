//===- MathValue.h - Arithmetic on scalars and vectors, with operators ----===//
//
// It lets a formula be written as one: `x * x + 1` builds a `mulf`, a constant
// of the same type and an `addf`.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_LLVM_MATHVALUE_H
#define VOX_LIB_CODEGEN_LLVM_MATHVALUE_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::vox {

/// A scalar or a vector of floats, or of signed integers.
struct MathValue {
  Type getElement() const { return getElementTypeOrSelf(value); }
  bool isFloat() const { return isa<FloatType>(getElement()); }
  unsigned getWidth() const { return getElement().getIntOrFloatBitWidth(); }
  Type getTypeWith(Type element) const {
    auto vector = dyn_cast<VectorType>(value.getType());
    return vector ? vector.clone(element) : element;
  }

  /// A constant of the same type.
  template <typename Number>
  MathValue like(Number number) const {
    TypedAttr constant =
        isFloat() ? TypedAttr(builder->getFloatAttr(
                        getElement(), static_cast<double>(number)))
                  : builder->getIntegerAttr(getElement(),
                                            static_cast<int64_t>(number));
    if (auto vector = dyn_cast<VectorType>(value.getType()))
      constant = DenseElementsAttr::get(vector, constant);
    return {builder, arith::ConstantOp::create(*builder, constant)};
  }
  MathValue like(MathValue other) const { return other; }

  template <typename Op, typename... Others>
  MathValue apply(Others... others) const {
    return {builder, Op::create(*builder, value, like(others).value...)};
  }
  template <typename Op>
  MathValue convert(Type element) const {
    return {builder, Op::create(*builder, getTypeWith(element), value)};
  }
  MathValue toBits() const {
    return convert<arith::BitcastOp>(builder->getIntegerType(getWidth()));
  }
  MathValue fromBits(Type type) const {
    return convert<arith::BitcastOp>(type);
  }

  template <typename FloatOp, typename IntegerOp, typename T>
  MathValue applyEither(T other) const {
    return isFloat() ? apply<FloatOp>(other) : apply<IntegerOp>(other);
  }
  template <typename T>
  MathValue compare(arith::CmpFPredicate ofFloats,
                    arith::CmpIPredicate ofIntegers, T other) const {
    Value rhs = like(other).value;
    if (isFloat())
      return {builder, arith::CmpFOp::create(*builder, ofFloats, value, rhs)};
    return {builder, arith::CmpIOp::create(*builder, ofIntegers, value, rhs)};
  }

  // clang-format off
  template <typename T> MathValue operator+(T y) const { return applyEither<arith::AddFOp, arith::AddIOp>(y); }
  template <typename T> MathValue operator-(T y) const { return applyEither<arith::SubFOp, arith::SubIOp>(y); }
  template <typename T> MathValue operator*(T y) const { return apply<arith::MulFOp>(y); }
  template <typename T> MathValue operator/(T y) const { return apply<arith::DivFOp>(y); }
  template <typename T> MathValue operator&(T y) const { return apply<arith::AndIOp>(y); }
  template <typename T> MathValue operator|(T y) const { return apply<arith::OrIOp>(y); }
  template <typename T> MathValue operator^(T y) const { return apply<arith::XOrIOp>(y); }
  template <typename T> MathValue operator<<(T y) const { return apply<arith::ShLIOp>(y); }
  /// Shifts zeros in.
  template <typename T> MathValue operator>>(T y) const { return apply<arith::ShRUIOp>(y); }
  /// Comparisons are false for a NaN.
  template <typename T> MathValue operator<(T y) const { return compare(arith::CmpFPredicate::OLT, arith::CmpIPredicate::slt, y); }
  template <typename T> MathValue operator>(T y) const { return compare(arith::CmpFPredicate::OGT, arith::CmpIPredicate::sgt, y); }
  template <typename T> MathValue operator==(T y) const { return compare(arith::CmpFPredicate::OEQ, arith::CmpIPredicate::eq, y); }
  // clang-format on
  MathValue operator-() const { return apply<arith::NegFOp>(); }

  /// `other` where `condition` holds, and this elsewhere.
  template <typename T>
  MathValue unless(MathValue condition, T other) const {
    return {builder, arith::SelectOp::create(*builder, condition.value,
                                             like(other).value, value)};
  }

  ImplicitLocOpBuilder *builder;
  Value value;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_LLVM_MATHVALUE_H
