//===- MathFunctions.cpp - The functions of the math dialect, for vectors -===//

#include "Codegen/LLVM/MathFunctions.h"
#include "Codegen/LLVM/MathValue.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::vox;
namespace numbers = llvm::numbers;

static constexpr double kInfinity = std::numeric_limits<double>::infinity(),
                        kNaN = std::numeric_limits<double>::quiet_NaN();
/// The first part is so short that its multiples are exact.
static constexpr double kLn2High = 0x1.62e4p-1, kLn2Low = 0x1.7f7d1cf79abcap-20;

namespace {
/// The layout of the floats at hand, and how many of their bits have to be
/// right.
struct Format {
  Format(MathValue x)
      : fraction(x.getWidth() == 32 ? 23 : 52),
        bias(x.getWidth() == 32 ? 127 : 1023), precision(fraction + 1) {}

  int fraction, bias, precision;
};
} // namespace

static MathValue abs(MathValue x) { return x.apply<math::AbsFOp>(); }
static MathValue sqrt(MathValue x) { return x.apply<math::SqrtOp>(); }
static MathValue withSign(MathValue x, MathValue of) {
  return x.apply<math::CopySignOp>(of);
}

/// The sum of `coefficient(i) * x^i`, for `x` up to `most`. Terms are left out
/// once they are negligible beside `scale`.
static MathValue sumSeries(MathValue x, double most, double scale,
                           Format format,
                           function_ref<double(int)> coefficient) {
  int last = 0;
  while (std::abs(coefficient(last + 1)) * std::pow(most, last + 1) >
         std::ldexp(scale, -format.precision - 2))
    ++last;
  MathValue sum = x.like(coefficient(last));
  while (last-- > 0)
    sum = sum * x + coefficient(last);
  return sum;
}

static double invertFactorial(int n) { return 1 / std::tgamma(n + 1); }
static double alternate(int i) { return i % 2 == 0 ? 1 : -1; }

/// Adding this rounds to an integer, which is then in the lowest bits.
static double getRounder(Format format) {
  return std::ldexp(1.5, format.fraction);
}
static MathValue round(MathValue x) {
  return x + getRounder(x) - getRounder(x);
}

static MathValue getPowerOf2(MathValue integer) {
  Format format(integer);
  MathValue biased = integer + (getRounder(format) + format.bias);
  return (biased.toBits() << format.fraction).fromBits(integer.getElement());
}

/// Two factors reach the denormals and infinity, and one wouldn't.
static MathValue scale(MathValue x, MathValue exponent) {
  MathValue half = round(exponent * 0.5);
  return x * getPowerOf2(half) * getPowerOf2(exponent - half);
}

/// Keeps a NaN.
static MathValue clamp(MathValue x, double limit) {
  x = x.unless(x > limit, limit);
  return x.unless(x < -limit, -limit);
}

/// For `x` up to ln(2) / 2.
static MathValue expm1Near0(MathValue x, Format format) {
  constexpr double kMost = 0.35;
  return x + x * x * sumSeries(x, kMost, 1 / kMost, format, [](int i) {
               return invertFactorial(i + 2);
             });
}

/// Returns k and p, where exp(x) is 2^k * (1 + p).
static std::pair<MathValue, MathValue> splitExp(MathValue x, Format format) {
  x = clamp(x, format.bias);
  MathValue k = round(x * numbers::log2e);
  return {k, expm1Near0(x - k * kLn2High - k * kLn2Low, format)};
}

static MathValue exp(MathValue x, Format format) {
  auto [k, p] = splitExp(x, format);
  return scale(p + 1, k);
}

static MathValue exp2(MathValue x) {
  x = clamp(x, 1.5 * Format(x).bias);
  MathValue k = round(x);
  return scale(expm1Near0((x - k) * numbers::ln2, x) + 1, k);
}

static MathValue expm1(MathValue x) {
  auto [k, p] = splitExp(x, x);
  // Past this, 2^-k is too small to matter, or so large that the result is -1.
  MathValue near = clamp(k, 64);
  return scale(p + (x.like(1) - getPowerOf2(-near)), k.unless(k < near, near))
      .unless(x == 0, x);
}

