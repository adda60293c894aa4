//===- AvgPool3D.cpp - The shape rule and folder of avg_pool3d ------------===//

#include "Dialect/Vox/IR/ShapeRule.h"
#include "Dialect/Vox/IR/Window.h"
#include "Utils/TensorBuilder.h"

using namespace mlir;
using namespace mlir::vox;

RuleResult vox::applyShapeRule(AvgPool3DOp::Adaptor op, SizeBuilder &builder,
                               const ShapeRuleInput &input) {
  Shape shape = input.shape.value_or(Shape(5, builder.getUnknown()));
  auto axes = Window(op).resolve(builder, shape);
  if (failed(axes))
    return failure();
  for (const WindowAxis &axis : *axes)
    shape[axis.dim] = axis.outputSize;
  return {std::move(shape)};
}

static APFloat roundTo(APFloat x, Type type) {
  bool losesInfo = false;
  x.convert(cast<FloatType>(type).getFloatSemantics(),
            APFloat::rmNearestTiesToEven, &losesInfo);
  return x;
}

/// Adds up the taps of a window as the lowering does, so that both round alike:
/// along the first of `axes`, then along the next.
static APFloat sumWindow(ArrayRef<APFloat> taps, ArrayRef<WindowAxis> axes,
                         Type type) {
  SmallVector<APFloat> sums(taps);
  for (const WindowAxis &axis : axes) {
    Type sumType = getSumType(type, axis.taps);
    size_t count = sums.size() / axis.taps;
    for (size_t i : llvm::seq(count)) {
      APFloat sum = roundTo(sums[i], sumType);
      for (int64_t tap : llvm::seq<int64_t>(1, axis.taps))
        sum = sum + roundTo(sums[tap * count + i], sumType);
      sums[i] = roundTo(sum, type);
    }
    sums.truncate(count);
  }
  return sums.front();
}

OpFoldResult AvgPool3DOp::fold(FoldAdaptor adaptor) {
  Window window(*this);
  if (window.isIdentity())
    return foldToInput(*this);

  auto input = dyn_cast_if_present<DenseFPElementsAttr>(adaptor.getInput());
  RankedTensorType type = getFoldableType(*this);
  Shape taps(getKsize().begin(), getKsize().end());
  if (!input || !type || (kMaxFoldedElements < saturatingProduct(taps)).is(1))
    return {};
  SizeBuilder builder(std::nullopt, "");
  auto axes = window.resolve(builder, builder.getShape(getInput()));
  if (failed(axes))
    return {};

  auto elements = input.getValues<APFloat>();
  Type sumType = getSumType(type.getElementType(), 1);
  auto fromInteger = [&](Size size) {
    return roundTo(APFloat(static_cast<double>(size.getStatic())), sumType);
  };
  SmallVector<APFloat> means;
  forEachPosition(type.getShape(), [&](ArrayRef<int64_t> output) {
    SmallVector<APFloat> values;
    forEachTap(*axes, input.getType().getShape(), output,
               [&](std::optional<int64_t> offset) {
                 values.push_back(offset ? elements[*offset] : fromInteger(0));
               });
    APFloat divisor = fromInteger(1);
    for (const WindowAxis &axis : *axes)
      divisor = divisor * fromInteger(axis.getDivisor(output[axis.dim],
                                                      getCountIncludePad()));
    means.push_back(roundTo(sumWindow(values, *axes, sumType) / divisor,
                            type.getElementType()));
  });
  return DenseElementsAttr::get(type, means);
}
