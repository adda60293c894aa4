//===- IndexingMaps.cpp - Checks of what a linalg op accesses -------------===//

#include "Conversion/Checks/IndexingMaps.h"
#include "Utils/Structured.h"

using namespace mlir;
using namespace mlir::vox;

/// Sizes times this can be added up, and not wrap.
static constexpr int64_t kMaxSafeFactor = 8;

namespace {
/// Inclusive.
struct Bounds {
  Size low, high;
};
} // namespace

/// The least and the greatest value of `linear` over `loops`: each loop moves
/// one of the two, by the sign of its factor. They are exact, unless they lie
/// further apart than any tensor is long. Then they are cut short, so that
/// nothing wraps.
static Bounds getBounds(const LinearExpr &linear, ArrayRef<Size> loops) {
  auto limit = [](int64_t x) {
    return std::clamp(x, -2 * kMaxElements, 2 * kMaxElements);
  };
  Bounds bounds{limit(linear.constant), limit(linear.constant)};
  for (auto [unlimited, size] : llvm::zip_equal(linear.steps, loops)) {
    int64_t step = limit(unlimited);
    if (step == 0)
      continue;
    Size last = size - 1;
    if (std::abs(step) > kMaxSafeFactor)
      last = min(last, kMaxElements / std::abs(step) + 1);
    Size &end = step < 0 ? bounds.low : bounds.high;
    end = end + last * step;
  }
  return bounds;
}

static Size floorDiv(Size dividend, int64_t divisor) {
  return dividend / divisor - select(dividend % divisor < 0, 1, 0);
}

/// Bounds that may be too wide, or nothing if finding them could overflow.
static std::optional<Bounds> estimateBounds(AffineExpr expr,
                                            ArrayRef<Size> loops) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return Bounds{0, loops[dim.getPosition()] - 1};
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return Bounds{constant.getValue(), constant.getValue()};
  auto binary = cast<AffineBinaryOpExpr>(expr);
  std::optional<Bounds> a = estimateBounds(binary.getLHS(), loops);
  std::optional<Bounds> b = estimateBounds(binary.getRHS(), loops);
  int64_t constant = b ? b->low.getConstant().value_or(0) : 0;
  if (expr.getKind() == AffineExprKind::Mod)
    return Bounds{0, constant - 1};
  if (!a || !b || constant < -kMaxElements || constant > kMaxElements)
    return std::nullopt;
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return Bounds{a->low + b->low, a->high + b->high};
  case AffineExprKind::FloorDiv:
    return Bounds{floorDiv(a->low, constant), floorDiv(a->high, constant)};
  case AffineExprKind::CeilDiv:
    return Bounds{floorDiv(a->low - 1, constant) + 1,
                  floorDiv(a->high - 1, constant) + 1};
  default:
    if (std::abs(constant) > kMaxSafeFactor)
      return std::nullopt;
    return constant < 0 ? Bounds{a->high * constant, a->low * constant}
                        : Bounds{a->low * constant, a->high * constant};
  }
}

static Size isInside(const Bounds &bounds, Size size) {
  return (0 <= bounds.low) & (bounds.high < size);
}

/// An index that `expr` gives and that lies outside `size`, if there is one, or
/// else one that is inside.
static Size findStray(TensorBuilder &b, AffineExpr expr, Shape loops,
                      Size size) {
  if (std::optional<LinearExpr> linear = getLinear(expr, loops.size())) {
    Bounds bounds = getBounds(*linear, loops);
    return select(bounds.low < 0, bounds.low, bounds.high);
  }
  // A map that divides has only an estimate. Where that doesn't prove it right,
  // the check tries every iteration at run time.
  std::optional<Bounds> bounds = estimateBounds(expr, loops);
  for (auto [i, loop] : llvm::enumerate(loops))
    loop = expr.isFunctionOfDim(i) ? loop : 1;
  auto keepStray = [&](ValueRange last, ArrayRef<Size> point) {
    Size index = b.apply(AffineMap::get(loops.size(), 0, expr), point).front();
    return b.getValues(
        select(isInside({index, index}, size), b.get(last.front()), index));
  };
  return b.get(b.choose(
      bounds ? isInside(*bounds, size) : false, [&] { return b.getValue(0); },
      [&] {
        return b.foldPositions(loops, b.getValue(0), keepStray).front();
      }));
}

static bool dividesByNonPositive(AffineExpr expr) {
  return expr
      .walk([](AffineExpr part) {
        auto binary = dyn_cast<AffineBinaryOpExpr>(part);
        if (!binary || part.getKind() == AffineExprKind::Add ||
            part.getKind() == AffineExprKind::Mul)
          return WalkResult::advance();
        auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
        return divisor && divisor.getValue() > 0 ? WalkResult::advance()
                                                 : WalkResult::interrupt();
      })
      .wasInterrupted();
}

static LogicalResult checkIndex(TensorBuilder &b, const Twine &what,
                                AffineExpr expr, const Shape &loops, Size size,
                                bool isOutput) {
  if (auto loop = dyn_cast<AffineDimExpr>(expr))
    return b.require(size == loops[loop.getPosition()],
                     what + " must be {}, but is {}",
                     {loops[loop.getPosition()], size});
  if (dividesByNonPositive(expr))
    return b.fail(what + " has a map whose divisor isn't positive");
  // The part of an output that is written must exist, even for an empty sum.
  Size isUnused = false;
  for (auto [i, loop] : llvm::enumerate(loops))
    if (!isOutput || expr.isFunctionOfDim(i))
      isUnused = isUnused | (loop == 0);
  Size index = findStray(b, expr, loops, size);
  return b.require(isUnused | isInside({index, index}, size),
                   what + " must hold index {}, but has size {}",
                   {index, size});
}

LogicalResult vox::checkIndexingMaps(TensorBuilder &b, linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics())
    return success();
  Shape loops = b.getLoopSizes(op);
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<RankedTensorType>(operand.get().getType()))
      continue;
    for (auto [dim, size, expr] :
         llvm::enumerate(b.getShape(operand.get()),
                         op.getMatchingIndexingMap(&operand).getResults()))
      if (failed(checkIndex(b,
                            "dimension " + Twine(dim) + " of operand " +
                                Twine(operand.getOperandNumber()),
                            expr, loops, size, op.isDpsInit(&operand))))
        return failure();
  }
  return success();
}
