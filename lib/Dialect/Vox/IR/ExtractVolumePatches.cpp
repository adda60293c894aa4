//===- ExtractVolumePatches.cpp - Shape rule and folder of patches --------===//

#include "Dialect/Vox/IR/ShapeRule.h"
#include "Dialect/Vox/IR/Window.h"

using namespace mlir;
using namespace mlir::vox;

RuleResult vox::applyShapeRule(ExtractVolumePatchesOp::Adaptor op,
                               SizeBuilder &builder,
                               const ShapeRuleInput &input) {
  Shape shape = input.shape.value_or(Shape(5, builder.getUnknown()));
  auto axes = Window(op).resolve(builder, shape);
  if (failed(axes))
    return failure();
  for (const WindowAxis &axis : *axes) {
    shape[axis.dim] = axis.outputSize;
    shape.push_back(axis.taps);
  }
  if (failed(builder.requireWithinLimit("the result", shape)))
    return failure();

  // The taps join the channels.
  Size taps = saturatingProduct(ArrayRef(shape).take_back(3));
  shape.pop_back_n(3);
  shape.back() = shape.back() * taps;
  return {std::move(shape)};
}

OpFoldResult ExtractVolumePatchesOp::fold(FoldAdaptor adaptor) {
  Window window(*this);
  if (window.isIdentity())
    return foldToInput(*this);

  auto input = dyn_cast_if_present<DenseElementsAttr>(adaptor.getInput());
  RankedTensorType type = getFoldableType(*this);
  if (!input || !type || type.getNumElements() == 0)
    return {};
  SizeBuilder builder(std::nullopt, "");
  auto axes = window.resolve(builder, builder.getShape(getInput()));
  if (failed(axes))
    return {};

  ArrayRef<int64_t> inputShape = input.getType().getShape();
  SmallVector<int64_t> patches(type.getShape());
  patches.back() = 1;
  SmallVector<std::optional<int64_t>> offsets;
  forEachPosition(patches, [&](ArrayRef<int64_t> patch) {
    forEachTap(*axes, inputShape, patch, [&](std::optional<int64_t> offset) {
      for (int64_t channel : llvm::seq(inputShape.back()))
        offsets.push_back(offset ? *offset + channel : offset);
    });
  });
  return gatherElements(type, input, offsets);
}
