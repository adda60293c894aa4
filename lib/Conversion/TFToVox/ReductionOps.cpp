//===- ReductionOps.cpp - Reductions along axes ---------------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Utils/Scalar.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

static LogicalResult importReduction(Importer &b, Reduction kind,
                                     unsigned kinds) {
  const Array &tensor = b.operands[0];
  auto axes = b.getAxes(b.getConstants(1, "axis"), tensor.getRank());
  FailureOr<bool> keepsDims = b.getBool("keep_dims", false);
  if (failed(axes) || failed(keepsDims) || failed(b.requireKind(0, kinds)))
    return failure();
  return b.define(b.reduce(kind, tensor, *axes, *keepsDims, b.isUnsigned(0)));
}

static LogicalResult importSum(Importer &b) {
  auto found = b.summedTo.find(b.operands[1].value);
  FailureOr<bool> keepsDims = b.getBool("keep_dims", false);
  auto isReshape = [](Operation *user) {
    return user->getName().getStringRef() == "tf.Reshape";
  };
  if (found == b.summedTo.end() || failed(keepsDims) ||
      !(*keepsDims || llvm::all_of(b.op->getUsers(), isReshape)))
    return importReduction(b, Reduction::Sum, Numbers);

  // This is the gradient of a broadcast: the axes are from
  // BroadcastGradientArgs, and may not be constant. The shape that they sum to
  // is known, though.
  const Array &g = b.operands[0];
  Shape shape = found->second;
  // The gradient of a product asks only about the dimensions of its batch.
  if (shape.size() < g.shape.size())
    llvm::append_range(shape, llvm::drop_begin(g.shape, shape.size()));
  if (failed(b.requireKind(0, Numbers)) ||
      failed(
          b.requireRank(0, static_cast<int64_t>(shape.size()), "the gradient")))
    return failure();
  for (auto [from, to] : llvm::zip_equal(g.shape, shape))
    if (failed(b.require((from == to) | (to == 1),
                         "can't sum a size of {} to one of {}", {from, to})))
      return failure();
  return b.define(b.sumTo(g, shape));
}

/// As in TensorFlow, the first of equals wins, and a NaN never does.
static LogicalResult importArgExtreme(Importer &b, bool isMax) {
  const Array &input = b.operands[0];
  auto axis = b.getAxis(b.getConstant(1, "dimension"), input.getRank());
  Type type = b.getResultElement(), wide = widen(input.getElement());
  if (failed(axis) || failed(b.requireKind(0, Reals | Bools)))
    return failure();
  if (getKind(type) != Integers)
    return b.error() << "must give integers, but gives " << type;
  Shape shape = input.shape;
  Size length = shape[*axis];
  shape.erase(shape.begin() + *axis);
  if (failed(
          b.require(0 < length, "axis " + Twine(*axis) + " must not be empty")))
    return failure();
  bool isUnsigned = b.isUnsigned(0);
  auto find = [&](ArrayRef<Size> position) {
    auto step = [&](ValueRange state,
                    ArrayRef<Size> iteration) -> SmallVector<Value> {
      Shape at(position);
      at.insert(at.begin() + *axis, iteration.front());
      Scalar x{&b, b.convert(b.extract(input.value, at), wide), isUnsigned};
      Scalar best{&b, state[0], isUnsigned}, winner{&b, state[1]};
      Scalar wins = isMax ? best < x : x < best;
      return {select(wins, x, best).value,
              select(wins, {&b, b.fromSize(iteration.front(), type)}, winner)
                  .value};
    };
    Scalar worst = getExtreme({&b, b.zero(wide), isUnsigned}, !isMax);
    return b.foldPositions(length, {worst.value, b.zero(type)}, step).back();
  };
  return b.define(b.generate(shape, type, find), shape);
}

