//===- TabulateCounts.cpp - Divisors from one table for each axis ---------===//
//
// PyTorch and TOSA work out the divisor of a padded mean from each position, as
// `float(taps(d) * taps(h) * taps(w))` in 64-bit integers. That takes longer
// than the window's sum. Each factor depends on one dimension, so it is
// computed once into a small table, and the divisor becomes
// `D[d] * H[h] * W[w]`. That is exact as long as the product is an integer that
// an f32 holds.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Form/Gather.h"
#include "Codegen/Passes.h"
#include "Utils/Structured.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

namespace mlir::vox {
#define GEN_PASS_DEF_TABULATECOUNTSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// An f32 holds any integer up to this, so such a product is exact.
static constexpr double kMaxCount = 1 << 24;
static constexpr int64_t kMaxExtent = 1 << 12;

namespace {
/// An integer that depends on one dimension's position, and on nothing else.
struct Factor {
  Value value;
  linalg::IndexOp index = nullptr;
  /// What computes it from that, in order.
  llvm::SetVector<Operation *> ops = {};
};
} // namespace

static bool collectFactors(Value value, SmallVectorImpl<Factor> &factors) {
  Operation *op = value.getDefiningOp();
  if (!op || (value.getType().isInteger() &&
              value.getType().getIntOrFloatBitWidth() < 32))
    return false;
  if (isa<arith::IndexCastOp, arith::MulIOp>(op))
    return llvm::all_of(op->getOperands(), [&](Value operand) {
      return collectFactors(operand, factors);
    });
  Factor &factor = factors.emplace_back(Factor{value});
  BackwardSliceOptions options;
  options.inclusive = options.omitBlockArguments = true;
  if (failed(getBackwardSlice(op, &factor.ops, options)))
    return false;
  for (Operation *step : factor.ops)
    if (auto index = dyn_cast<linalg::IndexOp>(step)) {
      if (std::exchange(factor.index, index))
        return false;
    } else if (!isa<arith::ArithDialect>(step->getDialect()) ||
               step->getNumResults() != 1) {
      return false;
    }
  return factor.index && factor.ops.remove(factor.index);
}

/// The largest magnitude of `factor` below `extent`, found by folding.
static std::optional<double> findBound(const Factor &factor, int64_t extent) {
  double bound = 0;
  for (int64_t position : llvm::seq(extent)) {
    DenseMap<Value, Attribute> known;
    known[factor.index->getResult(0)] =
        Builder(factor.value.getContext()).getIndexAttr(position);
    for (Operation *op : factor.ops) {
      auto operands =
          llvm::map_to_vector(op->getOperands(), [&](Value operand) {
            return known.lookup(operand);
          });
      known[op->getResult(0)] = foldConstants(op, operands);
    }
    auto result = dyn_cast_if_present<IntegerAttr>(known.lookup(factor.value));
    // A product of floats would give a zero a sign.
    if (!result || result.getValue().isNegative())
      return std::nullopt;
    bound = std::max(bound, result.getValue().roundToDouble());
  }
  return bound;
}

static Value createTable(ImplicitLocOpBuilder &builder, const Factor &factor,
                         int64_t extent, Type type) {
  Value empty = tensor::EmptyOp::create(builder, ArrayRef(extent), type);
  return createGather(builder, builder.getLoc(), empty,
                      [&](ValueRange position) -> SmallVector<Value> {
                        IRMapping mapping;
                        mapping.map(factor.index->getResult(0),
                                    position.front());
                        for (Operation *op : factor.ops)
                          builder.clone(*op, mapping);
                        Value count = mapping.lookup(factor.value);
                        if (count.getType().isIndex())
                          count = arith::IndexCastOp::create(
                              builder, builder.getI32Type(), count);
                        return {arith::SIToFPOp::create(builder, type, count)};
                      })
      .getResult(0);
}

static void tabulate(arith::SIToFPOp op) {
  auto reader = op->getParentOfType<linalg::GenericOp>();
  SmallVector<Factor> factors;
  if (!isGather(reader) || reader.getNumLoops() < 2 ||
      op->getParentOp() != reader ||
      !(op.getType().isF32() || op.getType().isF64()) ||
      !collectFactors(op.getIn(), factors))
    return;
  SmallVector<int64_t> extents = reader.getStaticLoopRanges();
  double bound = 1;
  for (Factor &factor : factors) {
    int64_t extent = extents[factor.index.getDim()];
    if (extent < 1 || extent > kMaxExtent)
      return;
    bound *= std::max(findBound(factor, extent).value_or(2 * kMaxCount), 1.0);
  }
  if (bound > kMaxCount)
    return;

  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value product;
  for (Factor &factor : factors) {
    builder.setInsertionPoint(reader);
    Value table = createTable(builder, factor, extents[factor.index.getDim()],
                              op.getType());
    builder.setInsertionPoint(op);
    Value count =
        tensor::ExtractOp::create(builder, table, factor.index.getResult());
    product = product ? arith::MulFOp::create(builder, product, count) : count;
  }
  op.replaceAllUsesWith(product);
  op.erase();
}

namespace {
struct TabulateCounts final
    : vox::impl::TabulateCountsPassBase<TabulateCounts> {
  void runOnOperation() override { getOperation().walk(tabulate); }
};
} // namespace
