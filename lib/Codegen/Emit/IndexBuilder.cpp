//===- IndexBuilder.cpp - IR from polynomial indices ----------------------===//

#include "Codegen/Emit/IndexBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

using namespace mlir;
using namespace mlir::vox;

static constexpr int64_t kNarrowEnd = INT32_MAX;

static bool fitsNarrow(Interval range) {
  return -kNarrowEnd < range.low && range.high < kNarrowEnd;
}

Value IndexBuilder::broadcast(Value value, int64_t lanes) {
  if (lanes == getLanes(value))
    return value;
  return createOrFold<vector::BroadcastOp>(
      VectorType::get(lanes, value.getType()), value);
}

template <typename Op>
Value IndexBuilder::apply(Value lhs, Value rhs) {
  int64_t lanes = std::max(getLanes(lhs), getLanes(rhs));
  lhs = broadcast(lhs, lanes);
  return Op::create(*this, lhs, broadcast(rhs, lanes));
}

Value IndexBuilder::emitAtom(Atom atom) {
  auto quotient = indices.getQuotient(atom);
  if (!quotient) {
    assert(indices.getValue(atom) && "a variable has not been substituted");
    return indices.getValue(atom);
  }
  auto [dividend, divisor] = *quotient;
  Type type = chooseType(dividend, {});
  Value lhs = emitIn(type, dividend);
  int64_t constant = divisor.getConstant().value_or(0);
  if (llvm::isPowerOf2_64(constant) && constant < kNarrowEnd)
    return apply<arith::ShRSIOp>(lhs, emitIn(type, llvm::Log2_64(constant)));
  // A quotient may be computed ahead of the guard that keeps its divisor from
  // 0.
  divisor = max(divisor, 1);
  // Any divisor past the dividend gives the same quotient.
  Value rhs = emitIn(type, type.isIndex() ? divisor : min(divisor, kNarrowEnd));
  return indices.isNonNegative(dividend) ? apply<arith::DivUIOp>(lhs, rhs)
                                         : apply<arith::FloorDivSIOp>(lhs, rhs);
}

Interval IndexBuilder::intersect(const Index &index, Interval known) const {
  Interval interval = indices.getInterval(index);
  return {std::max(interval.low, known.low),
          std::min(interval.high, known.high)};
}

Type IndexBuilder::chooseType(const Index &index, Interval known) {
  if (!prefersNarrow || index.getConstant())
    return getIndexType();
  known = intersect(index, known);
  bool hasVectors = indices.anyAtom(
      index, [&](Atom atom) { return getLanes(indices.getValue(atom)) > 1; });
  if (hasVectors || !fitsNarrow(known))
    return getIndexType();
  return getI32Type();
}

Value IndexBuilder::convert(Value value, Type type) {
  if (getElementTypeOrSelf(value) == type)
    return value;
  return arith::IndexCastOp::create(*this, type, value);
}

Value IndexBuilder::emit(const Index &index, Interval known) {
  return convert(emitIn(chooseType(index, known), index), getIndexType());
}

Value IndexBuilder::emitIn(Type type, const Index &index) {
  auto getConstant = [&](int64_t value) -> Value {
    return arith::ConstantOp::create(
        *this, getIntegerAttr(
                   type, type.isIndex() ? value : static_cast<int32_t>(value)));
  };
  // Atoms are numbered from the outer loops in. Adding terms in that order
  // leaves partial sums that can be hoisted.
  auto terms = llvm::to_vector(llvm::make_pointer_range(index.getTerms()));
  auto getDepth = [](const Index::Term *term) {
    return std::pair(term->atoms.empty() ? ~0U : term->atoms.back(), term);
  };
  llvm::sort(terms,
             [&](auto lhs, auto rhs) { return getDepth(lhs) < getDepth(rhs); });

  Value sum;
  for (const Index::Term *term : terms) {
    Value value;
    if (term->coefficient != 1 || term->atoms.empty())
      value = getConstant(term->coefficient);
    for (Atom atom : term->atoms) {
      Value factor = convert(emitAtom(atom), type);
      value = value ? apply<arith::MulIOp>(factor, value) : factor;
    }
    sum = sum ? apply<arith::AddIOp>(sum, value) : value;
  }
  return sum ? sum : getConstant(0);
}