/// Returns k and log(m), where x is 2^k * m and m is between sqrt(1/2) and
/// sqrt(2).
static std::pair<MathValue, MathValue> splitLog(MathValue x, Format format) {
  Type type = x.getElement();
  MathValue isDenormal = x < std::ldexp(1, 1 - format.bias);
  MathValue bits = x.unless(isDenormal, x * 0x1p64).toBits();
  MathValue lowest = x.like(numbers::inv_sqrt2).toBits();
  bits = bits + (x.like(1).toBits() - lowest);
  MathValue f =
      ((bits & ((int64_t{1} << format.fraction) - 1)) + lowest).fromBits(type) -
      1;
  MathValue k =
      ((bits >> format.fraction) | x.like(getRounder(format)).toBits())
          .fromBits(type) -
      x.like(getRounder(format) + format.bias)
          .unless(isDenormal, getRounder(format) + format.bias + 64);

  // log(1 + f) is 2 * atanh(s), and 2 * s is f - s * f.
  constexpr double kMost = 0.0295;
  MathValue s = f / (f + 2), z = s * s;
  MathValue rest = z * sumSeries(z, kMost, 2 / kMost, format,
                                 [](int i) { return 2.0 / (2 * i + 3); });
  return {k, f - s * (f - rest)};
}

/// What any logarithm is outside the positive, finite numbers.
static MathValue finishLog(MathValue result, MathValue x) {
  MathValue special = x.unless(x < 0, kNaN).unless(x == 0, -kInfinity);
  return special.unless((x > 0) & (x < kInfinity), result);
}

static MathValue log(MathValue x, Format format) {
  auto [k, rest] = splitLog(x, format);
  return finishLog(k * kLn2High + (k * kLn2Low + rest), x);
}

static MathValue log2(MathValue x) {
  auto [k, rest] = splitLog(x, x);
  return finishLog(k + rest * numbers::log2e, x);
}

static MathValue log1p(MathValue x) {
  // The second term makes up for the rounding of the sum.
  MathValue sum = x + 1;
  auto [k, rest] = splitLog(sum, x);
  MathValue lost = (x - (sum - 1)) / sum;
  return finishLog(k * kLn2High + (k * kLn2Low + lost + rest), sum)
      .unless(x == 0, x);
}

static MathValue toF64(MathValue x) {
  return x.getWidth() == 64 ? x
                            : x.convert<arith::ExtFOp>(x.builder->getF64Type());
}
static MathValue roundLike(MathValue wide, MathValue x) {
  return x.getWidth() == 64 ? wide
                            : wide.convert<arith::TruncFOp>(x.getElement());
}

/// Takes the lanes of `condition` from the C library, if there are any.
static MathValue askLibrary(MathValue result, MathValue condition,
                            Operation *op) {
  ImplicitLocOpBuilder &builder = *result.builder;
  Value any = condition.value;
  if (isa<VectorType>(any.getType()))
    any = vector::ReductionOp::create(builder, vector::CombiningKind::OR, any);
  auto choice = scf::IfOp::create(
      builder, any,
      [&](OpBuilder &, Location) {
        MathValue exact{&builder, builder.clone(*op)->getResult(0)};
        scf::YieldOp::create(builder, result.unless(condition, exact).value);
      },
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder, result.value);
      });
  return {&builder, choice.getResult(0)};
}

