//===- ExposeReductions.cpp - The iterations of a loop as a dimension -----===//
//
// Only a dimension can be cut into blocks, but gather form hides a reduction's
// iterations in a loop. So such a loop is taken out again, as a tensor of its
// terms and a plain reduction of that. Each block then reduces its own terms,
// and the caller combines those parts.
//
//===----------------------------------------------------------------------===//

#include "Blocks/Combiners.h"
#include "Blocks/Motion.h"
#include "Blocks/Passes.h"
#include "Codegen/Form/Gather.h"
#include "Codegen/Form/LinalgBody.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/SetOperations.h"

namespace mlir::vox {
#define GEN_PASS_DEF_EXPOSEREDUCTIONSPASS
#include "Blocks/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static bool isAdditionTo(Value sum, Operation *part) {
  return part->hasOneUse() && sum.getDefiningOp<arith::AddFOp>() &&
         findCombiner(part->getResult(0), sum);
}

/// The op that `loop` folds with. For a complex sum, that of its real parts.
static Operation *findLoopCombiner(scf::ForOp loop) {
  Value partial = loop.getRegionIterArg(0), next = loop.getYieldedValues()[0];
  auto sum = next.getDefiningOp<complex::CreateOp>();
  if (!sum)
    return findCombiner(partial, next);
  bool isSum = partial.hasNUses(2) &&
               llvm::all_of(partial.getUsers(), [&](Operation *part) {
                 if (isa<complex::ReOp>(part))
                   return isAdditionTo(sum.getReal(), part);
                 return isa<complex::ImOp>(part) &&
                        isAdditionTo(sum.getImaginary(), part);
               });
  return isSum ? sum.getReal().getDefiningOp() : nullptr;
}

namespace {
/// Loops in each other, which fold one value with one op.
class LoopReduction {
public:
  LoopReduction(Nest &nest, scf::ForOp outermost);

  bool isWorthExposing();
  /// Returns the ops that compute the terms.
  SmallVector<linalg::GenericOp> expose();

private:
  /// The variables, in the order of the source that has most of them.
  SmallVector<unsigned> findOrder();
  /// Builds the term at `point`, which has the dimensions and then the loops.
  Value computeTerm(TensorBuilder &b, ArrayRef<Size> point);
  /// Folds `takePart(term)`, which has the combiner's type.
  Value reduce(TensorBuilder &b, function_ref<Value(Value)> takePart);

  Nest &nest;
  linalg::GenericOp op;
  SmallVector<scf::ForOp> loops;
  SmallVector<Nest::Variable, 0> variables;
  Operation *combiner = nullptr;
  SmallVector<linalg::GenericOp> terms;
};
} // namespace

LoopReduction::LoopReduction(Nest &nest, scf::ForOp outermost)
    : nest(nest), op(cast<linalg::GenericOp>(nest.op)), variables(nest.dims) {
  for (scf::ForOp loop = outermost; loop;) {
    if (loop.getNumResults() != 1 || !isZeroInteger(loop.getLowerBound()) ||
        !isOneInteger(loop.getStep()) || nest.isInside(loop.getUpperBound()))
      return;
    loops.push_back(loop);
    variables.push_back(nest.loops.lookup(loop));
    auto inner = loop.getYieldedValues()[0].getDefiningOp<scf::ForOp>();
    Value partial = loop.getRegionIterArg(0);
    if (inner && !(partial.hasOneUse() && inner.getInits()[0] == partial))
      return;
    loop = inner;
  }
  combiner = findLoopCombiner(loops.back());
}

bool LoopReduction::isWorthExposing() {
  if (!combiner || classifyCombiner(combiner) == Combiner::None)
    return false;
  // A tap goes over all of its weights, and is part of a window all the same.
  Nest::Dependencies dominants, taps;
  for (const Nest::Access &access : nest.accesses)
    for (const Index &index : access.position)
      if (std::optional<unsigned> dominant =
              findDominantVariable(nest, variables, index))
        llvm::set_union(*dominant < nest.dims.size() ? taps : dominants,
                        nest.getDependencies(index));
  return llvm::any_of(llvm::drop_begin(variables, nest.dims.size()),
                      [&](const auto &loop) {
                        return loop.isAmong(dominants) && !loop.isAmong(taps);
                      });
}

SmallVector<unsigned> LoopReduction::findOrder() {
  SmallVector<unsigned> best;
  for (const Nest::Access &access : nest.accesses) {
    llvm::SmallSetVector<unsigned, 8> order;
    for (const Index &index : access.position) {
      Nest::Dependencies dependencies = nest.getDependencies(index);
      for (auto [i, variable] : llvm::enumerate(variables))
        if (variable.isAmong(dependencies))
          order.insert(i);
    }
    if (order.size() > best.size())
      best.assign(order.begin(), order.end());
  }
  for (unsigned i : llvm::reverse(llvm::seq(variables.size())))
    if (!llvm::is_contained(best, i))
      best.insert(best.begin(), i);
  return best;
}

