//===- Scalar.cpp - Arithmetic on elements of any type --------------------===//

#include "Utils/Scalar.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::vox;

static Scalar getConstant(Scalar like, TypedAttr value) {
  return {like.b, like.b->create<arith::ConstantOp>(value), like.isUnsigned};
}

Scalar Scalar::like(double constant) const {
  if (auto complex = dyn_cast<ComplexType>(getType())) {
    Attribute real = FloatAttr::get(complex.getElementType(), constant);
    Attribute imaginary = FloatAttr::get(complex.getElementType(), 0.0);
    return {b,
            b->create<complex::ConstantOp>(
                complex, b->builder.getArrayAttr({real, imaginary})),
            false};
  }
  if (isFloat())
    return getConstant(*this, FloatAttr::get(getType(), constant));
  APInt bits(64, static_cast<int64_t>(constant), /*isSigned=*/true);
  return getConstant(
      *this, IntegerAttr::get(getType(),
                              bits.trunc(getType().getIntOrFloatBitWidth())));
}

template <typename Complex, typename Float, typename Integer>
static Scalar applyByKind(Scalar x, Scalar y) {
  if (x.isComplex())
    return x.apply<Complex>(y);
  return x.isFloat() ? x.apply<Float>(y) : x.apply<Integer>(y);
}

template <typename Float, typename Signed, typename Unsigned>
static Scalar applyBySign(Scalar x, Scalar y) {
  if (x.isFloat())
    return x.apply<Float>(y);
  return x.isUnsigned ? x.apply<Unsigned>(y) : x.apply<Signed>(y);
}

Scalar vox::operator+(Scalar x, Scalar y) {
  return applyByKind<complex::AddOp, arith::AddFOp, arith::AddIOp>(x, y);
}

Scalar vox::operator-(Scalar x, Scalar y) {
  return applyByKind<complex::SubOp, arith::SubFOp, arith::SubIOp>(x, y);
}

Scalar vox::operator*(Scalar x, Scalar y) {
  return applyByKind<complex::MulOp, arith::MulFOp, arith::MulIOp>(x, y);
}

Scalar vox::operator-(Scalar x) {
  if (x.isComplex())
    return x.apply<complex::NegOp>();
  return x.isFloat() ? x.apply<arith::NegFOp>() : x.like(0) - x;
}

/// Processors trap on a divisor of 0, and on the lowest integer over -1.
static Scalar makeSafe(Scalar divisor) {
  if (divisor.isFloat())
    return divisor;
  Scalar traps = divisor == divisor.like(0);
  if (!divisor.isUnsigned)
    traps = traps | (divisor == divisor.like(-1));
  return select(traps, divisor.like(1), divisor);
}

Scalar vox::operator/(Scalar x, Scalar y) {
  if (x.isComplex())
    return x.apply<complex::DivOp>(y);
  Scalar quotient = applyBySign<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(
      x, makeSafe(y));
  return x.isFloat() || x.isUnsigned ? quotient
                                     : select(y == y.like(-1), -x, quotient);
}

Scalar vox::operator%(Scalar x, Scalar y) {
  return applyBySign<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(
      x, makeSafe(y));
}

static Scalar compare(Scalar x, Scalar y, arith::CmpFPredicate forFloats,
                      arith::CmpIPredicate forSigned,
                      arith::CmpIPredicate forUnsigned) {
  if (x.isFloat())
    return {x.b, x.b->create<arith::CmpFOp>(forFloats, x.value, y.value), true};
  return {x.b,
          x.b->create<arith::CmpIOp>(x.isUnsigned ? forUnsigned : forSigned,
                                     x.value, y.value),
          true};
}

Scalar vox::operator==(Scalar x, Scalar y) {
  if (x.isComplex())
    return x.apply<complex::EqualOp>(y);
  return compare(x, y, arith::CmpFPredicate::OEQ, arith::CmpIPredicate::eq,
                 arith::CmpIPredicate::eq);
}

Scalar vox::operator<(Scalar x, Scalar y) {
  return compare(x, y, arith::CmpFPredicate::OLT, arith::CmpIPredicate::slt,
                 arith::CmpIPredicate::ult);
}

