//===- Reductions.cpp - The gradients of sums, extremes and products ------===//
//
// Each term of a sum gets the cotangent of its result. For other reductions,
// what a term gets depends on the other terms. A maximum of [3, 5, 5] shares it
// between the two fives, so it has to count them first. Such a count is a
// statistic: one more reduction over the same loops, which the gradient then
// reads like any other operand.
//
//===----------------------------------------------------------------------===//

#include "Differentiation/LinalgLoops.h"

#include "mlir/Analysis/SliceAnalysis.h"

using namespace mlir;
using namespace mlir::vox;

using Point = LinalgLoops::Point;

/// The term that `next` joins to `partial`, if it is an `Op` on those two.
template <typename... Ops>
static Value findTerm(Value partial, Value next) {
  Operation *op = next.getDefiningOp();
  if (!isa_and_present<Ops...>(op))
    return nullptr;
  ValueRange pair = op->getOperands().take_back(2);
  if (!llvm::is_contained(pair, partial))
    return nullptr;
  return pair[pair[0] == partial];
}

/// The term, if `next` is the larger or the smaller of it and `partial`.
static Value findRival(Value partial, Value next) {
  if (Value term = findTerm<arith::MaximumFOp, arith::MaxNumFOp,
                            arith::MinimumFOp, arith::MinNumFOp>(partial, next))
    return term;
  Value term = findTerm<arith::SelectOp>(partial, next);
  auto test =
      term ? next.getDefiningOp()->getOperand(0).getDefiningOp<arith::CmpFOp>()
           : nullptr;
  return test && findTerm<arith::CmpFOp>(partial, test) == term ? term
                                                                : nullptr;
}

/// Whether `value` depends on a partial result other than `own`.
static bool usesPartials(const LinalgLoops &nest, Value value, Value own) {
  linalg::LinalgOp op = nest.op;
  BackwardSliceOptions options(
      [&](Operation *other) { return op->isProperAncestor(other); });
  options.inclusive = options.omitBlockArguments = true;
  options.omitUsesFromAbove = false;
  llvm::SetVector<Operation *> slice;
  if (Operation *last = value.getDefiningOp())
    (void)getBackwardSlice(last, &slice, options);
  return llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
    if (!nest.reduces(init))
      return false;
    Value partial = op.getMatchingBlockArgument(&init);
    return partial != own &&
           (partial == value ||
            llvm::any_of(partial.getUsers(), [&](Operation *user) {
              return slice.contains(
                  op.getBlock()->findAncestorOpInBlock(*user));
            }));
  });
}

namespace {
/// A reduction whose cotangent is shared among its terms by their statistics.
/// Its init is a term too, which comes before all others.
class SharedReduction {
public:
  SharedReduction(Reverse &reverse, LinalgLoops &nest, OpResult result,
                  Value term)
      : reverse(reverse), nest(nest), b(reverse.b), result(result), term(term),
        init(*nest.op.getDpsInitOperand(result.getResultNumber())),
        map(nest.op.getMatchingIndexingMap(&init)) {
    addTensor(reverse.getCotangent(result));
    addTensor(result);
  }

  /// For a maximum or a minimum: in equal parts, or all to the first as in a
  /// pool.
  Seed amongWinners();
  Seed toFirstWinner();
  /// For a product.
  Seed amongFactors();

private:
  /// What a formula knows of one term of the reduction.
  struct Term {
    /// These are the elements that belong to the term's own result.
    Scalar getCotangent() const { return known[0]; }
    Scalar getResult() const { return known[1]; }
    /// Statistics are numbered in the order in which they were added.
    Scalar getStatistic(unsigned number) const { return known[2 + number]; }

    /// Whether the term is the maximum or the minimum, which may be a NaN.
    Scalar wins() const {
      return (value == getResult()) | (isNaN(value) & isNaN(getResult()));
    }

    /// `order` is its place among the terms, in the order of the loops.
    Scalar value, order;
    SmallVector<Scalar> known;
  };
  using Formula = std::function<Scalar(const Term &)>;

  void addTensor(Value tensor) {
    tensors.push_back(tensor);
    slots.push_back(nest.append(tensor, map));
  }
  Term getTerm(const Point &point, Value value) const;
  Value applyToInit(Type type, const Formula &formula);
  void addStatistic(Type type, double neutral, Scalar (*join)(Scalar, Scalar),
                    const Formula &formula, bool countsInit);
  Seed finish(const Formula &formula);

  Reverse &reverse;
  LinalgLoops &nest;
  TensorBuilder &b;
  OpResult result;
  Value term;
  OpOperand &init;
  AffineMap map;
  Shape loopSizes = b.getLoopSizes(nest.op);
  SmallVector<Value> tensors;
  SmallVector<size_t> slots;
};
} // namespace

SharedReduction::Term SharedReduction::getTerm(const Point &point,
                                               Value value) const {
  Size order = 0;
  for (auto [loop, index, size] : llvm::enumerate(point.loops, loopSizes))
    order = map.isFunctionOfDim(loop) ? order : order * size + index;
  return {{&b, value},
          {&b, b.fromSize(order, b.builder.getI64Type())},
          llvm::map_to_vector(slots, [&](size_t slot) {
            return Scalar{&b, point.elements[slot]};
          })};
}

Value SharedReduction::applyToInit(Type type, const Formula &formula) {
  SmallVector<Value> inputs = tensors;
  inputs.push_back(init.get());
  return b.zip(inputs, type, [&](ValueRange x) {
    auto known = llvm::map_to_vector(
        x.drop_back(), [&](Value element) { return Scalar{&b, element}; });
    Scalar order{&b, b.constant(b.builder.getI64Type(), -1)};
    return formula({{&b, x.back()}, order, known}).value;
  });
}

