//===- UfuncRules.cpp - NumPy's functions of elements ---------------------===//
//
// Each rule has the name of a ufunc, and NumPy's result in the corners too: for
// a NaN, a signed zero, or a shift past the width. TensorFlow differs in those,
// so the importer has its own table, and the two share only Arrays/Formulas.h.
//
//===----------------------------------------------------------------------===//

#include "Arrays/Formulas.h"
#include "Tracing/Trace.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::vox;

using X = Scalar;

/// The rule for a function of one, two or three scalars.
template <typename Function>
static Trace::Rule ufunc(Function function) {
  return [formula = Formula::get(function)](Trace &t) {
    assert(t.operands.size() == formula.arity);
    Type type = t.getSignlessElement();
    auto compute = [&](ValueRange elements) {
      SmallVector<Scalar> scalars;
      for (auto [x, operand] : llvm::zip_equal(elements, t.operands))
        scalars.push_back(convert({&t.b, x, operand.isUnsigned},
                                  widen(x.getType()), operand.isUnsigned));
      return convert(formula.compute(scalars), type,
                     t.element.isUnsignedInteger())
          .value;
    };
    return t.define(t.b.broadcastAndZip(
        llvm::to_vector_of<Array, 0>(t.operands), type, compute));
  };
}

template <typename Real, typename Complex>
static X realOrComplex(X x) {
  return x.isComplex() ? x.apply<Complex>() : x.apply<Real>();
}

/// An integer is whole already.
template <typename Op>
static X rounded(X x) {
  return x.isFloat() ? x.apply<Op>() : x;
}

static X isTrue(X x) { return ~(x == x.like(0)); }

static X isInfinite(X x) {
  return x.isFloat() ? absolute(x) == getExtreme(x, true) : isNaN(x);
}

static X hasSignBit(X x) {
  return x.like(1).apply<math::CopySignOp>(x) < x.like(0);
}

/// A float's remainder of zero has the divisor's sign too.
static X remainder(X x, X y) {
  X rest = floorRemainder(x, y), zero = x.like(0);
  if (!x.isFloat())
    return rest;
  X isWrongZero = (rest == zero) & (hasSignBit(rest) ^ hasSignBit(y));
  // Both branches are zeros of the right sign. They are computed from `rest`,
  // and are no constants, so that they have its gradient.
  X turned = select(hasSignBit(y), -(zero - rest), rest + zero);
  return select(isWrongZero, turned, rest);
}

/// floor(x / y) would round twice: 1 // 0.1 is 9, and not 10.
static X floorDivide(X x, X y) {
  X zero = y.like(0);
  if (!x.isFloat())
    return select(y == zero, zero, floorQuotient(x, y));
  X rest = x % y, whole = ((x - rest) / y).apply<math::RoundEvenOp>();
  X isOver = isTrue(rest) & ((rest < zero) ^ (y < zero));
  return select(y == zero, (x / y).apply<math::FloorOp>(),
                select(isOver, whole - x.like(1), whole));
}

static X raise(X x, X y) {
  return x.isComplex() ? x.apply<complex::PowOp>(y) : power(x, y);
}

/// The larger is taken out, so that nothing overflows.
static X hypotenuse(X x, X y) {
  X larger = max(absolute(x), absolute(y)), one = x.like(1);
  X unit = select((x.like(0) < larger) & ~isInfinite(larger), larger, one);
  X length =
      unit *
      ((x / unit) * (x / unit) + (y / unit) * (y / unit)).apply<math::SqrtOp>();
  return select(isInfinite(x) | isInfinite(y), getExtreme(x, true), length);
}

/// log(b^x + b^y) to the base b, whose logarithm is `scale`.
static X addLogarithms(X x, X y, double scale) {
  X larger = max(x, y);
  // Two infinities have no difference.
  X gap = select(isInfinite(larger), x.like(0), min(x, y) - larger);
  X tail = (gap * x.like(scale)).apply<math::ExpOp>().apply<math::Log1pOp>();
  return larger + tail / x.like(scale);
}

static X heaviside(X x, X y) {
  X zero = x.like(0);
  return select(x == zero, y, select(isNaN(x), x, max(sign(x), zero)));
}

/// Whether a shift by `y` leaves any bit.
static X keepsBits(X y) {
  X count{y.b, y.value, /*isUnsigned=*/true};
  return count < count.like(y.getType().getIntOrFloatBitWidth());
}

static X shiftLeft(X x, X y) {
  X zero = x.like(0);
  return select(keepsBits(y),
                x.apply<arith::ShLIOp>(select(keepsBits(y), y, zero)), zero);
}

static X shiftRight(X x, X y) {
  X last = y.like(y.getType().getIntOrFloatBitWidth() - 1);
  X count = select(keepsBits(y), y, last);
  if (!x.isUnsigned)
    return x.apply<arith::ShRSIOp>(count);
  return select(keepsBits(y), x.apply<arith::ShRUIOp>(count), x.like(0));
}