/// `op` is a sine, a cosine or a tangent.
static MathValue computeCircular(MathValue x, Operation *op) {
  // The first two parts of pi / 2 have exact multiples up to the limit.
  constexpr double kLimit = 0x1p20, kMost = 0.62;
  constexpr double kHalfPi[] = {0x1.921fb544p0, 0x1.0b4611a6p-34,
                                0x1.3198a2e037073p-69};
  MathValue wide = toF64(x), quarters = round(wide * (2 / numbers::pi));
  for (double part : kHalfPi)
    wide = wide - quarters * part;
  MathValue r = roundLike(wide, x), z = r * r;
  MathValue sine = r - r * z * sumSeries(z, kMost, 1 / kMost, x, [](int i) {
                         return alternate(i) * invertFactorial(2 * i + 3);
                       });
  MathValue cosine =
      x.like(1) - z * sumSeries(z, kMost, 1, x, [](int i) {
                    return alternate(i) * invertFactorial(2 * i + 2);
                  });

  // A cosine is the sine of a quarter turn more.
  MathValue turn =
      (roundLike(quarters, x) + (getRounder(x) + isa<math::CosOp>(op)))
          .toBits();
  MathValue isEven = (turn & 1) == 0, result = cosine.unless(isEven, sine);
  if (isa<math::TanOp>(op))
    result = result / (-sine).unless(isEven, cosine);
  else
    result = (result.toBits() ^ ((turn & 2) << (x.getWidth() - 2)))
                 .fromBits(x.getElement());
  if (!isa<math::CosOp>(op))
    result = result.unless(x == 0, x);
  return askLibrary(result, abs(x) > kLimit, op);
}

static MathValue atan2(MathValue y, MathValue x) {
  constexpr double kTanOfEighth = numbers::sqrt2 - 1, kMost = 0.172;
  MathValue isSteep = abs(y) > abs(x);
  MathValue low = abs(y).unless(isSteep, abs(x)),
            high = abs(x).unless(isSteep, abs(y));
  MathValue t =
      (low / high).unless(low == high, x.like(1).unless(high == 0, 0));
  MathValue isFar = t > kTanOfEighth;
  t = t.unless(isFar, (t - 1) / (t + 1));
  MathValue z = t * t;
  MathValue angle = t - t * z * sumSeries(z, kMost, 1 / kMost, x, [](int i) {
                          return alternate(i) / (2 * i + 3);
                        });
  angle = angle.unless(isFar, angle + numbers::pi / 4);
  angle = angle.unless(isSteep, x.like(numbers::pi / 2) - angle);
  angle = angle.unless(x.toBits() < 0, x.like(numbers::pi) - angle);
  return withSign(angle, y);
}

/// The other side of a right triangle whose hypotenuse is 1.
static MathValue getOtherSide(MathValue x) {
  return sqrt((x.like(1) - x) * (x + 1));
}

/// Where the smaller exponential no longer matters, and the larger may
/// overflow.
static constexpr double kLargeHyperbolic = 40;

static MathValue computeHyperbolic(MathValue x, bool isSine) {
  MathValue isLarge = abs(x) > kLargeHyperbolic;
  MathValue p = expm1(abs(x).unless(isLarge, abs(x) * 0.5)), e = p + 1;
  MathValue result = (isSine ? p + p / e : e + x.like(1) / e) * 0.5;
  result = result.unless(isLarge, e * 0.5 * e);
  return isSine ? withSign(result, x) : result;
}

static MathValue tanh(MathValue x) {
  MathValue p = expm1(clamp(abs(x), kLargeHyperbolic) * 2);
  return withSign(p / (p + 2), x);
}

/// log(1 + `excess`), which is log(2 * x) for an `x` whose square could
/// overflow.
static MathValue invertHyperbolic(MathValue excess, MathValue x) {
  MathValue isLarge = x > 0x1p28, result = log1p(excess.unless(isLarge, x - 1));
  return result.unless(isLarge, result + numbers::ln2);
}

static MathValue asinh(MathValue x) {
  MathValue a = abs(x);
  return withSign(invertHyperbolic(a + a * a / (sqrt(a * a + 1) + 1), a), x);
}

static MathValue acosh(MathValue x) {
  MathValue t = x - 1;
  return invertHyperbolic(t + sqrt(t * (t + 2)), x).unless(x < 1, kNaN);
}

static MathValue atanh(MathValue x) {
  return withSign(log1p(abs(x) * 2 / (x.like(1) - abs(x))) * 0.5, x);
}

