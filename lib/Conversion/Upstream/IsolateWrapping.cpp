//===- IsolateWrapping.cpp - Index arithmetic that may wrap ---------------===//
//
// The code generator reasons about `index` values as if they were integers
// without limit: `a < b` is `b - a - 1 >= 0`, and `(4 * h + i) / 4` is `h + i /
// 4`. That is wrong for values that wrap, as in a hash.
//
// It draws no such conclusions about i64 values. So this infers a range for
// each index, and an op whose operands may be too large for that reasoning is
// moved to i64, between casts. Where only one side of a comparison may be
// large, it is clamped instead, which leaves the comparison open to the code
// generator.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Passes.h"
#include "Utils/Size.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {
#define GEN_PASS_DEF_ISOLATEWRAPPINGPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// A few numbers of this size can be added, and not wrap.
static constexpr int64_t kSmall = int64_t{1} << 59;

static ConstantIntRanges getRangeBetween(int64_t low, int64_t high) {
  return ConstantIntRanges::fromSigned(APInt(64, low, /*isSigned=*/true),
                                       APInt(64, high, /*isSigned=*/true));
}

static bool isInBody(Operation *op) {
  return op->getParentOfType<linalg::LinalgOp>() ||
         op->getParentOfType<tensor::GenerateOp>() ||
         op->getParentOfType<tensor::PadOp>();
}

/// Upstream folds an index_cast to i8 and back to nothing, although it drops
/// bits. This does the narrowing in an arith.trunci, which no such folder
/// touches.
static void truncateApart(Operation *cast) {
  Value source = cast->getOperand(0), result = cast->getResult(0);
  auto getWidth = [](Value value) {
    return ConstantIntRanges::getStorageBitwidth(getElementTypeOrSelf(value));
  };
  if (getWidth(result) >= getWidth(source))
    return;
  ImplicitLocOpBuilder builder(cast->getLoc(), cast);
  Type type = result.getType(), middle = builder.getI64Type();
  if (auto tensor = dyn_cast<TensorType>(type))
    middle = tensor.clone(middle);
  if (getElementTypeOrSelf(type).isIndex())
    return cast->setOperand(0,
                            arith::TruncIOp::create(builder, middle, source));
  result.setType(middle);
  builder.setInsertionPointAfter(cast);
  auto narrow = arith::TruncIOp::create(builder, type, result);
  result.replaceAllUsesExcept(narrow, narrow);
}

namespace {
class Isolator {
public:
  explicit Isolator(Operation *root)
      : builder(root->getLoc(), root->getContext()) {}

  /// Call it on each op, after those that it uses and before those it holds.
  void visit(Operation *op);

private:
  ConstantIntRanges getRange(Value value) const;
  void inferRanges(Operation *op);
  bool isWithin(Value value, int64_t low, int64_t high = kSmall) const {
    ConstantIntRanges range = getRange(value);
    return range.smin().sge(low) && range.smax().sle(high);
  }
  bool isSmall(Value value) const { return isWithin(value, -kSmall); }
  /// Whether `value` is made of sizes and positions, whose products count
  /// elements.
  bool isSizeLike(Value value) const {
    return sizeLike.contains(value) ||
           isWithin(value, -kMaxElements, kMaxElements);
  }

  void visitArithmetic(Operation *op);
  void moveToI64(Operation *op);
  void clamp(OpOperand &operand);
  void isolate(arith::CmpIOp op);
  void isolate(scf::ForOp op);

  ImplicitLocOpBuilder builder;
  DenseMap<Value, ConstantIntRanges> ranges;
  DenseSet<Value> sizeLike;
};
} // namespace

ConstantIntRanges Isolator::getRange(Value value) const {
  if (auto found = ranges.find(value); found != ranges.end())
    return found->second;
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *owner =
      argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  if (argument ? isa<tensor::GenerateOp, tensor::PadOp>(owner)
               : isa<linalg::IndexOp, tensor::DimOp>(owner))
    return getRangeBetween(0, kMaxElements);
  return ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
}

void Isolator::inferRanges(Operation *op) {
  auto inference = dyn_cast<InferIntRangeInterface>(op);
  auto isInteger = [](Type type) { return type.isIntOrIndex(); };
  if (!inference || op->getNumResults() != 1 ||
      !isInteger(op->getResult(0).getType()) ||
      !llvm::all_of(op->getOperandTypes(), isInteger))
    return;
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return IntegerValueRange(getRange(operand));
  });
  inference.inferResultRangesFromOptional(
      operands, [&](Value result, const IntegerValueRange &range) {
        if (!range.isUninitialized())
          ranges.insert_or_assign(result, range.getValue());
      });
}