Value LoopReduction::computeTerm(TensorBuilder &b, ArrayRef<Size> point) {
  Value term = b.create<arith::ConstantOp>(getNeutralElement(combiner));
  if (Type type = loops.front().getType(0); isa<ComplexType>(type))
    term = b.create<complex::CreateOp>(type, term, term);
  SmallVector<Value> position = b.getValues(point);
  IRMapping mapping;
  inlineGather(b.builder, op, position, mapping);
  // Each loop takes one iteration, from the neutral element.
  IRRewriter rewriter(op.getContext());
  Value initial = term;
  for (auto [loop, iteration] :
       llvm::zip_equal(loops, ArrayRef(position).take_back(loops.size()))) {
    auto copy = cast<scf::ForOp>(mapping.lookup(loop.getOperation()));
    Operation *yield = copy.getBody()->getTerminator();
    rewriter.inlineBlockBefore(copy.getBody(), copy, {iteration, initial});
    term = yield->getOperand(0);
    rewriter.eraseOp(yield);
    rewriter.replaceOp(copy, term);
  }
  return term;
}

Value LoopReduction::reduce(TensorBuilder &b,
                            function_ref<Value(Value)> takePart) {
  Shape kept = b.get(getSizes(op.getResult(0))), sizes = kept, shape;
  for (scf::ForOp loop : loops)
    sizes.push_back(b.get(loop.getUpperBound()));
  SmallVector<unsigned> order = findOrder();
  SmallVector<AffineExpr> read;
  for (unsigned variable : order) {
    shape.push_back(sizes[variable]);
    read.push_back(b.builder.getAffineDimExpr(variable));
  }
  auto compute = [&](ValueRange position) -> SmallVector<Value> {
    Shape point(order.size());
    for (auto [variable, index] : llvm::zip_equal(order, position))
      point[variable] = b.get(index);
    return {takePart(computeTerm(b, point))};
  };
  Value neutral = b.create<arith::ConstantOp>(getNeutralElement(combiner));
  terms.push_back(createGather(b.builder, b.loc,
                               b.empty(shape, neutral.getType()), compute));
  return b.combine(terms.back().getResult(0), {read}, b.fill(kept, neutral),
                   [&](ValueRange x) {
                     return applyCombiner(b.builder, combiner, x[1], x[0]);
                   });
}

SmallVector<linalg::GenericOp> LoopReduction::expose() {
  OpBuilder builder(op);
  TensorBuilder b(builder, op.getLoc());
  scf::ForOp loop = loops.front();
  auto finish = [&](function_ref<Value(Value)> takePart) {
    builder.setInsertionPoint(op);
    Value total = reduce(b, takePart);
    builder.setInsertionPoint(loop);
    Shape position;
    for (size_t dim : llvm::seq(nest.dims.size()))
      position.push_back(b.get(b.create<linalg::IndexOp>(dim).getResult()));
    Value initial = takePart(loop.getInits()[0]);
    return applyCombiner(b.builder, combiner, initial,
                         b.extract(total, position));
  };
  Value result;
  if (isa<ComplexType>(loop.getType(0))) {
    Value real = finish([&](Value x) { return b.create<complex::ReOp>(x); });
    Value imaginary =
        finish([&](Value x) { return b.create<complex::ImOp>(x); });
    result = b.create<complex::CreateOp>(loop.getType(0), real, imaginary);
  } else {
    result = finish([](Value x) { return x; });
  }
  b.replace(loop, result);
  return terms;
}

/// Returns the ops that may have more to expose.
static SmallVector<linalg::GenericOp> exposeOne(linalg::GenericOp op) {
  IRRewriter rewriter(op.getContext());
  (void)runRegionDCE(rewriter, op->getRegions());
  IndexContext indices;
  Nest nest(indices, op);
  for (scf::ForOp loop : op.getBody()->getOps<scf::ForOp>())
    if (LoopReduction reduction(nest, loop); reduction.isWorthExposing()) {
      SmallVector<linalg::GenericOp> next = reduction.expose();
      next.push_back(op);
      return next;
    }
  return {};
}

namespace {
struct ExposeReductions final
    : vox::impl::ExposeReductionsPassBase<ExposeReductions> {
  void runOnOperation() override {
    auto pending = llvm::filter_to_vector(
        getOperation().getOps<linalg::GenericOp>(), isGather);
    while (!pending.empty())
      pending.append(exposeOne(pending.pop_back_val()));
    numberGathers(getOperation());
  }
};
} // namespace
