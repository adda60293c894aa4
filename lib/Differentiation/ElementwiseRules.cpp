//===- ElementwiseRules.cpp - The gradients of arith and math -------------===//

#include "Differentiation/Rules.h"
#include "Utils/Scalar.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::vox;

/// The cotangent of each operand. A null value is zero.
using Cotangents = SmallVector<Scalar, 3>;

/// An exponential may overflow where the result is still fine, as it does in
/// `1 / (1 + exp(-x))` or in the branch that a select leaves. Its cotangent is
/// 0 there, and the product must not be NaN.
static Cotangents pullBackExponential(Scalar g, Scalar slope) {
  Scalar zero = g.like(0);
  Scalar overflows = slope == getExtreme(slope, /*isGreatest=*/true);
  return {g * select(overflows & (g == zero), zero, slope)};
}

/// A tie is shared, as a central difference would have it.
static Cotangents share(Scalar g, Scalar a, Scalar b, Scalar aLoses,
                        Scalar bLoses) {
  Scalar won = select(a == b, g * g.like(0.5), g);
  return {select(aLoses, g.like(0), won), select(bLoses, g.like(0), won)};
}

static Cotangents pullBackPower(Scalar g, Scalar a, Scalar b, Scalar y) {
  // At a base of 0, the limits are finite where the formulas give 0 * inf.
  Scalar zero = g.like(0), one = g.like(1), isZero = a == zero;
  Scalar lower = select(isZero & (b == zero), one, b - one);
  return {g * b * a.apply<math::PowFOp>(lower),
          g * y * select(isZero, one, a).apply<math::LogOp>()};
}

static Cotangents pullBackClamp(Scalar g, Scalar x, Scalar low, Scalar high) {
  Scalar zero = g.like(0), isHigh = high < max(x, low), isLow = x < low;
  Scalar rest = select(isHigh, zero, g);
  return {select(isLow, zero, rest), select(isLow, rest, zero),
          select(isHigh, g, zero)};
}

