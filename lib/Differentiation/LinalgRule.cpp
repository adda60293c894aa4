//===- LinalgRule.cpp - The gradient of a linalg op -----------------------===//
//
// Each thing that the body reads gets a gradient of its own, from a copy of the
// body and the walk back over that copy. How the terms are added up depends on
// where it is read:
//
//   x[i, k] or x[k, 0]          a linalg.generic that reduces the other loops
//   x[2 * i + j] or x[n - i]    a gather, see Transpose.cpp
//   x[table[i]]                 loops that add to one element at a time
//
//===----------------------------------------------------------------------===//

#include "Differentiation/AffineRead.h"
#include "Differentiation/LinalgLoops.h"
#include "Utils/Structured.h"

using namespace mlir;
using namespace mlir::vox;

using Point = LinalgLoops::Point;

namespace {
class LinalgRule {
public:
  LinalgRule(Reverse &reverse, linalg::LinalgOp op)
      : reverse(reverse), b(reverse.b), op(op), nest(b, op) {}
  void apply();

private:
  /// Takes the seeds back through a copy of the body. `prepare` has the copies
  /// of the body's values, and activates what the walk is to reach.
  void pullBackBody(Reverse &inner, const Point &point,
                    function_ref<void(IRMapping &)> prepare);
  /// The cotangent that `scalar`, from outside the body, gets at `point`.
  Value getTerm(const Point &point, Value scalar);
  /// The same for what `extract` reads, in the iterations that `loops` ends
  /// with.
  Value getTerm(const AffineRead &read, ArrayRef<Size> loops,
                tensor::ExtractOp extract);
  Value sumTerms(ArrayRef<Size> shape, Type element, AffineMap map,
                 function_ref<Value(const Point &)> getTerm);
  void scatter(Value source, function_ref<Value(const Point &, Value)> update);
  void pullBack(OpOperand &operand);
  void pullBack(tensor::ExtractOp extract);

  Reverse &reverse;
  TensorBuilder &b;
  linalg::LinalgOp op;
  LinalgLoops nest;
  SmallVector<Seed> seeds;
};
} // namespace

void LinalgRule::pullBackBody(Reverse &inner, const Point &point,
                              function_ref<void(IRMapping &)> prepare) {
  IRMapping mapping;
  Reverse::Tape tape = inner.record([&] {
    nest.inlineBody(point, mapping);
    prepare(mapping);
  });
  for (const Seed &seed : seeds) {
    Value term = mapping.lookupOrDefault(seed.term);
    inner.add(term, [&] { return seed.get(point, term); });
  }
  inner.pullBack(tape);
}

Value LinalgRule::getTerm(const Point &point, Value scalar) {
  Reverse inner(reverse.vjps, b.builder, b.loc);
  pullBackBody(inner, point, [&](auto &) { inner.activate(scalar); });
  return inner.getCotangentOrZeros(scalar);
}

Value LinalgRule::getTerm(const AffineRead &read, ArrayRef<Size> loops,
                          tensor::ExtractOp extract) {
  // The read may stand in a branch, where its cotangent would be out of reach
  // afterward. So a nudge of -0.0, defined outside, is added to the element.
  // That changes no value, and the nudge gets the element's cotangent, which
  // the rules of the branches bring out.
  Reverse inner(reverse.vjps, b.builder, b.loc);
  Value nudge = b.constant(extract.getType(), -0.0);
  SmallVector<Value> iterations =
      b.getValues(loops.drop_front(op.getNumLoops()));
  pullBackBody(inner, nest.readAt(loops), [&](IRMapping &mapping) {
    inner.activate(nudge);
    Value element = mapping.lookup(extract.getResult());
    OpBuilder::InsertionGuard guard(b.builder);
    b.builder.setInsertionPointAfterValue(element);
    Value nudged = b.add(element, nudge);
    element.replaceAllUsesExcept(nudged, nudged.getDefiningOp());
    mapping.map(extract.getResult(), nudged);
    for (auto [loop, iteration] : llvm::zip_equal(read.innerLoops, iterations))
      inner.onlyIterations[mapping.lookup(scf::ForOp(loop).getInductionVar())] =
          iteration;
  });
  return inner.getCotangentOrZeros(nudge);
}

/// Sums over the loops that `map` leaves out.
Value LinalgRule::sumTerms(ArrayRef<Size> shape, Type element, AffineMap map,
                           function_ref<Value(const Point &)> getTerm) {
  Size terms = 1;
  for (auto [loop, size] : llvm::enumerate(b.getLoopSizes(op)))
    terms = map.isFunctionOfDim(loop) ? terms : terms * size;
  if (map.isPermutation())
    return nest.reduce(
        b.empty(shape, element), map,
        [&](const Point &point, Value) { return getTerm(point); });
  Type type = terms.is(1) ? element : getSumType(element, terms);
  Value sums =
      nest.reduce(b.fill(shape, b.constant(type, terms.is(1) ? -0.0 : 0.0)),
                  map, [&](const Point &point, Value partial) {
                    return b.add(partial, b.convertTerm(getTerm(point), type));
                  });
  return b.convert(sums, element);
}

