//===- Bounds.cpp - What an access reads for a whole box ------------------===//

#include "Blocks/Bounds.h"

using namespace mlir;
using namespace mlir::vox;

Index BoundsBuilder::remember(Kind kind, Indices operands,
                              function_ref<Index()> build) {
  for (const auto &[knownKind, knownOperands, result] : built)
    if (knownKind == kind && knownOperands == operands)
      return result;
  return std::get<Index>(built.emplace_back(kind, operands, build()));
}

Index BoundsBuilder::min(const Index &lhs, const Index &rhs) {
  return remember(Kind::Min, {lhs, rhs},
                  [&] { return IndexBuilder::min(lhs, rhs); });
}

Index BoundsBuilder::max(const Index &lhs, const Index &rhs) {
  return remember(Kind::Max, {lhs, rhs},
                  [&] { return IndexBuilder::max(lhs, rhs); });
}

Index BoundsBuilder::choose(const Index &margin, const Index &lhs,
                            const Index &rhs) {
  return remember(Kind::Choice, {margin, lhs, rhs},
                  [&] { return select(areNonNegative(margin), lhs, rhs); });
}

Index BoundsBuilder::floorDiv(const Index &dividend, const Index &divisor) {
  return remember(Kind::Quotient, {dividend, divisor}, [&] {
    return materialize(indices.floorDiv(dividend, divisor));
  });
}

Bounds BoundsBuilder::unite(const Bounds &lhs, const Bounds &rhs) {
  auto pick = [&](const Index &ofLhs, const Index &ofRhs, const Index &ofBoth) {
    if (lhs.margin == rhs.margin)
      return ofBoth;
    return choose(lhs.margin, choose(rhs.margin, ofBoth, ofLhs), ofRhs);
  };
  Bounds both{{}, max(lhs.margin, rhs.margin)};
  for (auto [x, y] : llvm::zip_equal(lhs.spans, rhs.spans))
    both.spans.push_back({pick(x.low, y.low, min(x.low, y.low)),
                          pick(x.high, y.high, max(x.high, y.high))});
  return both;
}

namespace {
/// The values that the indices around one access take.
class Intervals {
public:
  Intervals(BoundsBuilder &ib, Nest &nest, const Nest::Access &access,
            const Bounds &reader)
      : ib(ib), nest(nest), access(access), reader(reader) {}

  std::optional<Span> bound(const Index &index);
  /// Nothing unless `index` is linear. Both ends are then reached.
  std::optional<Span> boundLinear(const Index &index);

  /// Margins that are below zero if a condition never holds, or never fails.
  struct Chances {
    Index holds, fails;
  };
  Chances test(Value condition);

private:
  std::optional<Span> boundAtom(Atom atom);
  std::optional<Span> boundOp(Operation *op);
  Span multiply(const Span &x, const Span &y);

  BoundsBuilder &ib;
  Nest &nest;
  const Nest::Access &access;
  const Bounds &reader;
};
} // namespace

std::optional<Span> Intervals::boundLinear(const Index &index) {
  std::optional<Footprint> footprint = findFootprint(nest, access, index);
  if (!footprint || !ib.graph.isShapeOnly(footprint->offsets.low) ||
      !ib.graph.isShapeOnly(footprint->offsets.high))
    return std::nullopt;
  return footprint->follow([&](unsigned dim) { return reader.spans[dim]; });
}

Span Intervals::multiply(const Span &x, const Span &y) {
  if (x.low == x.high && nest.indices.isNonNegative(x.low))
    return {x.low * y.low, x.low * y.high};
  if (x.low == x.high && nest.indices.isNonNegative(x.low * -1))
    return {x.low * y.high, x.low * y.low};
  Span result{x.low * y.low, x.low * y.low};
  for (const Index &corner : {x.low * y.high, x.high * y.low, x.high * y.high})
    result = {ib.min(result.low, corner), ib.max(result.high, corner)};
  return result;
}

std::optional<Span> Intervals::bound(const Index &index) {
  Span sum;
  for (const Index::Term &term : index.getTerms()) {
    Span product{term.coefficient, term.coefficient};
    for (Atom atom : term.atoms) {
      std::optional<Span> factor = boundAtom(atom);
      if (!factor)
        return std::nullopt;
      product = multiply(product, *factor);
    }
    sum = {sum.low + product.low, sum.high + product.high};
  }
  return sum;
}