/// The table of derivatives. `op` has the operands `a`, `b` and `c` and the
/// result `y`, whose cotangent is `g`. Returns nothing for an op without a
/// rule.
static std::optional<Cotangents> getCotangents(Operation *op, OpResult result,
                                               Scalar g) {
  namespace numbers = llvm::numbers;
  auto operand = [&](unsigned i) {
    return Scalar{g.b, op->getOperand(std::min(i, op->getNumOperands() - 1))};
  };
  Scalar a = operand(0), b = operand(1), c = operand(2), y{g.b, result};
  Scalar zero = g.like(0), one = g.like(1), none{};
  auto sign = [&](Scalar x) { return one.apply<math::CopySignOp>(x); };
  auto rsqrt = [](Scalar x) { return x.apply<math::RsqrtOp>(); };
  auto bell = [&] {
    return (-(a * a)).apply<math::ExpOp>() * g.like(2 * numbers::inv_sqrtpi);
  };
  using C = Cotangents;

  // clang-format off
  return TypeSwitch<Operation *, std::optional<Cotangents>>(op)
      .Case([&](arith::AddFOp) { return C{g, g}; })
      .Case([&](arith::SubFOp) { return C{g, -g}; })
      .Case([&](arith::MulFOp) { return C{g * b, g * a}; })
      .Case([&](arith::DivFOp) { Scalar da = g / b; return C{da, -(da * y)}; })
      .Case([&](arith::RemFOp) { return C{g, g * ((y - a) / b).apply<math::RoundOp>()}; })
      .Case([&](arith::NegFOp) { return C{-g}; })
      .Case([&](arith::SelectOp) { return C{none, select(a, g, zero), select(a, zero, g)}; })
      .Case<arith::ExtFOp, arith::TruncFOp>([&](auto) { return C{{g.b, g.b->convert(g.value, a.getType())}}; })
      .Case([&](arith::MaximumFOp) { return share(g, a, b, a < b, b < a); })
      .Case([&](arith::MinimumFOp) { return share(g, a, b, b < a, a < b); })
      .Case([&](arith::MaxNumFOp) { return share(g, a, b, (a < b) | isNaN(a), (b < a) | isNaN(b)); })
      .Case([&](arith::MinNumFOp) { return share(g, a, b, (b < a) | isNaN(a), (a < b) | isNaN(b)); })

      .Case<math::CeilOp, math::FloorOp, math::RoundEvenOp, math::RoundOp, math::TruncOp>([&](auto) { return C{none}; })
      .Case([&](math::AbsFOp) { return C{select(a == zero, zero, g * sign(a))}; })
      .Case([&](math::CopySignOp) { return C{select(a == zero, zero, g * sign(a) * sign(b)), none}; })
      .Case([&](math::ClampFOp) { return pullBackClamp(g, a, b, c); })
      .Case([&](math::FmaOp) { return C{g * b, g * a, g}; })

      .Case([&](math::SqrtOp) { return C{g / (y + y)}; })
      .Case([&](math::RsqrtOp) { return C{g * g.like(-0.5) * y * y * y}; })
      .Case([&](math::CbrtOp) { return C{g / (g.like(3) * y * y)}; })
      .Case([&](math::PowFOp) { return pullBackPower(g, a, b, y); })
      .Case([&](math::FPowIOp) {
        Scalar lower = select(b == b.like(0), b, b - b.like(1));
        return C{g * convert(b, g.getType(), false) * a.apply<math::FPowIOp>(lower), none};
      })
      .Case([&](math::ExpOp) { return pullBackExponential(g, y); })
      .Case([&](math::Exp2Op) { return pullBackExponential(g, y * g.like(numbers::ln2)); })
      .Case([&](math::ExpM1Op) { return pullBackExponential(g, a.apply<math::ExpOp>()); })
      .Case([&](math::LogOp) { return C{g / a}; })
      .Case([&](math::Log2Op) { return C{g / a * g.like(numbers::log2e)}; })
      .Case([&](math::Log10Op) { return C{g / a * g.like(numbers::log10e)}; })
      .Case([&](math::Log1pOp) { return C{g / (one + a)}; })
      .Case([&](math::ErfOp) { return C{g * bell()}; })
      .Case([&](math::ErfcOp) { return C{-(g * bell())}; })

      .Case([&](math::SinOp) { return C{g * a.apply<math::CosOp>()}; })
      .Case([&](math::CosOp) { return C{-(g * a.apply<math::SinOp>())}; })
      .Case([&](math::SincosOp both) {
        return result == both.getSin() ? C{g * Scalar{g.b, both.getCos()}} : C{-(g * Scalar{g.b, both.getSin()})};
      })
      .Case([&](math::TanOp) { return C{g * (one + y * y)}; })
      .Case([&](math::AsinOp) { return C{g * rsqrt((one - a) * (one + a))}; })
      .Case([&](math::AcosOp) { return C{-(g * rsqrt((one - a) * (one + a)))}; })
      .Case([&](math::AtanOp) { return C{g / (one + a * a)}; })
      .Case([&](math::Atan2Op) { Scalar scale = g / (a * a + b * b); return C{scale * b, -(scale * a)}; })
      .Case([&](math::SinhOp) { return C{g * a.apply<math::CoshOp>()}; })
      .Case([&](math::CoshOp) { return C{g * a.apply<math::SinhOp>()}; })
      .Case([&](math::TanhOp) { return C{g * (one - y) * (one + y)}; })
      .Case([&](math::AsinhOp) { return C{g * rsqrt(a * a + one)}; })
      .Case([&](math::AcoshOp) { return C{g * rsqrt((a - one) * (a + one))}; })
      .Case([&](math::AtanhOp) { return C{g / ((one - a) * (one + a))}; })
      .Default(std::nullopt);
  // clang-format on
}

/// Builds `result` with the same op on scalars, in a linalg.generic.
static Value buildOnScalars(TensorBuilder &b, OpResult result) {
  Operation *op = result.getOwner();
  auto tensors = llvm::filter_to_vector(op->getOperands(), [](Value operand) {
    return isa<TensorType>(operand.getType());
  });
  return b.zip(tensors, getElementTypeOrSelf(result), [&](ValueRange elements) {
    IRMapping mapping;
    mapping.map(tensors, elements);
    Operation *scalar = b.builder.clone(*op, mapping);
    for (Value value : scalar->getResults())
      value.setType(getElementTypeOrSelf(value));
    return scalar->getResult(result.getResultNumber());
  });
}

LogicalResult vox::pullBackElementwise(Reverse &reverse, Operation *op) {
  if (!op->hasTrait<OpTrait::Elementwise>())
    return failure();
  for (OpResult result : op->getResults()) {
    Value g = reverse.getCotangent(result);
    if (!g)
      continue;
    if (isa<TensorType>(result.getType())) {
      reverse.pullBackAs(result,
                         [&] { return buildOnScalars(reverse.b, result); });
      continue;
    }
    std::optional<Cotangents> cotangents =
        getCotangents(op, result, {&reverse.b, g});
    if (!cotangents)
      return failure();
    for (auto [operand, cotangent] :
         llvm::zip_equal(op->getOperands(), *cotangents))
      if (cotangent.value)
        reverse.add(operand, cotangent.value);
  }
  return success();
}
