//===- ShapeRule.cpp - One rule per op, and its uses ----------------------===//

#include "Dialect/Vox/IR/ShapeRule.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::vox;

static std::string describe(Operation *op) {
  return SizeBuilder::describe(op->getName().getStringRef());
}

static TensorType getDeclaredType(Operation *op) {
  return cast<TensorType>(op->getResult(0).getType());
}

int64_t vox::getElementBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getElementBytes(complex.getElementType());
  return llvm::divideCeilSigned(type.getIntOrFloatBitWidth(), 8);
}

FailureOr<ShapeRuleInput> vox::getRuleInput(SizeBuilder &builder, Value operand,
                                            TensorType declared) {
  auto type = dyn_cast<RankedTensorType>(operand.getType());
  if (!type)
    return ShapeRuleInput{std::nullopt, declared};
  // A tensor that exists at run time is within the limit, but a type can lie.
  Shape staticSizes;
  for (int64_t size : type.getShape())
    if (ShapedType::isStatic(size))
      staticSizes.push_back(size);
  if (failed(builder.requireWithinLimit("the input", staticSizes)))
    return failure();
  return ShapeRuleInput{builder.getShape(operand), declared};
}

RuleResult vox::reconcile(SizeBuilder &builder, RuleResult shape,
                          TensorType declared) {
  if (failed(shape) || !declared.hasRank())
    return shape;
  if (!*shape)
    shape->emplace(declared.getRank(), builder.getUnknown());
  Shape &sizes = **shape;
  if (sizes.size() != declared.getShape().size())
    return builder.fail("result must have rank " + Twine(sizes.size()) +
                        ", but is declared with rank " +
                        Twine(declared.getRank()));
  for (auto [i, size, promised] : llvm::enumerate(sizes, declared.getShape())) {
    if (ShapedType::isDynamic(promised))
      continue;
    if (failed(builder.require(size == promised,
                               "result dimension " + Twine(i) +
                                   " is declared as {}, but is {}",
                               {promised, size})))
      return failure();
    size = promised;
  }
  return shape;
}

RuleResult vox::resolveShape(Operation *op, SizeBuilder &builder) {
  TensorType declared = getDeclaredType(op);
  FailureOr<ShapeRuleInput> input =
      getRuleInput(builder, op->getOperand(0), declared);
  if (failed(input))
    return failure();
  RuleResult shape = TypeSwitch<Operation *, RuleResult>(op)
                         .Case<
#define GET_OP_LIST
#include "vox/Dialect/Vox/IR/VoxOps.cpp.inc"
                             >([&](auto voxOp) {
                           return applyShapeRule(voxOp, builder, *input);
                         });
  return reconcile(builder, std::move(shape), declared);
}

LogicalResult vox::verifyShapeRule(Operation *op) {
  SizeBuilder builder(op->getLoc(), describe(op));
  return resolveShape(op, builder);
}

/// Whether all sizes that the rule of `op` needs can be had as SSA values.
static bool canBuildRule(Operation *op) {
  auto decode = dyn_cast<DecodeRawOp>(op);
  if (decode && hasStrings(decode.getInput().getType()) &&
      !decode.getFixedLength())
    return false;
  return isa<RankedTensorType>(op->getOperand(0).getType());
}

LogicalResult vox::reifyShapeRule(Operation *op, OpBuilder &builder,
                                  ReifiedRankedShapedTypeDims &shapes) {
  Value input = op->getOperand(0);
  TensorType declared = getDeclaredType(op);
  if (!isa<RankedTensorType>(input.getType()) || !declared.hasRank())
    return failure();
  SizeBuilder sizes(builder, op->getLoc(), describe(op));
  Shape shape;
  if (canBuildRule(op)) {
    RuleResult resolved = resolveShape(op, sizes);
    if (failed(resolved))
      return failure();
    shape = **resolved;
  } else {
    // Only the declaration can tell the length of strings.
    if (ShapedType::isDynamic(declared.getShape().back()))
      return failure();
    shape = sizes.getShape(input);
    shape.push_back(declared.getShape().back());
  }

  // The interface wants a Value wherever the type is dynamic.
  SmallVector<OpFoldResult> &reified = shapes.emplace_back();
  for (auto [size, promised] : llvm::zip_equal(shape, declared.getShape()))
    reified.push_back(ShapedType::isDynamic(promised)
                          ? OpFoldResult(sizes.getValue(size))
                          : builder.getIndexAttr(promised));
  return success();
}

void vox::assertShapeRule(
    Operation *op, OpBuilder &builder,
    function_ref<std::string(Operation *, StringRef)> describe) {
  if (!canBuildRule(op))
    return;
  SizeBuilder sizes(builder, op->getLoc(), "",
                    [&](OpBuilder &builder, Location loc, Value condition,
                        StringRef message, ValueRange values) {
                      cf::AssertOp::create(
                          builder, loc, condition,
                          describe(op, getStaticMessage(message, values)));
                    });
  (void)resolveShape(op, sizes);
}

Speculation::Speculatability vox::getShapeRuleSpeculatability(Operation *op) {
  auto input = cast<TensorType>(op->getOperand(0).getType());
  return input.hasStaticShape() && !hasStrings(input)
             ? Speculation::Speculatable
             : Speculation::NotSpeculatable;
}

RankedTensorType vox::getFoldableType(Operation *op) {
  auto type = dyn_cast<RankedTensorType>(getDeclaredType(op));
  if (!type || !type.hasStaticShape() ||
      type.getNumElements() > kMaxFoldedElements)
    return nullptr;
  return type;
}

OpFoldResult vox::foldToInput(Operation *op) {
  auto type = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  return type == getDeclaredType(op) ? op->getOperand(0) : OpFoldResult();
}

DenseElementsAttr vox::gatherElements(RankedTensorType type,
                                      DenseElementsAttr input,
                                      ArrayRef<std::optional<int64_t>> offsets,
                                      DenseElementsAttr fill) {
  Builder builder(type.getContext());
  Attribute padding;
  if (fill) {
    padding = fill.getSplatValue<Attribute>();
  } else if (auto complex = dyn_cast<ComplexType>(type.getElementType())) {
    Attribute zero = builder.getZeroAttr(complex.getElementType());
    padding = builder.getArrayAttr({zero, zero});
  } else {
    padding = builder.getZeroAttr(type.getElementType());
  }
  auto elements = input.getValues<Attribute>();
  return DenseElementsAttr::get(
      type, llvm::map_to_vector(offsets, [&](std::optional<int64_t> offset) {
        return offset ? elements[*offset] : padding;
      }));
}