Index IndexBuilder::materialize(const Index &index, Interval known) {
  if (index.getConstant())
    return index;
  return indices.getSymbol(emit(index, known), intersect(index, known));
}

template <bool IsMin>
Index IndexBuilder::emitExtremum(const Index &lhs, const Index &rhs) {
  // By how much `lhs` wins. Its sign is often known, and then nothing is built.
  Index lead = IsMin ? rhs - lhs : lhs - rhs;
  if (indices.isNonNegative(lead))
    return lhs;
  if (indices.isNonNegative(lead * -1))
    return rhs;
  auto pick = [](int64_t x, int64_t y) {
    return IsMin ? std::min(x, y) : std::max(x, y);
  };
  using Op = std::conditional_t<IsMin, arith::MinSIOp, arith::MaxSIOp>;
  Interval x = indices.getInterval(lhs), y = indices.getInterval(rhs);
  Value first = emit(lhs);
  return indices.getSymbol(apply<Op>(first, emit(rhs)),
                           {pick(x.low, y.low), pick(x.high, y.high)});
}

Index IndexBuilder::min(const Index &lhs, const Index &rhs) {
  return emitExtremum</*IsMin=*/true>(lhs, rhs);
}

Index IndexBuilder::max(const Index &lhs, const Index &rhs) {
  return emitExtremum</*IsMin=*/false>(lhs, rhs);
}

Index IndexBuilder::select(Value condition, const Index &lhs,
                           const Index &rhs) {
  if (lhs == rhs || matchPattern(condition, m_One()))
    return lhs;
  if (matchPattern(condition, m_Zero()))
    return rhs;
  Interval x = indices.getInterval(lhs), y = indices.getInterval(rhs);
  Value first = emit(lhs);
  Value selected = arith::SelectOp::create(*this, condition, first, emit(rhs));
  return indices.getSymbol(selected,
                           {std::min(x.low, y.low), std::max(x.high, y.high)});
}

Value IndexBuilder::areNonNegative(ArrayRef<Index> bounds) {
  Value all;
  for (const Index &bound : bounds) {
    Interval interval = indices.getInterval(bound);
    if (interval.high < 0)
      return arith::ConstantIntOp::create(*this, 0, 1);
    if (interval.low >= 0)
      continue;
    Value value = emit(bound);
    value =
        arith::CmpIOp::create(*this, arith::CmpIPredicate::sge, value, emit(0));
    all = all ? apply<arith::AndIOp>(all, value) : value;
  }
  return all ? all : arith::ConstantIntOp::create(*this, 1, 1);
}

Value IndexBuilder::arePositive(ArrayRef<Index> sizes) {
  return areNonNegative(llvm::map_to_vector<0>(
      sizes, [](const Index &size) { return size - 1; }));
}

Value IndexBuilder::emitAnd(Value lhs, Value rhs) {
  if (!lhs || matchPattern(lhs, m_One()))
    return rhs;
  if (matchPattern(lhs, m_Constant()) || matchPattern(rhs, m_Constant()))
    return createOrFold<arith::AndIOp>(lhs, rhs);
  // Unlike `andi`, a select doesn't pass on the poison of `rhs`.
  Value never = arith::ConstantOp::create(*this, getZeroAttr(lhs.getType()));
  return arith::SelectOp::create(*this, lhs, rhs, never);
}

Value IndexBuilder::emitNot(Value condition) {
  Value always = arith::ConstantIntOp::create(*this, 1, 1);
  return createOrFold<arith::XOrIOp>(condition,
                                     broadcast(always, getLanes(condition)));
}

