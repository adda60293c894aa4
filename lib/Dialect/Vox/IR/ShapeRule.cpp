//===- ShapeRule.cpp - One rule per op, and its uses ----------------------===//

#include "Dialect/Vox/IR/ShapeRule.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::vox;

static std::string describe(Operation *op) {
  return SizeBuilder::describe(op->getName().getStringRef());
}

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

LogicalResult ShapeRule::requireShape(StringRef name, ArrayRef<Size> expected,
                                      ArrayRef<Size> found) const {
  for (auto [i, size, other] : llvm::enumerate(expected, found))
    if (failed(builder.require(size == other,
                               "dimension " + Twine(i) + " of " + name +
                                   " must be {}, but is {}",
                               {size, other})))
      return failure();
  return success();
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
static LogicalResult reconcile(SizeBuilder &builder,
                               std::optional<Shape> &shape,
                               TensorType declared) {
  if (!declared.hasRank())
    return success();
  if (!shape)
    shape.emplace(declared.getRank(), builder.getUnknown());
  if (shape->size() != declared.getShape().size())
    return builder.fail("result must have rank " + Twine(shape->size()) +
                        ", but is declared with rank " +
                        Twine(declared.getRank()));
  for (auto [i, size, promised] :
       llvm::enumerate(*shape, declared.getShape())) {
    if (ShapedType::isDynamic(promised))
      continue;
    if (failed(builder.require(size == promised,
                               "result dimension " + Twine(i) +
                                   " is declared as {}, but is {}",
                               {promised, size})))
      return failure();
    size = promised;
  }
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

LogicalResult vox::verifyShapeRule(ShapeRuleOpInterface op) {
  SizeBuilder builder(op.getLoc(), describe(op));
  ShapeRule rule(builder);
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
  SizeBuilder sizes(builder, op.getLoc(), describe(op));
  ShapeRule rule(sizes);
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
                            ? OpFoldResult(sizes.getValue(size))
                            : builder.getIndexAttr(promised));
  }
  return success();
}

void vox::assertShapeRule(
    ShapeRuleOpInterface op, OpBuilder &builder,
    function_ref<std::string(Operation *, StringRef)> describe) {
  if (hasUnranked(op->getOperandTypes()) || needsStringLength(op))
    return;
  SizeBuilder sizes(builder, op.getLoc(), "",
                    [&](OpBuilder &builder, Location loc, Value condition,
                        StringRef message, ValueRange values) {
                      cf::AssertOp::create(
                          builder, loc, condition,
                          describe(op, getStaticMessage(message, values)));
                    });
  (void)ShapeRule(sizes).apply(op);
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