void vox::addUfuncRules(Trace::Rules &rules) {
  using llvm::numbers::ln2, llvm::numbers::pi;
  // clang-format off
  rules.insert({
      {"astype", ufunc([](X x) { return x; })},
      {"where", ufunc([](X condition, X x, X y) { return select(condition, x, y); })},

      {"add", ufunc([](X x, X y) { return x.getType().isInteger(1) ? x | y : x + y; })},
      {"subtract", ufunc([](X x, X y) { return x - y; })},
      {"multiply", ufunc([](X x, X y) { return x * y; })},
      {"divide", ufunc([](X x, X y) { return x / y; })},
      {"floor_divide", ufunc(floorDivide)},
      {"remainder", ufunc([](X x, X y) { return remainder(x, y); })},
      {"fmod", ufunc([](X x, X y) { return x % y; })},
      {"power", ufunc([](X x, X y) { return raise(x, y); })},
      {"float_power", ufunc([](X x, X y) { return raise(x, y); })},
      {"negative", ufunc([](X x) { return -x; })},
      {"positive", ufunc([](X x) { return x; })},
      {"absolute", ufunc([](X x) { return x.isComplex() ? x.apply<complex::AbsOp>() : absolute(x); })},
      {"fabs", ufunc(absolute)},
      {"sign", ufunc(sign)},
      {"square", ufunc([](X x) { return x * x; })},
      {"reciprocal", ufunc([](X x) { return x.like(1) / x; })},
      {"maximum", ufunc([](X x, X y) { return max(x, y); })},
      {"minimum", ufunc([](X x, X y) { return min(x, y); })},
      {"fmax", ufunc([](X x, X y) { return select(isNaN(x), y, select(isNaN(y), x, max(x, y))); })},
      {"fmin", ufunc([](X x, X y) { return select(isNaN(x), y, select(isNaN(y), x, min(x, y))); })},
      {"copysign", ufunc(binary<math::CopySignOp>)},
      {"heaviside", ufunc(heaviside)},
      {"hypot", ufunc(hypotenuse)},
      {"conjugate", ufunc(conjugate)},
      {"real", ufunc(unary<complex::ReOp>)},
      {"imag", ufunc(unary<complex::ImOp>)},

      {"floor", ufunc(rounded<math::FloorOp>)},
      {"ceil", ufunc(rounded<math::CeilOp>)},
      {"trunc", ufunc(rounded<math::TruncOp>)},
      {"rint", ufunc(rounded<math::RoundEvenOp>)},
      {"sqrt", ufunc(realOrComplex<math::SqrtOp, complex::SqrtOp>)},
      {"cbrt", ufunc(unary<math::CbrtOp>)},
      {"exp", ufunc(realOrComplex<math::ExpOp, complex::ExpOp>)},
      {"exp2", ufunc(unary<math::Exp2Op>)},
      {"expm1", ufunc(unary<math::ExpM1Op>)},
      {"log", ufunc(realOrComplex<math::LogOp, complex::LogOp>)},
      {"log2", ufunc(unary<math::Log2Op>)},
      {"log10", ufunc(unary<math::Log10Op>)},
      {"log1p", ufunc(unary<math::Log1pOp>)},
      {"logaddexp", ufunc([](X x, X y) { return addLogarithms(x, y, 1); })},
      {"logaddexp2", ufunc([](X x, X y) { return addLogarithms(x, y, ln2); })},
      {"erf", ufunc(unary<math::ErfOp>)},
      {"erfc", ufunc(unary<math::ErfcOp>)},
      {"expit", ufunc(sigmoid)},
      {"sin", ufunc(unary<math::SinOp>)},
      {"cos", ufunc(unary<math::CosOp>)},
      {"tan", ufunc(unary<math::TanOp>)},
      {"arcsin", ufunc(unary<math::AsinOp>)},
      {"arccos", ufunc(unary<math::AcosOp>)},
      {"arctan", ufunc(unary<math::AtanOp>)},
      {"arctan2", ufunc(binary<math::Atan2Op>)},
      {"sinh", ufunc(unary<math::SinhOp>)},
      {"cosh", ufunc(unary<math::CoshOp>)},
      {"tanh", ufunc(unary<math::TanhOp>)},
      {"arcsinh", ufunc(unary<math::AsinhOp>)},
      {"arccosh", ufunc(unary<math::AcoshOp>)},
      {"arctanh", ufunc(unary<math::AtanhOp>)},
      {"deg2rad", ufunc([](X x) { return x * x.like(pi / 180); })},
      {"radians", ufunc([](X x) { return x * x.like(pi / 180); })},
      {"rad2deg", ufunc([](X x) { return x * x.like(180 / pi); })},
      {"degrees", ufunc([](X x) { return x * x.like(180 / pi); })},

      {"equal", ufunc([](X x, X y) { return x == y; })},
      {"not_equal", ufunc([](X x, X y) { return ~(x == y); })},
      {"less", ufunc([](X x, X y) { return x < y; })},
      {"less_equal", ufunc([](X x, X y) { return x <= y; })},
      {"greater", ufunc([](X x, X y) { return y < x; })},
      {"greater_equal", ufunc([](X x, X y) { return y <= x; })},
      {"isnan", ufunc(isNaN)},
      {"isinf", ufunc(isInfinite)},
      {"isfinite", ufunc([](X x) { return ~(isNaN(x) | isInfinite(x)); })},
      {"signbit", ufunc(hasSignBit)},
      {"logical_and", ufunc([](X x, X y) { return isTrue(x) & isTrue(y); })},
      {"logical_or", ufunc([](X x, X y) { return isTrue(x) | isTrue(y); })},
      {"logical_xor", ufunc([](X x, X y) { return isTrue(x) ^ isTrue(y); })},
      {"logical_not", ufunc([](X x) { return ~isTrue(x); })},
      {"bitwise_and", ufunc([](X x, X y) { return x & y; })},
      {"bitwise_or", ufunc([](X x, X y) { return x | y; })},
      {"bitwise_xor", ufunc([](X x, X y) { return x ^ y; })},
      {"bitwise_count", ufunc([](X x) { return absolute(x).apply<math::CtPopOp>(); })},
      {"invert", ufunc([](X x) { return ~x; })},
      {"left_shift", ufunc(shiftLeft)},
      {"right_shift", ufunc(shiftRight)},
  });
  // clang-format on
}