SmallVector<Value>
IndexBuilder::emitIfElse(Value condition,
                         function_ref<SmallVector<Value>()> then,
                         function_ref<SmallVector<Value>()> otherwise) {
  if (matchPattern(condition, m_One()))
    return then();
  if (matchPattern(condition, m_Zero()))
    return otherwise();
  auto yield = [&](function_ref<SmallVector<Value>()> branch) {
    return [this, branch](OpBuilder &, Location) {
      scf::YieldOp::create(*this, branch());
    };
  };
  return scf::IfOp::create(*this, condition, yield(then), yield(otherwise))
      .getResults();
}

SmallVector<Value> IndexBuilder::emitCarryingLoop(
    const Index &begin, const Index &end, int64_t step, ValueRange inits,
    function_ref<SmallVector<Value>(const Index &, ValueRange)> body) {
  if (indices.isNonNegative(begin - end))
    return inits;
  if (end - begin == step)
    return body(begin, inits);
  Interval range{indices.getInterval(begin).low,
                 indices.getInterval(end - step).high};
  Type type = prefersNarrow && fitsNarrow(indices.getInterval(end)) &&
                      fitsNarrow(indices.getInterval(begin))
                  ? Type(getI32Type())
                  : getIndexType();
  auto emitBound = [&](const Index &bound) {
    return convert(emit(bound), type);
  };
  Value low = emitBound(begin), high = emitBound(end);
  auto loop = scf::ForOp::create(
      *this, low, high, emitBound(step), inits,
      [&](OpBuilder &, Location, Value iteration, ValueRange partials) {
        Index symbol =
            indices.getSymbol(convert(iteration, getIndexType()), range);
        scf::YieldOp::create(*this, body(symbol, partials));
      });
  return loop.getResults();
}

void IndexBuilder::emitIf(Value condition, function_ref<void()> then,
                          function_ref<void()> otherwise) {
  if (matchPattern(condition, m_One()))
    return then();
  if (matchPattern(condition, m_Zero()))
    return otherwise ? otherwise() : void();
  auto op = scf::IfOp::create(*this, condition, static_cast<bool>(otherwise));
  InsertionGuard restore(*this);
  setInsertionPointToStart(op.thenBlock());
  then();
  if (!otherwise)
    return;
  setInsertionPointToStart(op.elseBlock());
  otherwise();
}

void IndexBuilder::emitLoop(const Index &begin, const Index &end, int64_t step,
                            function_ref<void(const Index &)> body) {
  assert(step > 0 && "a loop must go forward");
  if (indices.isNonNegative(begin + step - end))
    return body(begin);
  Value low = emit(begin), high = emit(end);
  auto loop = scf::ForOp::create(*this, low, high, emit(step));
  InsertionGuard restore(*this);
  setInsertionPointToStart(loop.getBody());
  body(indices.getSymbol(
      loop.getInductionVar(),
      {indices.getInterval(begin).low, indices.getInterval(end - 1).high}));
}

void IndexBuilder::emitHoistingLoop(const Index &begin, const Index &end,
                                    function_ref<void(const Index &)> body) {
  Block *block = getInsertionBlock();
  Operation *loop = nullptr;
  emitLoop(begin, end, 1, [&](const Index &index) {
    if (getInsertionBlock() != block)
      loop = getInsertionBlock()->getParentOp();
    body(index);
  });
  if (!loop)
    return;
  moveLoopInvariantCode(
      &loop->getRegion(0),
      [&](Value value, Region *) {
        return cast<scf::ForOp>(loop).isDefinedOutsideOfLoop(value);
      },
      [](Operation *op, Region *) {
        return isa<memref::LoadOp, vector::LoadOp>(op) ||
               (op->getNumRegions() == 0 && isMemoryEffectFree(op));
      },
      [&](Operation *op, Region *) { op->moveBefore(loop); });
}
