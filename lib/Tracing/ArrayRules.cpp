//===- ArrayRules.cpp - Steps that measure, rearrange and reduce ----------===//

#include "Tracing/Trace.h"
#include "Utils/Scalar.h"

using namespace mlir;
using namespace mlir::vox;

/// For each dimension of the first operand, whether `axes` name it.
static SmallVector<bool> markAxes(Trace &t, ArrayRef<int64_t> axes) {
  return llvm::map_to_vector(
      llvm::seq(t.operands[0].getRank()),
      [&](int64_t i) { return llvm::is_contained(axes, i); });
}

static SmallVector<Array, 0> getArrays(Trace &t) {
  return llvm::to_vector_of<Array, 0>(t.operands);
}

/// The operands are the array, then the bounds that it has. The numbers are the
/// axis, the stride, and whether there is a begin and an end.
static LogicalResult takeRange(Trace &t) {
  ArrayRef<int64_t> numbers = t.step->numbers;
  Shape bounds = t.getSizes(1);
  Slice slice(t.operands[0]);
  slice.takeRange(
      numbers[0], numbers[2] ? std::optional(bounds.front()) : std::nullopt,
      numbers[3] ? std::optional(bounds.back()) : std::nullopt, numbers[1]);
  return t.define(slice.build(t.b, slice.sizes));
}

/// The operands are the array and the index, and the number is the axis.
static LogicalResult takeIndex(Trace &t) {
  int64_t axis = t.step->numbers[0];
  Slice slice(t.operands[0]);
  if (failed(slice.takeIndex(t.b, axis, t.getSizes(1).front())))
    return failure();
  Shape shape = slice.sizes;
  shape.erase(shape.begin() + axis);
  return t.define(slice.build(t.b, shape));
}

/// Adds a last dimension, with the taps of a window. The numbers are the axis,
/// the taps and the stride.
static LogicalResult takeWindows(Trace &t) {
  const Array &input = t.operands[0];
  int64_t axis = t.step->numbers[0], taps = t.step->numbers[1],
          stride = t.step->numbers[2];
  Shape shape = input.shape;
  if (failed(t.b.require(taps <= shape[axis],
                         "a window of {} doesn't fit a size of {}",
                         {taps, shape[axis]})))
    return failure();
  shape[axis] = (shape[axis] - taps) / stride + 1;
  shape.push_back(taps);
  auto read = [&](ArrayRef<Size> position) {
    Shape source(position.drop_back());
    source[axis] = source[axis] * stride + position.back();
    return t.b.extract(input.value, source);
  };
  return t.define(
      t.b.toArray(t.b.generate(shape, input.getElement(), read), shape));
}

/// Correlates each channel of [N, C, ...] with its own weights in [C, ...]. The
/// numbers are the stride and the dilation along each further axis.
static LogicalResult filterChannels(Trace &t) {
  ArrayBuilder &b = t.b;
  const Array &input = t.operands[0], &weights = t.operands[1];
  Shape shape = input.shape, kept{weights.shape.front()};
  SmallVector<AffineExpr> source = b.getIdentity(input.value),
                          weight{source[1]};
  for (auto [i, taps] : llvm::enumerate(ArrayRef(weights.shape).drop_front())) {
    int64_t stride = t.step->numbers[2 * i], gap = t.step->numbers[2 * i + 1];
    Size span = (taps - 1) * gap + 1, &size = shape[i + 2];
    if (failed(b.require(span <= size,
                         "a window of {} doesn't fit a size of {}",
                         {span, size})))
      return failure();
    size = (size - span) / stride + 1;
    source[i + 2] = source[i + 2] * stride;
    if (taps.is(1))
      continue;
    weight.push_back(
        b.builder.getAffineDimExpr(shape.size() + kept.size() - 1));
    source[i + 2] = source[i + 2] + weight.back() * gap;
    kept.push_back(taps);
  }
  Type type = widen(input.getElement());
  Type sumType = getSumType(type, product(ArrayRef(kept).drop_front()));
  Value sums =
      b.combine({input.value, b.reshape(weights, kept)}, {source, weight},
                b.fill(shape, b.zero(sumType)), [&](ValueRange x) {
                  Scalar term{&b, b.convert(x[0], type)},
                      by{&b, b.convert(x[1], type)};
                  return b.add(x[2], b.convertTerm((term * by).value, sumType));
                });
  return t.define(b.toArray(b.convert(sums, input.getElement()), shape));
}

