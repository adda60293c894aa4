//===- ElementwiseOps.cpp - Ops on each element ---------------------------===//

#include "Arrays/Formulas.h"
#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Vox/IR/Marks.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

using X = Scalar;

/// Applies `formula` to `inputs`, which stand for the op's first operands.
static LogicalResult
applyToElements(Importer &b, ArrayRef<Array> inputs,
                function_ref<Scalar(ArrayRef<Scalar>)> formula) {
  Type type = b.getResultElement(), found;
  FailureOr<Array> result =
      b.broadcastAndZip(inputs, type, [&](ValueRange elements) {
        SmallVector<Scalar> scalars;
        for (auto [i, element] : llvm::enumerate(elements))
          scalars.push_back(convert({&b, element, b.isUnsigned(i)},
                                    widen(element.getType()), b.isUnsigned(i)));
        Scalar y = formula(scalars);
        found = y.getType();
        return found == widen(type) ? convert(y, type, false).value : y.value;
      });
  if (succeeded(result) && found != type && found != widen(type))
    return b.error() << "gives " << found << ", but declares " << type;
  return b.define(result);
}

/// An integer divisor is checked for zeros, and the host does the checking.
/// Returns whether `tensor` comes only from constants and scalars, through
/// small tensors, so that the host has it anyway. Small arguments that it comes
/// from are marked, which lets callers pass them on the host.
static bool traceDivisors(Value tensor) {
  bool isAtHand = true;
  llvm::SetVector<Value> sources;
  sources.insert(tensor);
  for (size_t i = 0; i < sources.size(); ++i) {
    Value source = sources[i];
    auto type = cast<TensorType>(source.getType());
    auto function =
        dyn_cast<func::FuncOp>(source.getParentBlock()->getParentOp());
    if (!type.hasStaticShape() ||
        type.getNumElements() > Importer::kMaxUnrolled) {
      isAtHand = false;
    } else if (auto argument = dyn_cast<BlockArgument>(source)) {
      isAtHand = false;
      if (function)
        function.setArgAttr(argument.getArgNumber(), kEitherSideAttr,
                            UnitAttr::get(type.getContext()));
    } else {
      source.getDefiningOp()->walk([&](Operation *op) {
        sources.insert_range(
            llvm::make_filter_range(op->getOperands(), [](Value operand) {
              return isa<TensorType>(operand.getType());
            }));
      });
    }
  }
  return isAtHand;
}

static LogicalResult requireNoZeros(Importer &b, const Array &divisors) {
  Value none = b.fill({}, b.getCondition(true));
  SmallVector<AffineExpr> all(
      b.builder.getMultiDimIdentityMap(divisors.getRank()).getResults());
  none = b.combine(divisors.value, {all}, none, [&](ValueRange elements) {
    Scalar divisor{&b, elements[0], false};
    return (Scalar{&b, elements[1], true} & ~(divisor == divisor.like(0)))
        .value;
  });
  // Unrolling folds a constant's check, but would move arguments to the host.
  Value isSafe =
      traceDivisors(none) ? b.unroll(none).front() : b.extract(none, {});
  return b.require(b.get(isSafe) | (product(b.operands[0].shape) == 0),
                   "divides an integer by zero");
}

/// The rule for a function of one, two or three scalars of one type.
template <typename Function>
static OpRule each(unsigned kinds, Function function, bool divides = false) {
  Formula formula = Formula::get(function);
  return {formula.arity, [=](Importer &b) {
            if (failed(b.requireKind(0, kinds)) ||
                failed(b.requireOneType(0, formula.arity)) ||
                (divides && b.operands[1].getElement().isInteger() &&
                 failed(requireNoZeros(b, b.operands[1]))))
              return failure();
            return applyToElements(b, b.operands, formula.compute);
          }};
}

static X truncateDivide(X x, X y) {
  return x.isFloat() ? (x / y).apply<math::TruncOp>() : x / y;
}

static X floorDivide(X x, X y) {
  return x.isFloat() ? (x / y).apply<math::FloorOp>() : floorQuotient(x, y);
}

