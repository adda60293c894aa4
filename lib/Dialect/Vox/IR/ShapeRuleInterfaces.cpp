//===- ShapeRuleInterfaces.cpp - Upstream's interfaces, by the rule -------===//

#include "Dialect/Vox/IR/ShapeRuleInterfaces.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::vox;

LogicalResult vox::verifyShapeRule(ShapeRuleOpInterface op) {
  SizeBuilder sb(op.getLoc(), getErrorSubject(op));
  ShapeRule rule(sb);
  rule.seesConstants = false;
  return rule.apply(op);
}

static bool hasUnranked(TypeRange types) {
  return llvm::any_of(types, llvm::IsaPred<UnrankedTensorType>);
}

/// Whether the rule of `op` needs a size that no SSA value can tell.
static bool needsStringLength(Operation *op) {
  auto decode = dyn_cast<DecodeRawOp>(op);
  return decode && hasStrings(decode.getInput().getType()) &&
         !decode.getFixedLength();
}

LogicalResult vox::reifyShapeRule(ShapeRuleOpInterface op, OpBuilder &builder,
                                  ReifiedRankedShapedTypeDims &shapes) {
  if (hasUnranked(op->getOperandTypes()) || hasUnranked(op->getResultTypes()))
    return failure();
  SizeBuilder sb(builder, op.getLoc(), getErrorSubject(op));
  ShapeRule rule(sb);
  if (needsStringLength(op)) {
    // Only the declaration can tell it.
    auto type = cast<ShapedType>(op->getResult(0).getType());
    if (ShapedType::isDynamic(type.getShape().back()))
      return failure();
    rule.stringLength =
        type.getShape().back() * Size(getElementBytes(type.getElementType()));
  }
  if (failed(rule.apply(op)))
    return failure();

  // The interface wants a Value wherever the type is dynamic.
  for (auto [shape, type] : llvm::zip_equal(rule.results, rule.declared)) {
    SmallVector<OpFoldResult> &reified = shapes.emplace_back();
    for (auto [size, promised] :
         llvm::zip_equal(*shape, cast<ShapedType>(type).getShape()))
      reified.push_back(ShapedType::isDynamic(promised)
                            ? OpFoldResult(sb.getValue(size))
                            : builder.getIndexAttr(promised));
  }
  return success();
}

void vox::assertShapeRule(
    ShapeRuleOpInterface op, OpBuilder &builder,
    function_ref<std::string(Operation *, StringRef)> describe) {
  if (hasUnranked(op->getOperandTypes()) || needsStringLength(op))
    return;
  SizeBuilder sb(builder, op.getLoc(), "",
                 [&](OpBuilder &builder, Location loc, Value condition,
                     StringRef message, ValueRange values) {
                   cf::AssertOp::create(
                       builder, loc, condition,
                       describe(op, getStaticMessage(message, values)));
                 });
  (void)ShapeRule(sb).apply(op);
}

Speculation::Speculatability vox::getShapeRuleSpeculatability(Operation *op) {
  auto isVerified = [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    return tensor && tensor.hasStaticShape() && !hasStrings(tensor);
  };
  return llvm::all_of(op->getOperandTypes(), isVerified)
             ? Speculation::Speculatable
             : Speculation::NotSpeculatable;
}