/// Takes the elements in order, on one thread.
static LogicalResult importScan(Importer &b, bool isProduct) {
  const Array &input = b.operands[0];
  auto axis = b.getAxis(b.getConstant(1, "axis"), input.getRank());
  auto isExclusive = b.getBool("exclusive", false),
       isReversed = b.getBool("reverse", false);
  if (failed(axis) || failed(isExclusive) || failed(isReversed) ||
      failed(b.requireKind(0, Numbers)))
    return failure();
  Type type = input.getElement(), wide = widen(type);
  Shape lines = input.shape;
  Size length = std::exchange(lines[*axis], 1);
  auto scanLine = [&](ValueRange results,
                      ArrayRef<Size> start) -> SmallVector<Value> {
    auto step = [&](ValueRange state,
                    ArrayRef<Size> iteration) -> SmallVector<Value> {
      Shape at(start);
      at[*axis] =
          *isReversed ? length - 1 - iteration.front() : iteration.front();
      Scalar before{&b, state[1]};
      Scalar x = convert({&b, b.extract(input.value, at)}, wide, false);
      Scalar after = isProduct ? before * x : before + x;
      Scalar stored = convert(*isExclusive ? before : after, type, false);
      return {b.insert(stored.value, state[0], at), after.value};
    };
    Value neutral = Scalar{&b, b.zero(wide)}.like(isProduct).value;
    return {b.foldPositions(length, {results.front(), neutral}, step).front()};
  };
  return b.define(
      b.foldPositions(lines, b.empty(input.shape, type), scanLine).front(),
      input.shape);
}

static LogicalResult importSoftmax(Importer &b, bool isLogarithm) {
  const Array &input = b.operands[0];
  FailureOr<unsigned> axis = b.getAxis(-1, input.getRank());
  if (failed(axis) || failed(b.requireKind(0, Floats)))
    return failure();
  Type type = input.getElement(), wide = widen(type);
  auto read = [&](const Array &tensor, Shape position) {
    position.back() = tensor.shape.back().is(1) ? 0 : position.back();
    return convert({&b, b.extract(tensor.value, position), false}, wide, false);
  };
  Array peaks = input, totals = input;
  b.accumulate(Reduction::Max, peaks, *axis, /*isUnsigned=*/false);
  auto shift = [&](ArrayRef<Size> at) {
    Scalar x = read(input, Shape(at));
    return x - read(peaks, Shape(at));
  };
  totals.value = b.generate(input.shape, wide, [&](ArrayRef<Size> at) {
    return shift(at).apply<math::ExpOp>().value;
  });
  Array weights = totals;
  b.accumulate(Reduction::Sum, totals, *axis, /*isUnsigned=*/false);
  Value result = b.generate(input.shape, type, [&](ArrayRef<Size> at) {
    Scalar total = read(totals, Shape(at));
    Scalar x = isLogarithm ? shift(at) - total.apply<math::LogOp>()
                           : read(weights, Shape(at)) / total;
    return convert(x, type, false).value;
  });
  return b.define(result, input.shape);
}

void tf::addReductionRules(OpRules &rules) {
  auto reduction = [](Reduction kind, unsigned kinds) {
    return OpRule{2,
                  [=](Importer &b) { return importReduction(b, kind, kinds); }};
  };

  rules.insert({
      {"Sum", {2, importSum}},
      {"ArgMax", {2, [](Importer &b) { return importArgExtreme(b, true); }}},
      {"ArgMin", {2, [](Importer &b) { return importArgExtreme(b, false); }}},
      {"Cumsum", {2, [](Importer &b) { return importScan(b, false); }}},
      {"Cumprod", {2, [](Importer &b) { return importScan(b, true); }}},
      {"Mean", reduction(Reduction::Mean, Numbers)},
      {"Prod", reduction(Reduction::Product, Numbers)},
      {"Min", reduction(Reduction::Min, Reals)},
      {"Max", reduction(Reduction::Max, Reals)},
      {"All", reduction(Reduction::Min, Bools)},
      {"Any", reduction(Reduction::Max, Bools)},
      {"Softmax", {1, [](Importer &b) { return importSoftmax(b, false); }}},
      {"LogSoftmax", {1, [](Importer &b) { return importSoftmax(b, true); }}},
  });
}