/// TensorFlow clamps the count of a shift, for which arith would give poison.
static X limitShift(X y) {
  double last = y.getType().getIntOrFloatBitWidth() - 1;
  return min(max(y, y.like(0)), y.like(last));
}

static X shiftRight(X x, X y) {
  return x.isUnsigned ? x.apply<arith::ShRUIOp>(limitShift(y))
                      : x.apply<arith::ShRSIOp>(limitShift(y));
}

/// The divisor is replaced as well as the result. An infinite quotient in the
/// branch that isn't selected would still make the gradient NaN.
static X divideOrZero(X x, X y) {
  X zero = y.like(0), isZero = y == zero;
  return select(isZero, zero, x / select(isZero, y.like(1), y));
}

static X exponentialUnit(X x) {
  return select(x < x.like(0), x.apply<math::ExpM1Op>(), x);
}

static X softplus(X x) {
  X tail = (-absolute(x)).apply<math::ExpOp>().apply<math::Log1pOp>();
  return max(x, x.like(0)) + tail;
}

static X makeComplex(X x, X y) {
  auto type = ComplexType::get(x.getType());
  return {x.b, x.b->create<complex::CreateOp>(type, x.value, y.value), false};
}

static LogicalResult importCast(Importer &b) {
  FailureOr<bool> truncates = b.getBool("Truncate", false);
  if (failed(truncates))
    return failure();
  if (*truncates)
    return b.error() << "Truncate = true is not supported";
  bool isUnsigned =
      getElementTypeOrSelf(b.op->getResult(0)).isUnsignedInteger();
  return applyToElements(b, b.operands, [&](ArrayRef<X> x) {
    return convert(x[0], b.getResultElement(), isUnsigned);
  });
}

static LogicalResult importSelect(Importer &b, bool alignsFirst) {
  if (failed(b.requireKind(0, Bools)) || failed(b.requireOneType(1, 3)))
    return failure();
  // The older op lets a vector of conditions choose whole rows.
  Array &condition = b.operands[0];
  if (alignsFirst && condition.getRank() == 1 && b.operands[1].getRank() > 1) {
    condition.shape.resize(b.operands[1].getRank(), 1);
    condition.value = b.reshape(condition.value, condition.shape);
  }
  return applyToElements(
      b, b.operands, [](ArrayRef<X> x) { return select(x[0], x[1], x[2]); });
}

/// Like max() and min(), but `x` wins a tie. It then gets all of the gradient,
/// as in TensorFlow.
static Scalar larger(Scalar x, Scalar y) {
  return x.isFloat() ? select((x < y) | isNaN(y), y, x) : max(x, y);
}

static Scalar smaller(Scalar x, Scalar y) {
  return x.isFloat() ? select((y < x) | isNaN(y), y, x) : min(x, y);
}

/// Its gradient takes a cotangent first.
static LogicalResult importLeakyRelu(Importer &b) {
  FailureOr<double> alpha = b.getFloat("alpha", 0.2F);
  if (failed(alpha))
    return failure();
  auto leak = [&](X g, X x) {
    return select(x.like(0) < x, g, g * x.like(*alpha));
  };
  if (b.operands.size() == 2)
    return each(Floats, leak).import(b);
  return each(Floats, [&](X x) { return leak(x, x); }).import(b);
}

/// `product`, except that a zero in `x` wins over anything.
static X unlessZero(X x, X product) {
  return select(x == x.like(0), x.like(0), product);
}

static LogicalResult importAddN(Importer &b) {
  if (failed(b.requireKind(0, Numbers)) ||
      failed(b.requireOneType(0, b.operands.size())))
    return failure();
  return applyToElements(b, b.operands, [](ArrayRef<X> x) {
    return llvm::accumulate(x.drop_front(), x.front());
  });
}