/// f32 in f64, with enough bits for an exact result to come out exact.
static Format getWideFormat(MathValue wide) {
  Format format(wide);
  format.precision = 34;
  return format;
}

static MathValue raise(MathValue x, MathValue wideExponent) {
  MathValue base = toF64(abs(x));
  Format format = getWideFormat(base);
  return roundLike(exp(log(base, format) * wideExponent, format), x);
}

static MathValue pow(MathValue x, MathValue y) {
  auto isInteger = [](MathValue v) {
    // From here on, each f32 is an integer.
    constexpr double kWhole = 0x1p23;
    return (abs(v) + kWhole - kWhole == abs(v)) | (abs(v) > kWhole);
  };
  MathValue result = raise(x, toF64(y)), isWhole = isInteger(y);
  MathValue negative = result.unless((x < 0) & (x > -kInfinity), kNaN);
  result = negative.unless(
      isWhole, withSign(result, x).unless(isInteger(y * 0.5), result));
  return result.unless(
      (y == 0) | (x == 1) | ((x == -1) & (abs(y) == kInfinity)), 1);
}

/// LLVM makes these powers a product, a quotient or a root.
static bool isSimpleExponent(Value exponent) {
  APFloat constant(0.0);
  if (auto broadcast = exponent.getDefiningOp<vector::BroadcastOp>())
    exponent = broadcast.getSource();
  return matchPattern(exponent, m_ConstantFloat(&constant)) &&
         llvm::is_contained({-1.0, 0.5, 1.0, 2.0}, constant.convertToDouble());
}

void vox::approximateFunction(Operation *op) {
  if (!isa_and_present<math::MathDialect>(op->getDialect()))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  MathValue x{&builder, op->getOperand(0)},
      y{&builder, op->getOperands().back()};
  bool isF32 = x.getElement().isF32();
  if (!isF32 && !x.getElement().isF64())
    return;
  MathValue none{&builder, nullptr};
  MathValue result =
      TypeSwitch<Operation *, MathValue>(op)
          .Case([&](math::AcosOp) { return atan2(getOtherSide(x), x); })
          .Case([&](math::AcoshOp) { return acosh(x); })
          .Case([&](math::AsinOp) { return atan2(x, getOtherSide(x)); })
          .Case([&](math::AsinhOp) { return asinh(x); })
          .Case([&](math::AtanOp) { return atan2(x, x.like(1)); })
          .Case([&](math::Atan2Op) { return atan2(x, y); })
          .Case([&](math::AtanhOp) { return atanh(x); })
          .Case<math::CosOp, math::SinOp, math::TanOp>(
              [&](auto) { return computeCircular(x, op); })
          .Case<math::CoshOp, math::SinhOp>(
              [&](auto) { return computeHyperbolic(x, isa<math::SinhOp>(op)); })
          .Case([&](math::Exp2Op) { return exp2(x); })
          .Case([&](math::ExpM1Op) { return expm1(x); })
          .Case([&](math::LogOp) { return log(x, x); })
          .Case([&](math::Log1pOp) { return log1p(x); })
          .Case([&](math::Log2Op) { return log2(x); })
          // Upstream's serve for these in f32.
          .Case([&](math::ExpOp) { return isF32 ? none : exp(x, x); })
          .Case([&](math::TanhOp) { return isF32 ? none : tanh(x); })
          // These need more bits than their result has.
          .Case([&](math::CbrtOp) {
            return isF32 ? withSign(raise(x, toF64(x).like(1.0 / 3)), x) : none;
          })
          .Case([&](math::Log10Op) {
            return isF32 ? roundLike(log(toF64(x), getWideFormat(toF64(x))) *
                                         numbers::log10e,
                                     x)
                         : none;
          })
          .Case([&](math::PowFOp) {
            return isF32 && !isSimpleExponent(y.value) ? pow(x, y) : none;
          })
          .Default(none);
  if (!result.value)
    return;
  op->getResult(0).replaceAllUsesWith(result.value);
  op->erase();
}
