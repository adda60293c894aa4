//===- AvgPool3D.cpp - The shape rule and folder of avg_pool3d ------------===//

#include "Dialect/Vox/IR/ShapeRule.h"
#include "Dialect/Vox/IR/Window.h"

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
  SmallVector<Attribute> means;
  forEachPosition(type.getShape(), [&](ArrayRef<int64_t> output) {
    double sum = 0;
    forEachTap(*axes, input.getType().getShape(), output,
               [&](std::optional<int64_t> offset) {
                 sum += offset ? elements[*offset].convertToDouble() : 0;
               });
    Size divisor = 1;
    for (const WindowAxis &axis : *axes)
      divisor =
          divisor * axis.getDivisor(output[axis.dim], getCountIncludePad());
    means.push_back(FloatAttr::get(
        type.getElementType(), sum / static_cast<double>(divisor.getStatic())));
  });
  return DenseElementsAttr::get(type, means);
}
