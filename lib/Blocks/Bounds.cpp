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

Index BoundsBuilder::min(const Index &a, const Index &b) {
  return remember(Kind::Min, {a, b}, [&] { return IndexBuilder::min(a, b); });
}

Index BoundsBuilder::max(const Index &a, const Index &b) {
  return remember(Kind::Max, {a, b}, [&] { return IndexBuilder::max(a, b); });
}

Index BoundsBuilder::choose(const Index &margin, const Index &a,
                            const Index &b) {
  return remember(Kind::Choice, {margin, a, b},
                  [&] { return select(areNonNegative(margin), a, b); });
}

Index BoundsBuilder::floorDiv(const Index &dividend, const Index &divisor) {
  return remember(Kind::Quotient, {dividend, divisor},
                  [&] { return pin(indices.floorDiv(dividend, divisor)); });
}

Bounds BoundsBuilder::unite(const Bounds &a, const Bounds &b) {
  auto pick = [&](const Index &ofA, const Index &ofB, const Index &ofBoth) {
    if (a.margin == b.margin)
      return ofBoth;
    return choose(a.margin, choose(b.margin, ofBoth, ofA), ofB);
  };
  Bounds both{{}, max(a.margin, b.margin)};
  for (auto [x, y] : llvm::zip_equal(a.spans, b.spans))
    both.spans.push_back({pick(x.low, y.low, min(x.low, y.low)),
                          pick(x.high, y.high, max(x.high, y.high))});
  return both;
}

namespace {
/// The values that the indices around one access take.
class Intervals {
public:
  Intervals(BoundsBuilder &b, Nest &nest, const Nest::Access &access,
            const Bounds &reader)
      : b(b), nest(nest), access(access), reader(reader) {}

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

  BoundsBuilder &b;
  Nest &nest;
  const Nest::Access &access;
  const Bounds &reader;
};
} // namespace

std::optional<Span> Intervals::boundLinear(const Index &index) {
  std::optional<Reach> reach = findReach(nest, access.loops, index);
  if (!reach || !b.graph.isEarly(reach->offsets.low) ||
      !b.graph.isEarly(reach->offsets.high))
    return std::nullopt;
  return reach->follow([&](unsigned dim) { return reader.spans[dim]; });
}

Span Intervals::multiply(const Span &x, const Span &y) {
  if (x.low == x.high && nest.indices.isNonNegative(x.low))
    return {x.low * y.low, x.low * y.high};
  if (x.low == x.high && nest.indices.isNonNegative(x.low * -1))
    return {x.low * y.high, x.low * y.low};
  Span result{x.low * y.low, x.low * y.low};
  for (const Index &corner : {x.low * y.high, x.high * y.low, x.high * y.high})
    result = {b.min(result.low, corner), b.max(result.high, corner)};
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
  if (std::optional<Span> span = boundLinear(Index(Index::Term{{atom}, 1})))
    return span;
  if (auto quotient = nest.indices.getQuotient(atom)) {
    std::optional<Span> x = bound(quotient->first), y = bound(quotient->second);
    if (!x || !y || y->low != y->high)
      return std::nullopt;
    return Span{b.floorDiv(x->low, y->low), b.floorDiv(x->high, y->low)};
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
    return Span{b.min(x->low, y->low), b.min(x->high, y->high)};
  if (isa<arith::MaxSIOp>(op))
    return Span{b.max(x->low, y->low), b.max(x->high, y->high)};
  if (auto choice = dyn_cast<arith::SelectOp>(op)) {
    Chances chances = test(choice.getCondition());
    return b.unite({{*x}, chances.holds}, {{*y}, chances.fails}).spans.front();
  }
  if (y->low != y->high || !nest.indices.isNonNegative(y->low - 1))
    return std::nullopt;
  Index most = y->low - 1;
  if (isa<arith::RemSIOp>(op))
    return Span{b.choose(x->low, 0, most * -1), most};
  auto truncate = [&](const Index &end) {
    return b.floorDiv(b.choose(end, end, end + most), y->low);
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
    if (!nest.isInside(other) && b.graph.isEarly(other)) {
      chances.holds = b.select(other, 0, -1);
      chances.fails = chances.holds * -1 - 1;
    }
  }
  Chances both = all.front();
  for (const Chances &next : llvm::drop_begin(all))
    both = {b.min(both.holds, next.holds), b.max(both.fails, next.fails)};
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
  // Then each position of the reader makes the access, in each turn.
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
