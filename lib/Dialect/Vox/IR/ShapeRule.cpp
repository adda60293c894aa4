//===- ShapeRule.cpp - One shape rule per op ------------------------------===//

#include "Dialect/Vox/IR/ShapeRule.h"

using namespace mlir;
using namespace mlir::vox;

std::optional<Shape> ShapeRule::getShape(Value operand) const {
  operand = lowered.lookupOrDefault(operand);
  if (!isa<RankedTensorType>(operand.getType()))
    return std::nullopt;
  return builder.getShape(operand);
}

FailureOr<Shape> ShapeRule::getShape(Value operand, size_t rank,
                                     StringRef name) const {
  Shape shape = getShape(operand).value_or(Shape(rank, builder.getUnknown()));
  if (shape.size() != rank)
    return builder.fail(name + " must have rank " + Twine(rank) +
                        ", but has rank " + Twine(shape.size()));
  return shape;
}

Size ShapeRule::getSize(OpFoldResult size) const {
  auto value = dyn_cast<Value>(size);
  if (value && !seesConstants)
    return builder.getUnknown();
  return builder.get(value ? lowered.lookupOrDefault(value) : size);
}

LogicalResult ShapeRule::checkLimits(ValueRange operands) {
  // A tensor that exists at run time is within the limit, but a type can lie.
  for (auto [i, operand] : llvm::enumerate(operands)) {
    auto type = dyn_cast<RankedTensorType>(operand.getType());
    if (!type)
      continue;
    Shape sizes(llvm::make_filter_range(type.getShape(), ShapedType::isStatic));
    if (failed(builder.requireWithinLimit(
            i == 0 ? "the input" : "operand " + Twine(i), sizes)))
      return failure();
  }
  return success();
}

/// Requires `shape` to agree with `declared`, and merges what the two know.
static LogicalResult reconcile(SizeBuilder &sb, std::optional<Shape> &shape,
                               TensorType declared) {
  if (!declared.hasRank())
    return success();
  if (!shape)
    shape.emplace(declared.getRank(), sb.getUnknown());
  if (shape->size() != declared.getShape().size())
    return sb.fail("result must have rank " + Twine(shape->size()) +
                   ", but is declared with rank " + Twine(declared.getRank()));
  if (failed(sb.requireDeclaredSizes(declared, *shape)))
    return failure();
  for (auto [size, promised] : llvm::zip_equal(*shape, declared.getShape()))
    if (ShapedType::isStatic(promised))
      size = promised;
  return success();
}

LogicalResult ShapeRule::apply(ShapeRuleOpInterface op) {
  declared = llvm::to_vector(op->getResultTypes());
  if (failed(checkLimits(op->getOperands())) ||
      failed(op.applyShapeRule(*this)))
    return failure();
  for (auto [shape, type] : llvm::zip_equal(results, declared))
    if (failed(reconcile(builder, shape, cast<TensorType>(type))))
      return failure();
  return success();
}
