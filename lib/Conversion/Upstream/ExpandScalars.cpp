//===- ExpandScalars.cpp - Complex numbers and integer powers -------------===//

#include "Conversion/Passes.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::vox {
#define GEN_PASS_DEF_EXPANDSCALARSPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

using Predicate = arith::CmpIPredicate;

static Value getInteger(TensorBuilder &b, Type type, int64_t value) {
  return b.create<arith::ConstantOp>(b.builder.getIntegerAttr(
      type, APInt(64, value, /*isSigned=*/true)
                .sextOrTrunc(type.getIntOrFloatBitWidth())));
}

static Value isOdd(TensorBuilder &b, Value integer) {
  return b.convert(
      b.create<arith::AndIOp>(integer, getInteger(b, integer.getType(), 1)),
      b.builder.getI1Type());
}

/// Squares and multiplies. A negative power is 0, unless the base is 1 or -1.
static Value expand(TensorBuilder &b, math::IPowIOp op) {
  Type type = op.getType();
  Value base = op.getLhs(), exponent = op.getRhs();
  Value zero = b.zero(type), one = getInteger(b, type, 1);
  int64_t bits = type.getIntOrFloatBitWidth();
  Value power = b.fold(bits, one, [&](Value root, Size i) -> Value {
    Value isSet = isOdd(
        b, b.create<arith::ShRUIOp>(exponent, b.fromSize(bits - 1 - i, type)));
    Value square = b.create<arith::MulIOp>(root, root);
    return b.create<arith::MulIOp>(square,
                                   b.create<arith::SelectOp>(isSet, base, one));
  });
  Value isWhole = b.create<arith::CmpIOp>(Predicate::sge, exponent, zero);
  for (Value unit : {one, getInteger(b, type, -1)})
    isWhole = b.create<arith::OrIOp>(
        isWhole, b.create<arith::CmpIOp>(Predicate::eq, base, unit));
  return b.create<arith::SelectOp>(isWhole, power, zero);
}

/// LLVM's powi takes one i32 for all lanes, and calls a helper.
static Value expand(TensorBuilder &b, math::FPowIOp op) {
  constexpr int64_t kMaxFactors = 8;
  Type wide = op.getType().isF64() ? op.getType() : b.builder.getF32Type();
  Value base = b.convert(op.getLhs(), wide), exponent = op.getRhs();
  int64_t factors = getConstantIntValue(exponent).value_or(0);
  if (0 < factors && factors <= kMaxFactors) {
    Value power = base;
    while (--factors > 0)
      power = b.create<arith::MulFOp>(power, base);
    return b.convert(power, op.getType());
  }
  // A large exponent is rounded to an even one, so the sign is found apart.
  Value magnitude = b.create<math::AbsFOp>(base);
  Value power = b.create<math::PowFOp>(magnitude, b.convert(exponent, wide));
  Value withSign = b.create<math::CopySignOp>(power, base);
  return b.convert(
      b.create<arith::SelectOp>(isOdd(b, exponent), withSign, power),
      op.getType());
}

static Value compareMagnitude(TensorBuilder &b, arith::CmpFPredicate predicate,
                              Value x, const APFloat &bound) {
  Value magnitude = b.create<math::AbsFOp>(x);
  return b.create<arith::CmpFOp>(
      predicate, magnitude,
      b.create<arith::ConstantOp>(b.builder.getFloatAttr(x.getType(), bound)));
}

static const llvm::fltSemantics &getSemantics(Value x) {
  return cast<FloatType>(x.getType()).getFloatSemantics();
}

static Value expand(TensorBuilder &b, math::IsInfOp op) {
  Value x = op.getOperand();
  return compareMagnitude(b, arith::CmpFPredicate::OEQ, x,
                          APFloat::getInf(getSemantics(x)));
}

static Value expand(TensorBuilder &b, math::IsNormalOp op) {
  Value x = op.getOperand();
  Value isFinite = b.create<math::IsFiniteOp>(x);
  return b.create<arith::AndIOp>(
      isFinite,
      compareMagnitude(b, arith::CmpFPredicate::OGE, x,
                       APFloat::getSmallestNormalized(getSemantics(x))));
}

/// Upstream's expansion swaps the bounds.
static Value expand(TensorBuilder &b, math::ClampFOp op) {
  return b.create<arith::MinimumFOp>(
      b.create<arith::MaximumFOp>(op.getValue(), op.getMin()), op.getMax());
}

/// Only some C libraries have sincos.
static SmallVector<Value> expand(TensorBuilder &b, math::SincosOp op) {
  return {b.create<math::SinOp>(op.getOperand()),
          b.create<math::CosOp>(op.getOperand())};
}

template <typename... Ops>
static void addExpansions(RewritePatternSet &patterns,
                          ConversionTarget &target) {
  target.addIllegalOp<Ops...>();
  (patterns.add(+[](Ops op, PatternRewriter &rewriter) {
    TensorBuilder b(rewriter, op.getLoc());
    rewriter.replaceOp(op, expand(b, op));
    return success();
  }),
   ...);
}

namespace {
struct ExpandScalars final : vox::impl::ExpandScalarsPassBase<ExpandScalars> {
  void runOnOperation() override {
    // The expansions below take scalars, so ops on tensors go into a
    // linalg.generic first. Upstream's pass for that folds as it goes, and
    // would turn `x - x` into a constant of a dynamic shape, which is invalid.
    // So only its patterns are used.
    RewritePatternSet elementwise(&getContext());
    linalg::populateElementwiseToLinalgConversionPatterns(elementwise);
    walkAndApplyPatterns(getOperation(), std::move(elementwise));

    RewritePatternSet patterns(&getContext());
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });

    populateComplexToStandardConversionPatterns(patterns);
    target.addIllegalDialect<complex::ComplexDialect>();
    target.addLegalOp<complex::ConstantOp, complex::CreateOp, complex::ImOp,
                      complex::ReOp>();
    addExpansions<math::ClampFOp, math::FPowIOp, math::IPowIOp, math::IsInfOp,
                  math::IsNormalOp, math::SincosOp>(patterns, target);

    ConversionConfig config;
    config.foldingMode = DialectConversionFoldingMode::Never;
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns), config)))
      signalPassFailure();
  }
};
} // namespace
