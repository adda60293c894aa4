//===- Pools.cpp - The shape rules and folders of the pools ---------------===//

#include "Dialect/Vox/IR/Folding.h"
#include "Dialect/Vox/IR/ShapeRule.h"
#include "Utils/TensorBuilder.h"

using namespace mlir;
using namespace mlir::vox;

static LogicalResult applyPoolRule(ShapeRule &rule, Value input,
                                   const Window &window) {
  FailureOr<Shape> shape = rule.getShape(input, Window::kRank, "input");
  if (failed(shape))
    return failure();
  FailureOr<WindowAxes> axes = window.resolve(rule.builder, *shape);
  return failed(axes) ? failure() : rule.define(getOutputShape(*shape, *axes));
}

LogicalResult AvgPool3DOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  return applyPoolRule(rule, op.getInput(), Window::ofPool(op));
}

LogicalResult MaxPool3DOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  return applyPoolRule(rule, op.getInput(), Window::ofPool(op));
}

/// `reduce` gets the taps of a window, the axes and the window's position.
template <typename Op, typename Reduce>
static OpFoldResult foldPool(Op op, Attribute operand, Attribute padding,
                             Reduce reduce) {
  Window window = Window::ofPool(op);
  if (window.isIdentity())
    return foldToInput(op);
  auto input = dyn_cast_if_present<DenseElementsAttr>(operand);
  RankedTensorType type = getFoldableType(op);
  auto axes = input ? getFoldableAxes(window, input.getType()) : std::nullopt;
  if (!type || !axes)
    return {};
  return generateElements(type, [&](ArrayRef<int64_t> output) {
    return reduce(getTaps(input, *axes, output, padding), *axes, output);
  });
}

/// Adds up the taps of a window as the lowering does, so that both round alike:
/// along the first of `axes`, then along the next.
static APFloat averageFloats(ArrayRef<Attribute> taps,
                             ArrayRef<WindowAxis> axes, ArrayRef<Size> divisors,
                             Type element) {
  Type type = getSumType(element, 1);
  auto sums = llvm::map_to_vector(
      taps, [&](Attribute tap) { return roundTo(tap, type); });
  APFloat divisor = roundTo(1, type);
  for (auto [axis, factor] : llvm::zip_equal(axes, divisors)) {
    Type sumType = getSumType(type, axis.taps);
    size_t count = sums.size() / axis.taps.getStatic();
    for (size_t i : llvm::seq(count)) {
      APFloat sum = roundTo(sums[i], sumType);
      for (size_t tap = i + count; tap < sums.size(); tap += count)
        sum = sum + roundTo(sums[tap], sumType);
      sums[i] = roundTo(sum, type);
    }
    sums.truncate(count);
    divisor = divisor * roundTo(factor.getStatic(), type);
  }
  return roundTo(sums.front() / divisor, element);
}

static APSInt getInteger(Attribute element) {
  auto integer = cast<IntegerAttr>(element);
  return APSInt(integer.getValue(), integer.getType().isUnsignedInteger());
}

static int64_t averageIntegers(ArrayRef<Attribute> taps, int64_t divisor) {
  // A folded window has few taps, so a double holds the sum exactly, and the
  // quotient closely enough to tell a tie.
  int64_t sum = 0;
  for (Attribute tap : taps)
    sum += getInteger(tap).getExtValue();
  APFloat mean(static_cast<double>(sum) / static_cast<double>(divisor));
  mean.roundToIntegral(APFloat::rmNearestTiesToEven);
  return static_cast<int64_t>(mean.convertToDouble());
}

OpFoldResult AvgPool3DOp::fold(FoldAdaptor adaptor) {
  Type type = getType().getElementType();
  auto average = [&](ArrayRef<Attribute> taps, ArrayRef<WindowAxis> axes,
                     ArrayRef<int64_t> output) -> Attribute {
    auto divisors = llvm::map_to_vector(axes, [&](const WindowAxis &axis) {
      return axis.getDivisor(output[axis.dim], getCountIncludePad());
    });
    if (isa<FloatType>(type))
      return FloatAttr::get(type, averageFloats(taps, axes, divisors, type));
    return IntegerAttr::get(
        type, averageIntegers(taps, product(divisors).getStatic()));
  };
  return foldPool(*this, adaptor.getInput(), getZeroElement(type), average);
}

static Attribute getLarger(Attribute a, Attribute b) {
  if (auto x = dyn_cast<FloatAttr>(a))
    return FloatAttr::get(x.getType(),
                          maximum(x.getValue(), cast<FloatAttr>(b).getValue()));
  return getInteger(a) < getInteger(b) ? b : a;
}

OpFoldResult MaxPool3DOp::fold(FoldAdaptor adaptor) {
  Attribute lowest = getLowest(getType().getElementType());
  return foldPool(*this, adaptor.getInput(), lowest,
                  [&](ArrayRef<Attribute> taps, auto, auto) {
                    return llvm::accumulate(taps, lowest, getLarger);
                  });
}
