//===- ExpandMath.cpp - Arithmetic without a support library --------------===//
//
// A compiled library may need only the C library, and a call in a vector loop
// is made once for each lane. So 16-bit floats are computed in f32, and
// functions become arithmetic (MathFunctions.h) or calls of libm.
//
//===----------------------------------------------------------------------===//

#include "Codegen/LLVM/MathFunctions.h"
#include "Codegen/LLVM/TargetMachine.h"
#include "Codegen/Passes.h"

#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::vox {
#define GEN_PASS_DEF_EXPANDMATHPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static Type withElement(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

/// Whether `op` is to work in f32 where it has `type`. LLVM would call helpers
/// for bf16 that older compiler runtimes lack, and libm has no f16.
static bool needsWidening(Operation *op, Type type, bool hasF16) {
  Type element = getElementTypeOrSelf(type);
  if (isa<math::MathDialect>(op->getDialect()))
    return element.isBF16() || element.isF16();
  // Rounding an f64 to f16 by way of f32 would round twice.
  if (!element.isBF16() &&
      (hasF16 || !element.isF16() || isa<arith::TruncFOp>(op)))
    return false;
  if (isa<arith::ExtFOp, arith::TruncFOp>(op))
    return !getElementTypeOrSelf(op->getOperand(0)).isF32() &&
           !getElementTypeOrSelf(op->getResult(0)).isF32();
  return isa<arith::ArithDialect>(op->getDialect()) &&
         !isa<arith::BitcastOp, arith::ConstantOp, arith::SelectOp>(op) &&
         (element.isBF16() || !isa<arith::NegFOp>(op));
}

/// Upstream's emulation of unsupported floats goes by type alone. Here it
/// depends on the op too, and conversions from f64 have to be kept from
/// rounding twice.
static void widenToF32(Operation *op, bool hasF16) {
  OpBuilder builder(op);
  Type f32 = builder.getF32Type();
  SmallVector<OpOperand *> operands;
  SmallVector<Value> results;
  for (OpOperand &operand : op->getOpOperands())
    if (needsWidening(op, operand.get().getType(), hasF16))
      operands.push_back(&operand);
  for (Value result : op->getResults())
    if (needsWidening(op, result.getType(), hasF16))
      results.push_back(result);

  for (OpOperand *operand : operands)
    operand->set(arith::ExtFOp::create(
        builder, op->getLoc(), withElement(operand->get().getType(), f32),
        operand->get()));
  builder.setInsertionPointAfter(op);
  for (Value result : results) {
    Type type = result.getType();
    result.setType(withElement(type, f32));
    auto rounded = arith::TruncFOp::create(builder, op->getLoc(), type, result);
    result.replaceAllUsesExcept(rounded, rounded);
  }
}

namespace {
struct ExpandMath final : vox::impl::ExpandMathPassBase<ExpandMath> {
  using Base::Base;

  void runOnOperation() override {
    bool hasF16 = true;
    if (approximate) {
      auto machine =
          getOrEmitError(createMachine(triple, cpu), getOperation().getLoc());
      if (failed(machine))
        return signalPassFailure();
      hasF16 = convertsF16(**machine);
    }
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (op->getDialect())
        ops.push_back(op);
    });
    for (Operation *op : ops) {
      widenToF32(op, hasF16);
      if (approximate)
        approximateFunction(op);
    }
    if (!hasF16)
      getOperation().walk(expandHalfConversion);

    RewritePatternSet patterns(&getContext());
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    arith::populateExpandBFloat16Patterns(patterns);
    if (approximate)
      populateMathPolynomialApproximationPatterns(patterns, [](StringRef name) {
        return llvm::is_contained<ArrayRef<StringRef>>(
            {"math.exp", "math.tanh", "math.erf", "math.erfc"}, name);
      });
    (void)applyPatternsGreedily(
        getOperation(), std::move(patterns),
        GreedyRewriteConfig().setRegionSimplificationLevel(
            GreedySimplifyRegionLevel::Disabled));

    // LLVM has no intrinsics for these.
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    target.addIllegalOp<math::AcoshOp, math::AsinhOp, math::AtanhOp,
                        math::CbrtOp, math::ErfOp, math::ErfcOp, math::ExpM1Op,
                        math::Log1pOp>();
    target.addLegalOp<gpu::GPUModuleOp>();
    target.markOpRecursivelyLegal<gpu::GPUModuleOp>();
    RewritePatternSet calls(&getContext());
    populateMathToLibmConversionPatterns(calls);
    if (failed(
            applyPartialConversion(getOperation(), target, std::move(calls))))
      signalPassFailure();
  }
};
} // namespace
