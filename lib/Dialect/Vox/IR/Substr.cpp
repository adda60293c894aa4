//===- Substr.cpp - The shape rules and folder of substrings --------------===//

#include "Dialect/Vox/IR/Folding.h"
#include "Dialect/Vox/IR/ShapeRule.h"

using namespace mlir;
using namespace mlir::vox;

LogicalResult SubstrOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  return rule.defineLike(op.getInput());
}

OpFoldResult SubstrOp::fold(FoldAdaptor) {
  return getPosAttr().getInt() == 0 && getLenAttr().getInt() < 0
             ? foldToInput(*this)
             : OpFoldResult();
}

LogicalResult DynamicSubstrOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  std::optional<Shape> shape = rule.getShape(op.getPos());
  if (!shape)
    return rule.defineUnranked();
  FailureOr<Shape> lengths = rule.getShape(op.getLen(), shape->size(), "len");
  FailureOr<Shape> input = rule.getShape(op.getInput(), shape->size(), "input");
  if (failed(lengths) || failed(input))
    return failure();
  for (auto [size, repeated] : llvm::zip_equal(*input, *shape))
    size = size.is(1) ? repeated : size;
  if (failed(rule.builder.requireSameSizes("len", *shape, *lengths)) ||
      failed(rule.builder.requireSameSizes("input", *shape, *input)))
    return failure();
  return rule.define(*shape);
}

OpFoldResult DynamicSubstrOp::fold(FoldAdaptor) { return {}; }