Scalar vox::operator<=(Scalar x, Scalar y) {
  return compare(x, y, arith::CmpFPredicate::OLE, arith::CmpIPredicate::sle,
                 arith::CmpIPredicate::ule);
}

Scalar vox::conjugate(Scalar x) {
  return x.isComplex() ? x.apply<complex::ConjOp>() : x;
}

Scalar vox::isNaN(Scalar x) {
  return ~(x == x); // NOLINT(misc-redundant-expression): false for a NaN.
}

Scalar vox::min(Scalar x, Scalar y) {
  return applyBySign<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(x, y);
}

Scalar vox::max(Scalar x, Scalar y) {
  return applyBySign<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(x, y);
}

Scalar vox::operator&(Scalar x, Scalar y) { return x.apply<arith::AndIOp>(y); }
Scalar vox::operator|(Scalar x, Scalar y) { return x.apply<arith::OrIOp>(y); }
Scalar vox::operator^(Scalar x, Scalar y) { return x.apply<arith::XOrIOp>(y); }
Scalar vox::operator~(Scalar x) { return x ^ x.like(-1); }

Scalar vox::select(Scalar condition, Scalar x, Scalar y) {
  return {x.b, condition.apply<arith::SelectOp>(x, y).value, x.isUnsigned};
}

Scalar vox::getExtreme(Scalar x, bool isGreatest) {
  if (x.isFloat())
    return x.like(isGreatest ? INFINITY : -INFINITY);
  unsigned width = x.getType().getIntOrFloatBitWidth();
  return getConstant(
      x,
      IntegerAttr::get(x.getType(),
                       isGreatest ? APSInt::getMaxValue(width, x.isUnsigned)
                                  : APSInt::getMinValue(width, x.isUnsigned)));
}

Type vox::widen(Type type) {
  return type.isF16() || type.isBF16() ? Float32Type::get(type.getContext())
                                       : type;
}

/// Converts a float to an integer. arith.fptosi gives poison outside the
/// integer's range, so the float is clamped first.
static Scalar truncate(Scalar x, Type type, bool isUnsigned) {
  unsigned bits = type.getIntOrFloatBitWidth() - !isUnsigned;
  double limit = std::ldexp(1, static_cast<int>(bits));
  Scalar least = x.like(isUnsigned ? 0 : -limit), most = x.like(limit - 1);
  if (!isUnsigned)
    x = select(x == x, x, x.like(0)); // NOLINT: false for a NaN.
  // These selects are one instruction each, which `maximumf` is not.
  x = select(least < x, x, least);
  // The greatest i32 is no f32, so it can't be a bound of the clamp. Such a
  // value is put in after the conversion instead.
  bool hasMost = bits <= cast<FloatType>(x.getType()).getFPMantissaWidth();
  if (hasMost)
    x = select(x < most, x, most);
  Scalar result{
      x.b,
      convertScalarToDtype(x.b->builder, x.b->loc, x.value, type, isUnsigned),
      isUnsigned};
  return hasMost ? result
                 : select(x < x.like(limit), result, getExtreme(result, true));
}

Scalar vox::convert(Scalar x, Type type, bool isUnsigned) {
  if (x.getType() == type)
    return {x.b, x.value, isUnsigned};
  if (x.isComplex() && !isa<ComplexType>(type))
    return convert(x.apply<complex::ReOp>(), type, isUnsigned);
  if (type.isInteger(1))
    return {x.b, (~(x == x.like(0))).value, true};
  if (Type wide = widen(x.getType()); wide != x.getType() && wide != type)
    return convert(convert(x, wide, false), type, isUnsigned);
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    Scalar real = convert(x, part, false);
    Scalar imaginary = x.isComplex()
                           ? convert(x.apply<complex::ImOp>(), part, false)
                           : real.like(0);
    return {x.b,
            x.b->create<complex::CreateOp>(type, real.value, imaginary.value),
            false};
  }

  if (x.isFloat() && type.isInteger())
    return truncate(x, type, isUnsigned);
  return {
      x.b,
      convertScalarToDtype(x.b->builder, x.b->loc, x.value, type, x.isUnsigned),
      isUnsigned};
}