/// Has `update` add to the cotangent of `source`, one point after another.
void LinalgRule::scatter(Value source,
                         function_ref<Value(const Point &, Value)> update) {
  Value initial = reverse.getCotangentOrZeros(source);
  reverse.setCotangents(
      source, b.foldPositions(b.getLoopSizes(op), initial,
                              [&](ValueRange sums, ArrayRef<Size> loops) {
                                return SmallVector<Value>{
                                    update(nest.readAt(loops), sums.front())};
                              }));
}

/// Whether the body does nothing but add `input` to the only output.
static bool onlyAdds(linalg::LinalgOp op, OpOperand &input) {
  auto add = op.getBlock()->back().getOperand(0).getDefiningOp<arith::AddFOp>();
  return add && op.getNumDpsInits() == 1 && op.isDpsInput(&input) &&
         op.getBlock()->getNumArguments() == op->getNumOperands() &&
         llvm::is_contained(add->getOperands(),
                            op.getBlock()->getArguments().back()) &&
         llvm::is_contained(add->getOperands(),
                            op.getMatchingBlockArgument(&input));
}

void LinalgRule::pullBack(OpOperand &operand) {
  Value source = operand.get();
  AffineMap map = op.getMatchingIndexingMap(&operand);
  auto getOwnTerm = [&](const Point &point) {
    return getTerm(point, point.elements[operand.getOperandNumber()]);
  };
  if (coversOnce(map, source))
    return reverse.add(source,
                       sumTerms(b.getShape(source),
                                getElementTypeOrSelf(source), map, getOwnTerm));
  if (std::optional<AffineRead> read = AffineRead::get(b, op, operand)) {
    Value sums;
    if (onlyAdds(op, operand))
      sums = read->transposePool(b, reverse.getCotangent(op->getResult(0)),
                                 op.getIndexingMapsArray().back());
    auto getTermAt = [&](ArrayRef<Size> loops) {
      return getOwnTerm(nest.readAt(loops));
    };
    return reverse.add(source, sums ? sums : read->transpose(b, getTermAt));
  }
  scatter(source, [&](const Point &point, Value sums) {
    return b.addAt(sums, b.apply(map, point.loops), getOwnTerm(point));
  });
}

void LinalgRule::pullBack(tensor::ExtractOp extract) {
  Value source = extract.getTensor();
  if (std::optional<AffineRead> read = AffineRead::get(b, op, extract))
    return reverse.add(source, read->transpose(b, [&](ArrayRef<Size> loops) {
      return getTerm(*read, loops, extract);
    }));
  // The body may read the source in several places. A cast gives this read a
  // value of its own, so that only it is active.
  Value alias = b.create<tensor::CastOp>(source.getType(), source);
  scatter(source, [&](const Point &point, Value sums) {
    Reverse inner(reverse.vjps, b.builder, b.loc);
    inner.setCotangents(alias, sums);
    pullBackBody(inner, point, [&](IRMapping &mapping) {
      inner.activate(alias);
      mapping.lookup(extract.getOperation())->setOperand(0, alias);
    });
    return inner.getCotangent(alias);
  });
}

void LinalgRule::apply() {
  if (!op.hasPureTensorSemantics() || hasTensorsInBody(op))
    return reverse.vjps.refuse(op, "unless its body only reads tensors");

  // First, how the cotangent of each result enters the body.
  for (OpResult result : op->getResults()) {
    if (!reverse.getCotangent(result))
      continue;
    std::optional<Seed> seed = getSeed(reverse, nest, result);
    if (!seed)
      return;
    seeds.push_back(*seed);
  }

  // Then the tensors that are read through a map, or by a tensor.extract.
  auto needsGradient = [&](Value value) {
    return reverse.isActive(value) && hasGradient(value.getType());
  };
  llvm::SetVector<Value> inputs(llvm::from_range,
                                reverse.getActiveCaptures(op));
  for (auto [operand, element] :
       llvm::zip(op->getOpOperands(), op.getBlock()->getArguments())) {
    if (!needsGradient(operand.get()) || element.use_empty() ||
        (op.isDpsInit(&operand) && nest.reduces(operand)))
      continue;
    if (op.isScalar(&operand))
      inputs.insert(operand.get());
    else
      pullBack(operand);
  }
  op.getBlock()->walk([&](tensor::ExtractOp extract) {
    if (needsGradient(extract.getTensor()))
      pullBack(extract);
  });

  // Last, the scalars. Each gets the sum of its terms over all the loops.
  AffineMap toScalar = AffineMap::get(op.getNumLoops(), 0, op.getContext());
  for (Value scalar : inputs)
    if (!isa<TensorType>(scalar.getType()))
      reverse.add(scalar, b.extract(sumTerms({}, scalar.getType(), toScalar,
                                             [&](const Point &point) {
                                               return getTerm(point, scalar);
                                             }),
                                    {}));
}

void vox::pullBackLinalg(Reverse &reverse, linalg::LinalgOp op) {
  LinalgRule(reverse, op).apply();
}
