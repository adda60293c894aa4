//===- ShapeRuleInterfaces.h - Upstream's interfaces, by the rule ---------===//
//
// Vox_Op in VoxOps.td forwards each method of upstream's interfaces to one of
// these functions, so an op has only its shape rule to write.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_SHAPERULEINTERFACES_H
#define VOX_LIB_DIALECT_VOX_IR_SHAPERULEINTERFACES_H

#include "Dialect/Vox/IR/ShapeRule.h"

namespace mlir::vox {

/// The verifier. It checks what the types tell, and builds nothing.
LogicalResult verifyShapeRule(ShapeRuleOpInterface op);
/// ReifyRankedShapedTypeOpInterface: builds the results' sizes from the
/// operands', without checks.
LogicalResult reifyShapeRule(ShapeRuleOpInterface op, OpBuilder &builder,
                             ReifiedRankedShapedTypeDims &shapes);
/// RuntimeVerifiableOpInterface: builds a cf.assert for each requirement that
/// the verifier couldn't decide.
void assertShapeRule(
    ShapeRuleOpInterface op, OpBuilder &builder,
    function_ref<std::string(Operation *, StringRef)> describe);
/// An op may be hoisted only if it can't fail, which is if the verifier has
/// seen all of its sizes.
Speculation::Speculatability getShapeRuleSpeculatability(Operation *op);

/// InferShapedTypeOpInterface. There is no op yet, only its operands and
/// clauses.
template <typename Op>
LogicalResult inferByShapeRule(std::optional<Location> loc,
                               typename Op::Adaptor op,
                               SmallVectorImpl<ShapedTypeComponents> &results) {
  Value first = op.getOperands().front();
  SizeBuilder sb(loc, getErrorSubject(Op::getOperationName()));
  ShapeRule rule(sb);
  // A builder infers before anything has been verified, so a clause may be
  // missing.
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
