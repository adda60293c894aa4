//===- InvertCounts.cpp - Means without a division each -------------------===//
//
// A vector division takes as long as twenty additions. The reciprocal of a
// count is mostly constant, and the moments of a window share it. One float of
// it would round wrongly, so it is kept as two:
//
//   x / n  =  fma(x, high, x * low)        high + low = 1 / n
//
// That is within a millionth of an ulp before it is rounded, and a quotient by
// n is 1 / 2n of an ulp or more from a tie. So the bits are the division's,
// unless n is past 2^18 or `x * low` underflows (Brisebarre, Muller and Raina,
// 2004). Only sums are treated so, whose last bit depends on their order
// anyway. A GPU has a reciprocal to one ulp that takes no branch, which serves
// up to 2^16.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Nest.h"
#include "Codegen/LLVM/TargetMachine.h"
#include "Codegen/Passes.h"
#include "Dialect/Kernel/Kernel.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::vox {
#define GEN_PASS_DEF_INVERTCOUNTSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// What the stage that `value` is read from yields there, or else `value`.
static Value lookThroughStages(Value value) {
  while (auto read = value.getDefiningOp<tensor::ExtractOp>()) {
    auto stage = read.getTensor().getDefiningOp<kernel::StageOp>();
    if (!stage)
      break;
    value = stage.getBody()->getTerminator()->getOperand(
        cast<OpResult>(read.getTensor()).getResultNumber());
  }
  return value;
}

static bool isSum(Value root) {
  llvm::SetVector<Value> terms(llvm::from_range, ValueRange(root));
  for (size_t i = 0; i < terms.size(); ++i) {
    Value term = lookThroughStages(terms[i]);
    if (auto add = term.getDefiningOp<arith::AddFOp>())
      terms.insert_range(add.getOperands());
    if (auto loop = term.getDefiningOp<scf::ForOp>()) {
      unsigned number = cast<OpResult>(term).getResultNumber();
      if (isa_and_present<arith::AddFOp>(findCombiner(
              loop.getRegionIterArg(number), loop.getYieldedValues()[number])))
        return true;
    }
  }
  return false;
}

/// Whether `root` is made of whole numbers.
static bool isCount(Value root) {
  llvm::SetVector<Value> parts(llvm::from_range, ValueRange(root));
  for (size_t i = 0; i < parts.size(); ++i) {
    Value part = lookThroughStages(parts[i]);
    Operation *op = part.getDefiningOp();
    if (FloatAttr constant; matchPattern(part, m_Constant(&constant))) {
      if (!constant.getValue().isInteger() ||
          std::abs(constant.getValueAsDouble()) > INT32_MAX)
        return false;
    } else if (!op) {
      auto loop = dyn_cast<scf::ForOp>(part.getParentBlock()->getParentOp());
      if (!loop)
        return false;
      parts.insert(loop.getTiedLoopResult(cast<BlockArgument>(part)));
    } else if (isa<scf::ForOp, scf::IfOp>(op)) {
      unsigned number = cast<OpResult>(part).getResultNumber();
      for (Region &region : op->getRegions())
        parts.insert(region.front().getTerminator()->getOperand(number));
      if (auto loop = dyn_cast<scf::ForOp>(op))
        parts.insert(loop.getInits()[number]);
    } else if (isa<arith::AddFOp, arith::MulFOp, arith::SelectOp>(op)) {
      parts.insert_range(op->getOperands().take_back(2));
    } else if (!isa<arith::SIToFPOp, arith::UIToFPOp>(op)) {
      return false;
    }
  }
  return true;
}

static void multiplyInstead(arith::DivFOp op, bool isRough) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  auto type = cast<FloatType>(op.getType());
  auto getConstant = [&](double value) -> Value {
    return arith::ConstantOp::create(builder,
                                     builder.getFloatAttr(type, value));
  };
  Value one = getConstant(1), count = op.getRhs();
  isRough &= type.isF32() && !matchPattern(count, m_Constant());
  Value inverse = builder.createOrFold<arith::DivFOp>(
      one, count,
      isRough ? arith::FastMathFlags::afn : arith::FastMathFlags::none);
  // With a little less in `high`, both parts have one sign. An infinite sum
  // then stays infinite.
  double epsilon =
      std::ldexp(isRough ? 4 : 2, -static_cast<int>(type.getFPMantissaWidth()));
  Value high =
      builder.createOrFold<arith::MulFOp>(inverse, getConstant(1 - epsilon));
  Value rest = math::FmaOp::create(
      builder, builder.createOrFold<arith::NegFOp>(count), high, one);
  // The rest is NaN for a count of 0, and then any finite one serves.
  Value low = arith::MulFOp::create(
      builder, arith::MinNumFOp::create(builder, rest, one), inverse);
  op.replaceAllUsesWith(
      math::FmaOp::create(builder, op.getLhs(), high,
                          arith::MulFOp::create(builder, op.getLhs(), low))
          .getResult());
  op.erase();
}

/// LLVM multiplies by the reciprocal of a power of two by itself.
static bool hasExactInverse(Value value) {
  FloatAttr constant;
  return matchPattern(value, m_Constant(&constant)) &&
         constant.getValue().getExactInverse(nullptr);
}

namespace {
struct InvertCounts final : vox::impl::InvertCountsPassBase<InvertCounts> {
  using Base::Base;

  void runOnOperation() override {
    auto machine =
        getOrEmitError(createMachine(triple, cpu), getOperation().getLoc());
    if (failed(machine))
      return signalPassFailure();
    if (!isForGpu && !hasFma(**machine))
      return;
    getOperation().walk([&](arith::DivFOp op) {
      if (op->getParentOfType<kernel::StageOp>() &&
          isa<Float32Type, Float64Type>(op.getType()) &&
          !hasExactInverse(op.getRhs()) && isSum(op.getLhs()) &&
          isCount(op.getRhs()))
        multiplyInstead(op, isForGpu);
    });
  }
};
} // namespace