/// The numbers are whether the dimensions are kept, and then the axes.
static Trace::Rule reduction(Reduction kind) {
  return [=](Trace &t) {
    const TracedValue &input = t.operands[0];
    ArrayRef<int64_t> axes = ArrayRef(t.step->numbers).drop_front();
    if (kind == Reduction::Min || kind == Reduction::Max)
      for (int64_t axis : axes)
        if (failed(t.b.require(0 < input.shape[axis],
                               "axis {} is empty, so there is no answer",
                               Size(axis))))
          return failure();
    return t.define(t.b.reduce(kind, input, markAxes(t, axes),
                               t.step->numbers[0], input.isUnsigned));
  };
}

static Trace::Rule onSizes(Size (*function)(Size, Size)) {
  return [=](Trace &t) {
    Shape sizes = t.getSizes(0);
    return t.defineSize(function(sizes[0], sizes[1]));
  };
}

static LogicalResult divideSizes(Trace &t) {
  Shape sizes = t.getSizes(0);
  if (failed(t.b.require(0 < sizes[1],
                         "a size's divisor must be positive, but is {}",
                         sizes[1])))
    return failure();
  return t.defineSize(floorDiv(sizes[0], max(sizes[1], 1)));
}

void vox::addArrayRules(Trace::Rules &rules) {
  // clang-format off
  rules.insert({
      {"size", [](Trace &t) { return t.defineSize(t.step->numbers[0]); }},
      {"dim", [](Trace &t) { return t.defineSize(t.operands[0].shape[t.step->numbers[0]]); }},
      {"size.add", onSizes([](Size x, Size y) { return x + y; })},
      {"size.subtract", onSizes([](Size x, Size y) { return x - y; })},
      {"size.multiply", onSizes([](Size x, Size y) { return x * y; })},
      {"size.floor_divide", divideSizes},

      {"reshape", [](Trace &t) { return t.define(t.b.resolveAndReshape(t.operands[0], t.getSizes(1))); }},
      {"broadcast_to", [](Trace &t) { return t.define(t.b.broadcastTo(t.operands[0], t.getSizes(1))); }},
      {"expand_dims", [](Trace &t) { return t.define(t.b.expandDims(t.operands[0], t.step->numbers[0])); }},
      {"transpose", [](Trace &t) { return t.define(t.b.transpose(t.operands[0], t.step->numbers)); }},
      {"flip", [](Trace &t) { return t.define(t.b.flip(t.operands[0], markAxes(t, t.step->numbers))); }},
      {"concatenate", [](Trace &t) { return t.define(t.b.concatenate(getArrays(t), t.step->numbers[0])); }},
      {"stack", [](Trace &t) { return t.define(t.b.stack(getArrays(t), t.step->numbers[0])); }},
      {"pad", [](Trace &t) { return t.define(t.b.padWithConstant(t.operands[0], t.getSizes(2), t.b.extract(t.operands[1].value, {}))); }},
      {"slice", takeRange},
      {"index", takeIndex},
      {"windows", takeWindows},
      {"filter", filterChannels},
      {"matmul", [](Trace &t) { return t.define(t.b.multiplyMatrices(t.operands[0], false, t.operands[1], false)); }},

      {"sum", reduction(Reduction::Sum)},
      {"mean", reduction(Reduction::Mean)},
      {"prod", reduction(Reduction::Product)},
      {"min", reduction(Reduction::Min)},
      {"max", reduction(Reduction::Max)},
  });
  // clang-format on
}