std::optional<Span> Intervals::boundAtom(Atom atom) {
  if (std::optional<Span> span = boundLinear(Index::fromAtom(atom)))
    return span;
  if (auto quotient = nest.indices.getQuotient(atom)) {
    std::optional<Span> x = bound(quotient->first), y = bound(quotient->second);
    if (!x || !y || y->low != y->high)
      return std::nullopt;
    return Span{ib.floorDiv(x->low, y->low), ib.floorDiv(x->high, y->low)};
  }
  Value value = nest.indices.getValue(atom);
  return value && nest.isInside(value) && value.getDefiningOp()
             ? boundOp(value.getDefiningOp())
             : std::nullopt;
}

std::optional<Span> Intervals::boundOp(Operation *op) {
  if (!isa<arith::DivSIOp, arith::MaxSIOp, arith::MinSIOp, arith::RemSIOp,
           arith::SelectOp>(op))
    return std::nullopt;
  auto x = bound(nest.getIndex(op->getOperands().drop_back().back()));
  auto y = bound(nest.getIndex(op->getOperands().back()));
  if (!x || !y)
    return std::nullopt;
  if (isa<arith::MinSIOp>(op))
    return Span{ib.min(x->low, y->low), ib.min(x->high, y->high)};
  if (isa<arith::MaxSIOp>(op))
    return Span{ib.max(x->low, y->low), ib.max(x->high, y->high)};
  if (auto choice = dyn_cast<arith::SelectOp>(op)) {
    Chances chances = test(choice.getCondition());
    return ib.unite({{*x}, chances.holds}, {{*y}, chances.fails}).spans.front();
  }
  if (y->low != y->high || !nest.indices.isNonNegative(y->low - 1))
    return std::nullopt;
  Index most = y->low - 1;
  if (isa<arith::RemSIOp>(op))
    return Span{ib.choose(x->low, 0, most * -1), most};
  auto truncate = [&](const Index &end) {
    return ib.floorDiv(ib.choose(end, end, end + most), y->low);
  };
  return Span{truncate(x->low), truncate(x->high)};
}

Intervals::Chances Intervals::test(Value condition) {
  Nest::Guard guard;
  nest.parseCondition(condition, guard);
  SmallVector<Chances, 0> all;
  for (const Index &index : guard.bounds) {
    std::optional<Span> span = bound(index);
    all.push_back(span ? Chances{span->high, span->low * -1 - 1} : Chances{});
  }
  for (Value other : guard.conditions) {
    Chances &chances = all.emplace_back();
    if (!nest.isInside(other) && ib.graph.isShapeOnly(other)) {
      chances.holds = ib.select(other, 0, -1);
      chances.fails = chances.holds * -1 - 1;
    }
  }
  Chances both = all.front();
  for (const Chances &next : llvm::drop_begin(all))
    both = {ib.min(both.holds, next.holds), ib.max(both.fails, next.fails)};
  return both;
}

BoundsBuilder::Read BoundsBuilder::follow(Nest &nest,
                                          const Nest::Access &access,
                                          const Bounds &reader,
                                          ArrayRef<Index> extents,
                                          const llvm::SmallBitVector &wanted) {
  Intervals intervals(*this, nest, access, reader);
  Read read{{}, reader.margin};
  // Only the sign of a margin counts, so one that is known to pass is left out.
  auto require = [&](const Index &margin) {
    if (!indices.isNonNegative(margin))
      read.margin = min(read.margin, margin);
  };
  // Then each position of the reader makes the access, in each iteration.
  bool isAlwaysMade = !access.isGuarded;
  for (Operation *op = access.op; op != nest.op; op = op->getParentOp())
    if (auto branch = dyn_cast<scf::IfOp>(op->getParentOp())) {
      Intervals::Chances chances = intervals.test(branch.getCondition());
      require(op->getBlock() == branch.thenBlock() ? chances.holds
                                                   : chances.fails);
    }
  for (const Nest::Variable &loop : access.loops)
    isAlwaysMade &= loop.extent.getConstant() > 0;

  for (auto [axis, index, extent] : llvm::enumerate(access.position, extents)) {
    std::optional<Span> &span = read.spans.emplace_back();
    if (wanted[axis] && isAlwaysMade)
      span = intervals.boundLinear(index);
    if (!wanted[axis] || span)
      continue;
    span = intervals.bound(index);
    if (span) {
      span = {max(span->low, 0), min(span->high, extent - 1)};
      require(span->high - span->low);
    }
  }
  return read;
}