void tf::addElementwiseRules(OpRules &rules) {
  constexpr bool kDivides = true;
  constexpr double kSeluScale = 1.0507009873554805,
                   kSeluAlpha = 1.6732632423543772;
  // clang-format off
  rules.insert({
      {"Add", each(Numbers, [](X x, X y) { return x + y; })},
      {"AddV2", each(Numbers, [](X x, X y) { return x + y; })},
      {"Sub", each(Numbers, [](X x, X y) { return x - y; })},
      {"Mul", each(Numbers, [](X x, X y) { return x * y; })},
      {"Div", each(Numbers, [](X x, X y) { return x / y; }, kDivides)},
      {"RealDiv", each(Numbers, [](X x, X y) { return x / y; }, kDivides)},
      {"TruncateDiv", each(Reals, truncateDivide, kDivides)},
      {"FloorDiv", each(Reals, floorDivide, kDivides)},
      {"Mod", each(Reals, [](X x, X y) { return x % y; }, kDivides)},
      {"TruncateMod", each(Reals, [](X x, X y) { return x % y; }, kDivides)},
      {"FloorMod", each(Reals, floorRemainder, kDivides)},
      {"DivNoNan", each(Floats, divideOrZero)},
      {"MulNoNan", each(Floats, [](X x, X y) { return unlessZero(y, x * y); })},
      {"Xdivy", each(Floats, [](X x, X y) { return unlessZero(x, x / y); })},
      {"Xlogy", each(Floats, [](X x, X y) { return unlessZero(x, x * y.apply<math::LogOp>()); })},
      {"Neg", each(Numbers, [](X x) { return -x; })},
      {"Abs", each(Reals, absolute)},
      {"Sign", each(Reals, sign)},
      {"Square", each(Numbers, [](X x) { return x * x; })},
      {"SquaredDifference", each(Reals, [](X x, X y) { return (x - y) * (x - y); })},
      {"Reciprocal", each(Floats | Complexes, [](X x) { return x.like(1) / x; })},
      {"Pow", each(Reals, power)},
      {"Minimum", each(Reals, smaller)},
      {"Maximum", each(Reals, larger)},
      {"ClipByValue", each(Reals, [](X x, X low, X high) { return larger(smaller(x, high), low); })},
      {"ZerosLike", each(Numbers | Bools, [](X x) { return x.like(0); })},
      {"OnesLike", each(Numbers | Bools, [](X x) { return x.like(1); })},

      {"Floor", each(Floats, unary<math::FloorOp>)},
      {"Ceil", each(Floats, unary<math::CeilOp>)},
      {"Rint", each(Floats, unary<math::RoundEvenOp>)},
      {"Round", each(Reals, [](X x) { return x.isFloat() ? x.apply<math::RoundEvenOp>() : x; })},
      {"Sqrt", each(Floats, unary<math::SqrtOp>)},
      {"Rsqrt", each(Floats, unary<math::RsqrtOp>)},
      {"Exp", each(Floats, unary<math::ExpOp>)},
      {"Expm1", each(Floats, unary<math::ExpM1Op>)},
      {"Log", each(Floats, unary<math::LogOp>)},
      {"Log1p", each(Floats, unary<math::Log1pOp>)},
      {"Sin", each(Floats, unary<math::SinOp>)},
      {"Cos", each(Floats, unary<math::CosOp>)},
      {"Tan", each(Floats, unary<math::TanOp>)},
      {"Asin", each(Floats, unary<math::AsinOp>)},
      {"Acos", each(Floats, unary<math::AcosOp>)},
      {"Atan", each(Floats, unary<math::AtanOp>)},
      {"Atan2", each(Floats, binary<math::Atan2Op>)},
      {"Sinh", each(Floats, unary<math::SinhOp>)},
      {"Cosh", each(Floats, unary<math::CoshOp>)},
      {"Tanh", each(Floats, unary<math::TanhOp>)},
      {"Asinh", each(Floats, unary<math::AsinhOp>)},
      {"Acosh", each(Floats, unary<math::AcoshOp>)},
      {"Atanh", each(Floats, unary<math::AtanhOp>)},
      {"Erf", each(Floats, unary<math::ErfOp>)},
      {"Erfc", each(Floats, unary<math::ErfcOp>)},

      {"Complex", each(Floats, makeComplex)},
      {"ComplexAbs", each(Complexes, unary<complex::AbsOp>)},
      {"Real", each(Complexes, unary<complex::ReOp>)},
      {"Imag", each(Complexes, unary<complex::ImOp>)},
      {"Conj", each(Numbers, conjugate)},

      {"Equal", each(Numbers | Bools, [](X x, X y) { return x == y; })},
      {"NotEqual", each(Numbers | Bools, [](X x, X y) { return ~(x == y); })},
      {"Less", each(Reals, [](X x, X y) { return x < y; })},
      {"LessEqual", each(Reals, [](X x, X y) { return x <= y; })},
      {"Greater", each(Reals, [](X x, X y) { return y < x; })},
      {"GreaterEqual", each(Reals, [](X x, X y) { return y <= x; })},
      {"IsNan", each(Floats, [](X x) { return ~(x <= getExtreme(x, true)); })},
      {"IsInf", each(Floats, [](X x) { return absolute(x) == getExtreme(x, true); })},
      {"IsFinite", each(Floats, [](X x) { return absolute(x) < getExtreme(x, true); })},
      {"LogicalAnd", each(Bools, [](X x, X y) { return x & y; })},
      {"LogicalOr", each(Bools, [](X x, X y) { return x | y; })},
      {"LogicalNot", each(Bools, [](X x) { return ~x; })},
      {"BitwiseAnd", each(Integers, [](X x, X y) { return x & y; })},
      {"BitwiseOr", each(Integers, [](X x, X y) { return x | y; })},
      {"BitwiseXor", each(Integers, [](X x, X y) { return x ^ y; })},
      {"Invert", each(Integers, [](X x) { return ~x; })},
      {"LeftShift", each(Integers, [](X x, X y) { return x.apply<arith::ShLIOp>(limitShift(y)); })},
      {"RightShift", each(Integers, shiftRight)},

      {"Relu", each(Reals, [](X x) { return larger(x.like(0), x); })},
      {"Relu6", each(Reals, [](X x) { return smaller(x.like(6), larger(x.like(0), x)); })},
      {"Elu", each(Floats, exponentialUnit)},
      {"Selu", each(Floats, [](X x) { return exponentialUnit(x) * select(x < x.like(0), x.like(kSeluScale * kSeluAlpha), x.like(kSeluScale)); })},
      {"Sigmoid", each(Floats, sigmoid)},
      {"Softplus", each(Floats, softplus)},
      {"Softsign", each(Floats, [](X x) { return x / (x.like(1) + absolute(x)); })},
      {"LeakyRelu", {1, importLeakyRelu}},

      // With the cotangent g, and the op's argument x or its result y.
      {"ReluGrad", each(Reals, [](X g, X x) { return select(x.like(0) < x, g, g.like(0)); })},
      {"Relu6Grad", each(Reals, [](X g, X x) { return select((x.like(0) < x) & (x < x.like(6)), g, g.like(0)); })},
      {"LeakyReluGrad", {2, importLeakyRelu}},
      {"EluGrad", each(Floats, [](X g, X y) { return select(y < y.like(0), (y + y.like(1)) * g, g); })},
      {"SeluGrad", each(Floats, [](X g, X y) { return g * select(y < y.like(0), y + y.like(kSeluScale * kSeluAlpha), y.like(kSeluScale)); })},
      {"SoftplusGrad", each(Floats, [](X g, X x) { return g * sigmoid(x); })},
      {"SoftsignGrad", each(Floats, [](X g, X x) { X d = x.like(1) + absolute(x); return g / (d * d); })},
      {"SigmoidGrad", each(Floats, [](X y, X g) { return g * y * (y.like(1) - y); })},
      {"TanhGrad", each(Floats, [](X y, X g) { return g * (y.like(1) - y * y); })},
      {"SqrtGrad", each(Floats, [](X y, X g) { return g * y.like(0.5) / y; })},
      {"RsqrtGrad", each(Floats, [](X y, X g) { return (g * y) * (y * y) * y.like(-0.5); })},
      {"ReciprocalGrad", each(Floats, [](X y, X g) { return -g * y * y; })},

      {"Cast", {1, importCast}},
      {"Select", {3, [](Importer &b) { return importSelect(b, true); }}},
      {"SelectV2", {3, [](Importer &b) { return importSelect(b, false); }}},
      {"AddN", {1, importAddN, OpRule::Variadic}},
  });
  // clang-format on
}
