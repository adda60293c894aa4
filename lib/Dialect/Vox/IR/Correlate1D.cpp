//===- Correlate1D.cpp - The shape rule and folder of correlate1d ---------===//

#include "Dialect/Vox/IR/Folding.h"
#include "Dialect/Vox/IR/ShapeRule.h"
#include "Utils/TensorBuilder.h"

using namespace mlir;
using namespace mlir::vox;

LogicalResult Correlate1DOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  SizeBuilder &sb = rule.builder;
  auto dim = static_cast<int64_t>(op.getAxis());
  auto stride = static_cast<int64_t>(op.getStride());
  FailureOr<Shape> weights = rule.getShape(op.getWeights(), 1, "weights");
  if (failed(weights) ||
      failed(sb.require(0 < weights->front(),
                        "needs one weight or more, but has {}",
                        weights->front())) ||
      failed(sb.require(0 < stride && stride <= kMaxClause,
                        "stride must lie between 1 and 2^31, but is {}",
                        {stride})))
    return failure();
  std::optional<Shape> shape = rule.getShape(op.getInput());
  if (!shape)
    return rule.defineUnranked();
  auto rank = static_cast<int64_t>(shape->size());
  if (dim < 0 || dim >= rank)
    return sb.fail("axis must be a dimension of an input of rank {}, but "
                   "is {}",
                   {rank, dim});
  auto axis = resolveWindow(sb, op, *shape, weights->front());
  return failed(axis) ? failure() : rule.define(getOutputShape(*shape, *axis));
}

OpFoldResult Correlate1DOp::fold(FoldAdaptor adaptor) {
  auto input = dyn_cast_if_present<DenseElementsAttr>(adaptor.getInput());
  auto weights = dyn_cast_if_present<DenseElementsAttr>(adaptor.getWeights());
  RankedTensorType type = getFoldableType(*this);
  if (!input || !weights || !type || weights.size() > kMaxFoldedElements)
    return {};
  WindowAxis axis =
      getWindowAxis(*this, getShape(input.getType()), weights.size());
  Type element = type.getElementType(), wide = getSumType(element, 1);
  Type sumType = getSumType(element, axis.taps);
  return generateElements(type, [&](ArrayRef<int64_t> output) {
    APFloat sum = -roundTo(0, sumType);
    for (auto [x, weight] : llvm::zip_equal(getTaps(input, axis, output, {}),
                                            weights.getValues<Attribute>()))
      sum = sum + roundTo(roundTo(x, wide) * roundTo(weight, wide), sumType);
    return FloatAttr::get(element, roundTo(sum, element));
  });
}
