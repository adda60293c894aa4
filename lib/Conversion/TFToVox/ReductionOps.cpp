//===- ReductionOps.cpp - Reductions along axes ---------------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Utils/Scalar.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

namespace {
enum class Reduction : uint8_t { Sum, Mean, Product, Min, Max };
} // namespace

static Scalar getNeutral(Reduction kind, Scalar like) {
  if (kind == Reduction::Min || kind == Reduction::Max)
    return getExtreme(like, kind == Reduction::Min);
  return like.like(kind == Reduction::Product ? 1 : 0);
}

static Scalar apply(Reduction kind, Scalar x, Scalar y) {
  switch (kind) {
  case Reduction::Product:
    return x * y;
  case Reduction::Min:
    return min(x, y);
  case Reduction::Max:
    return max(x, y);
  default:
    return x + y;
  }
}

/// The type that keeps `count` elements of `type` from losing accuracy.
static Type getAccumulator(Importer &b, Reduction kind, Type type, Size count) {
  if (kind == Reduction::Mean && type.isInteger())
    return b.builder.getI64Type();
  bool isSum = kind == Reduction::Sum || kind == Reduction::Mean;
  return isSum ? getSumType(type, count) : widen(type);
}

/// Leaves a size of 1 along each of `axes`. Returns the terms of each result.
static Size reduceAxes(Importer &b, Reduction kind, Tensor &tensor,
                       ArrayRef<unsigned> axes) {
  SmallVector<AffineExpr> position(
      b.builder.getMultiDimIdentityMap(tensor.getRank()).getResults());
  Size count = 1;
  for (auto [i, axis] : llvm::enumerate(axes)) {
    count = count * std::exchange(tensor.shape[axis], 1);
    position[axis] = b.builder.getAffineDimExpr(tensor.getRank() + i);
  }
  if (axes.empty())
    return count;
  bool isUnsigned = b.isUnsigned(0);
  Type type = getAccumulator(b, kind, tensor.getElement(), count);
  Value neutral = getNeutral(kind, {&b, b.zero(type), isUnsigned}).value;
  tensor.value =
      b.combine(tensor.value, {position}, b.fill(tensor.shape, neutral),
                [&](ValueRange x) {
                  Scalar next{&b, x[0], isUnsigned};
                  if (next.isFloat())
                    next.value = b.convertTerm(next.value, type);
                  next = convert(next, type, isUnsigned);
                  return apply(kind, {&b, x[1], isUnsigned}, next).value;
                });
  return count;
}

static LogicalResult importReduction(Importer &b, Reduction kind,
                                     unsigned kinds) {
  Tensor tensor = b.operands[0];
  auto axes = b.getAxes(b.getConstants(1, "axis"), tensor.getRank());
  FailureOr<bool> keepsDims = b.getBool("keep_dims", false);
  if (failed(axes) || failed(keepsDims) || failed(b.requireKind(0, kinds)))
    return failure();

  Shape shape;
  SmallVector<unsigned> reduced;
  for (auto [axis, isReduced] : llvm::enumerate(*axes)) {
    if (isReduced)
      reduced.push_back(axis);
    if (!isReduced || *keepsDims)
      shape.push_back(isReduced ? 1 : tensor.shape[axis]);
  }
  Size count = reduceAxes(b, kind, tensor, reduced);

  Type type = b.operands[0].getElement();
  bool isUnsigned = b.isUnsigned(0);
  if (kind == Reduction::Mean || tensor.getElement() != type)
    tensor.value = b.map(tensor.value, type, [&](Value element) {
      Scalar total{&b, element, isUnsigned};
      if (kind == Reduction::Mean)
        total = total /
                convert({&b, b.fromSize(count, b.builder.getI64Type()), false},
                        total.getType(), isUnsigned);
      return convert(total, type, isUnsigned).value;
    });
  return b.define(b.reshape(tensor, shape), shape);
}

static LogicalResult importSoftmax(Importer &b, bool isLogarithm) {
  const Tensor &input = b.operands[0];
  FailureOr<unsigned> axis = b.getAxis(-1, input.getRank());
  if (failed(axis) || failed(b.requireKind(0, Floats)))
    return failure();
  Type type = input.getElement(), wide = widen(type);
  auto read = [&](const Tensor &tensor, Shape position) {
    position.back() = tensor.shape.back().is(1) ? 0 : position.back();
    return convert({&b, b.extract(tensor.value, position), false}, wide, false);
  };
  Tensor peaks = input, totals = input;
  reduceAxes(b, Reduction::Max, peaks, *axis);
  auto shift = [&](ArrayRef<Size> at) {
    Scalar x = read(input, Shape(at));
    return x - read(peaks, Shape(at));
  };
  totals.value = b.generate(input.shape, wide, [&](ArrayRef<Size> at) {
    return shift(at).apply<math::ExpOp>().value;
  });
  reduceAxes(b, Reduction::Sum, totals, *axis);
  Value result = b.generate(input.shape, type, [&](ArrayRef<Size> at) {
    Scalar x = shift(at), total = read(totals, Shape(at));
    x = isLogarithm ? x - total.apply<math::LogOp>()
                    : x.apply<math::ExpOp>() / total;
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
      {"Sum", reduction(Reduction::Sum, Numbers)},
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