void SharedReduction::addStatistic(Type type, double neutral,
                                   Scalar (*join)(Scalar, Scalar),
                                   const Formula &formula, bool countsInit) {
  Value start = countsInit
                    ? applyToInit(type, formula)
                    : b.fill(b.getShape(result), b.constant(type, neutral));
  addTensor(nest.reduce(start, map, [&](const Point &point, Value partial) {
    IRMapping mapping;
    nest.inlineBody(point, mapping);
    return join({&b, partial},
                formula(getTerm(point, mapping.lookupOrDefault(term))))
        .value;
  }));
}

Seed SharedReduction::finish(const Formula &formula) {
  reverse.add(init.get(), [&] { return applyToInit(term.getType(), formula); });
  return {term, [formula, self = *this](const Point &point, Value value) {
            return formula(self.getTerm(point, value)).value;
          }};
}

/// 1 or 0.
static Scalar count(Scalar condition, Type type) {
  return convert(condition, type, /*isUnsigned=*/false);
}

Seed SharedReduction::amongWinners() {
  Type i64 = b.builder.getI64Type();
  addStatistic(
      i64, 0, operator+, [&](const Term &x) { return count(x.wins(), i64); },
      reverse.isActive(init.get()));
  return finish([](const Term &x) {
    Scalar g = x.getCotangent(), found = x.getStatistic(0);
    Scalar winners = max(found, found.like(1));
    Type wide = widen(g.getType());
    Scalar share = convert(g, wide, false) / convert(winners, wide, false);
    return select(x.wins(), convert(share, g.getType(), false), g.like(0));
  });
}

Seed SharedReduction::toFirstWinner() {
  constexpr auto kNone = static_cast<double>(kMaxElements);
  addStatistic(
      b.builder.getI64Type(), kNone, min,
      [](const Term &x) {
        return select(x.wins(), x.order, x.order.like(kNone));
      },
      reverse.isActive(init.get()));
  return finish([](const Term &x) {
    Scalar g = x.getCotangent(), first = x.getStatistic(0);
    return select(x.order == first, g, g.like(0));
  });
}

/// A factor gets the product of the others. Dividing the result by the factor
/// would fail for a zero, so zeros are left out of the product and counted. If
/// exactly one other factor is zero, it stands in the product as the sum of the
/// other zeros. That is 0, but has the gradient that a second derivative needs.
Seed SharedReduction::amongFactors() {
  Type type = term.getType(), i64 = b.builder.getI64Type();
  auto isZero = [](const Term &x) { return x.value == x.value.like(0); };
  auto orOne = [=](const Term &x) {
    return select(isZero(x), x.value.like(1), x.value);
  };
  auto ifZero = [=](const Term &x) {
    return select(isZero(x), x.value, x.value.like(0));
  };
  auto countZero = [=](const Term &x) { return count(isZero(x), i64); };
  addStatistic(type, 1, operator*, orOne, /*countsInit=*/true);
  addStatistic(type, 0, operator+, ifZero, /*countsInit=*/true);
  addStatistic(i64, 0, operator+, countZero, /*countsInit=*/true);
  return finish([=](const Term &x) {
    Scalar productOfRest = x.getStatistic(0), sumOfZeros = x.getStatistic(1);
    // Each statistic includes this factor, which is taken out again.
    Scalar g = x.getCotangent(), zeros = x.getStatistic(2) - countZero(x);
    Scalar ofZeros =
        select(zeros == zeros.like(1), sumOfZeros - ifZero(x), g.like(0));
    return g * (productOfRest / orOne(x)) *
           select(zeros == zeros.like(0), g.like(1), ofZeros);
  });
}

std::optional<Seed> vox::getSeed(Reverse &reverse, LinalgLoops &nest,
                                 OpResult result) {
  linalg::LinalgOp op = nest.op;
  OpOperand &init = *op.getDpsInitOperand(result.getResultNumber());
  OpOperand &next =
      op.getBlock()->back().getOpOperand(result.getResultNumber());
  AffineMap map = op.getMatchingIndexingMap(&init);
  Value g = reverse.getCotangent(result);
  Value partial =
      nest.reduces(init) ? op.getMatchingBlockArgument(&init) : Value();

  if ((!partial || isAccumulation(partial, next)) &&
      !usesPartials(nest, next.get(), partial)) {
    if (partial)
      reverse.add(init.get(), g);
    else if (!coversOnce(map, init.get()))
      reverse.add(init.get(), [&] { return nest.clear(g, map); });
    size_t slot = nest.append(g, map);
    return Seed{next.get(), [=](const Point &point, Value) {
                  return point.elements[slot];
                }};
  }
  if (partial && coversOnce(map, init.get())) {
    Value rival = findRival(partial, next.get());
    Value term = rival ? rival : findTerm<arith::MulFOp>(partial, next.get());
    if (term && !usesPartials(nest, term, nullptr)) {
      SharedReduction shared(reverse, nest, result, term);
      bool isPool = !llvm::all_of(op.getIndexingMapsArray(), [](AffineMap map) {
        return map.isProjectedPermutation(/*allowZeroInResults=*/true);
      });
      return !rival   ? shared.amongFactors()
             : isPool ? shared.toFirstWinner()
                      : shared.amongWinners();
    }
  }
  reverse.vjps.refuse(op, "unless it writes no element of a result twice, or "
                          "takes a sum, a product, a maximum or a minimum");
  return std::nullopt;
}
