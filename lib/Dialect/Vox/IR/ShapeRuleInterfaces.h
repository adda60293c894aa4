//===- ShapeRuleInterfaces.h - Upstream's interfaces, by the rule ---------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_SHAPERULEINTERFACES_H
#define VOX_LIB_DIALECT_VOX_IR_SHAPERULEINTERFACES_H

#include "Dialect/Vox/IR/ShapeRule.h"

namespace mlir::vox {

LogicalResult verifyShapeRule(ShapeRuleOpInterface op);
LogicalResult reifyShapeRule(ShapeRuleOpInterface op, OpBuilder &builder,
                             ReifiedRankedShapedTypeDims &shapes);
void assertShapeRule(
    ShapeRuleOpInterface op, OpBuilder &builder,
    function_ref<std::string(Operation *, StringRef)> describe);
Speculation::Speculatability getShapeRuleSpeculatability(Operation *op);

template <typename Op>
LogicalResult inferByShapeRule(std::optional<Location> loc,
                               typename Op::Adaptor op,
                               SmallVectorImpl<ShapedTypeComponents> &results) {
  // A builder infers before anything has been verified.
  Value first = op.getOperands().front();
  SizeBuilder sb(loc, getErrorSubject(Op::getOperationName()));
  ShapeRule rule(sb);
  if (failed(op.verify(loc.value_or(first.getLoc()))) ||
      failed(rule.checkLimits(op.getOperands())) ||
      failed(Op::applyShapeRule(op, rule)))
    return failure();
  Type element;
  if constexpr (Op::template hasTrait<InferTypeOpInterface::Trait>())
    element = getElementTypeOrSelf(first);
  for (const std::optional<Shape> &shape : rule.results)
    results.push_back(
        shape ? ShapedTypeComponents(getStaticShape(*shape), element)
              : ShapedTypeComponents(element));
  return success();
}

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_SHAPERULEINTERFACES_H
