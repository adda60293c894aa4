//===- Lanes.h - Arithmetic on scalars and vectors, with operators --------===//

#ifndef VOX_LIB_CODEGEN_LLVM_LANES_H
#define VOX_LIB_CODEGEN_LLVM_LANES_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::vox {

/// A scalar or a vector of floats, or of signed integers.
struct Lanes {
  Type getElement() const { return getElementTypeOrSelf(value); }
  bool isFloat() const { return isa<FloatType>(getElement()); }
  unsigned getWidth() const { return getElement().getIntOrFloatBitWidth(); }
  Type getTypeWith(Type element) const {
    auto vector = dyn_cast<VectorType>(value.getType());
    return vector ? vector.clone(element) : element;
  }

  /// A constant of the same type.
  template <typename Number>
  Lanes like(Number number) const {
    TypedAttr constant =
        isFloat()
            ? TypedAttr(
                  b->getFloatAttr(getElement(), static_cast<double>(number)))
            : b->getIntegerAttr(getElement(), static_cast<int64_t>(number));
    if (auto vector = dyn_cast<VectorType>(value.getType()))
      constant = DenseElementsAttr::get(vector, constant);
    return {b, arith::ConstantOp::create(*b, constant)};
  }
  Lanes like(Lanes other) const { return other; }

  template <typename Op, typename... Others>
  Lanes apply(Others... others) const {
    return {b, Op::create(*b, value, like(others).value...)};
  }
  template <typename Op>
  Lanes convert(Type element) const {
    return {b, Op::create(*b, getTypeWith(element), value)};
  }
  Lanes toBits() const {
    return convert<arith::BitcastOp>(b->getIntegerType(getWidth()));
  }
  Lanes fromBits(Type type) const { return convert<arith::BitcastOp>(type); }

  template <typename FloatOp, typename IntegerOp, typename T>
  Lanes applyEither(T other) const {
    return isFloat() ? apply<FloatOp>(other) : apply<IntegerOp>(other);
  }
  template <typename T>
  Lanes compare(arith::CmpFPredicate ofFloats, arith::CmpIPredicate ofIntegers,
                T other) const {
    Value rhs = like(other).value;
    if (isFloat())
      return {b, arith::CmpFOp::create(*b, ofFloats, value, rhs)};
    return {b, arith::CmpIOp::create(*b, ofIntegers, value, rhs)};
  }

  // clang-format off
  template <typename T> Lanes operator+(T y) const { return applyEither<arith::AddFOp, arith::AddIOp>(y); }
  template <typename T> Lanes operator-(T y) const { return applyEither<arith::SubFOp, arith::SubIOp>(y); }
  template <typename T> Lanes operator*(T y) const { return apply<arith::MulFOp>(y); }
  template <typename T> Lanes operator/(T y) const { return apply<arith::DivFOp>(y); }
  template <typename T> Lanes operator&(T y) const { return apply<arith::AndIOp>(y); }
  template <typename T> Lanes operator|(T y) const { return apply<arith::OrIOp>(y); }
  template <typename T> Lanes operator^(T y) const { return apply<arith::XOrIOp>(y); }
  template <typename T> Lanes operator<<(T y) const { return apply<arith::ShLIOp>(y); }
  /// Shifts zeros in.
  template <typename T> Lanes operator>>(T y) const { return apply<arith::ShRUIOp>(y); }
  /// Comparisons are false for a NaN.
  template <typename T> Lanes operator<(T y) const { return compare(arith::CmpFPredicate::OLT, arith::CmpIPredicate::slt, y); }
  template <typename T> Lanes operator>(T y) const { return compare(arith::CmpFPredicate::OGT, arith::CmpIPredicate::sgt, y); }
  template <typename T> Lanes operator==(T y) const { return compare(arith::CmpFPredicate::OEQ, arith::CmpIPredicate::eq, y); }
  // clang-format on
  Lanes operator-() const { return apply<arith::NegFOp>(); }

  /// `other` where `condition` holds, and this elsewhere.
  template <typename T>
  Lanes unless(Lanes condition, T other) const {
    return {b, arith::SelectOp::create(*b, condition.value, like(other).value,
                                       value)};
  }

  ImplicitLocOpBuilder *b;
  Value value;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_LLVM_LANES_H