void Isolator::moveToI64(Operation *op) {
  Type index = builder.getIndexType(), i64 = builder.getI64Type();
  auto retype = [&](Value value) {
    value.setType(i64);
    builder.setInsertionPointAfterValue(value);
    auto back = arith::IndexCastOp::create(builder, index, value);
    value.replaceAllUsesExcept(back, back);
    inferRanges(back);
  };
  auto loop = dyn_cast<scf::ForOp>(op);
  for (OpOperand &operand :
       op->getOpOperands().take_front(loop ? loop.getNumControlOperands() : 2))
    operand.set(arith::IndexCastOp::create(builder, i64, operand.get()));
  if (loop)
    retype(loop.getInductionVar());
  else if (op->getResult(0).getType() == index)
    retype(op->getResult(0));
}

/// Keeps how `operand` compares with any small number.
void Isolator::clamp(OpOperand &operand) {
  // Outside the body, if it can be, it stays the same for all elements.
  builder.setInsertionPointAfterValue(operand.get());
  SizeBuilder sb(builder, builder.getLoc());
  operand.set(
      sb.getValue(min(max(sb.get(operand.get()), -2 * kSmall), 2 * kSmall)));
}

void Isolator::isolate(arith::CmpIOp op) {
  bool isLhsSmall = isSmall(op.getLhs()), isRhsSmall = isSmall(op.getRhs());
  if (!isLhsSmall && !isRhsSmall)
    moveToI64(op);
  else if (!isLhsSmall || !isRhsSmall)
    clamp(op->getOpOperand(isLhsSmall));
}

void Isolator::isolate(scf::ForOp op) {
  constexpr int64_t kMaxStep = 1 << 10;
  Value begin = op.getLowerBound(), end = op.getUpperBound();
  if (!isSmall(begin) ||
      !isWithin(op.getStep(), 1, isSmall(end) ? kSmall : kMaxStep))
    return moveToI64(op);
  // This takes away only iterations past the first 2^49, which no run reaches.
  if (!isSmall(end))
    clamp(op.getUpperBoundMutable());
  int64_t low = getRange(begin).smin().getSExtValue();
  int64_t high = std::min(getRange(end).smax().getSExtValue(), 2 * kSmall);
  ranges.insert_or_assign(op.getInductionVar(),
                          getRangeBetween(low, std::max(low, high)));
  sizeLike.insert(op.getInductionVar());
}

/// For a sum, a difference or a product of two indices.
void Isolator::visitArithmetic(Operation *op) {
  auto isLargeConstant = [](Value factor) {
    return !llvm::isInt<32>(getConstantIntValue(factor).value_or(0));
  };
  bool isProduct = isa<arith::MulIOp>(op);
  bool scalesMuch =
      isProduct && llvm::any_of(op->getOperands(), isLargeConstant);
  // A sum is never moved: one that wraps, and is used as a position, is out of
  // bounds.
  if (isSizeLike(op->getOperand(0)) && isSizeLike(op->getOperand(1)) &&
      !scalesMuch)
    sizeLike.insert(op->getResult(0));
  else if (isProduct && !isSmall(op->getResult(0)))
    moveToI64(op);
}

void Isolator::visit(Operation *op) {
  inferRanges(op);
  if (op->getNumOperands() < 2 || !op->getOperand(0).getType().isIndex())
    return;
  builder.setLoc(op->getLoc());
  builder.setInsertionPoint(op);
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return visitArithmetic(op);
  if (!isInBody(op))
    return;
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  TypeSwitch<Operation *>(op)
      .Case<arith::DivUIOp, arith::RemUIOp>([&](auto) {
        if (!isWithin(lhs, 0) || !isWithin(rhs, 0))
          moveToI64(op);
      })
      .Case([&](arith::FloorDivSIOp) {
        if (!isSmall(lhs) || !isSmall(rhs))
          moveToI64(op);
      })
      .Case([&](arith::CmpIOp compare) {
        using Predicate = arith::CmpIPredicate;
        if (llvm::is_contained({Predicate::sge, Predicate::sgt, Predicate::sle,
                                Predicate::slt},
                               compare.getPredicate()))
          isolate(compare);
      })
      .Case([&](scf::ForOp loop) {
        if (!loop.getUnsignedCmp())
          isolate(loop);
      });
}

namespace {
struct IsolateWrapping final
    : vox::impl::IsolateWrappingPassBase<IsolateWrapping> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op))
        truncateApart(op);
    });
    SmallVector<Operation *> ops;
    getOperation().walk<WalkOrder::PreOrder>(
        [&](Operation *op) { ops.push_back(op); });
    Isolator isolator(getOperation());
    for (Operation *op : ops)
      isolator.visit(op);
  }
};
} // namespace
