//===- ShapeRule.h - One rule per op, and its uses ------------------------===//
//
// An op's shape rule checks its clauses and its input, and computes the shape
// of its result. The op's interfaces differ only in the SizeBuilder they give.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_SHAPERULE_H
#define VOX_LIB_DIALECT_VOX_IR_SHAPERULE_H

#include "Utils/Size.h"
#include "vox/Dialect/Vox/IR/Vox.h"

namespace mlir::vox {

/// What a rule is applied to.
struct ShapeRuleInput {
  /// Nothing for an unranked input.
  std::optional<Shape> shape;
  /// The declared result, or null if there is none yet.
  TensorType declared;
};

/// The result's shape, or nothing if it is unranked.
using RuleResult = FailureOr<std::optional<Shape>>;

RuleResult applyShapeRule(AvgPool3DOp::Adaptor op, SizeBuilder &builder,
                          const ShapeRuleInput &input);
RuleResult applyShapeRule(ExtractVolumePatchesOp::Adaptor op,
                          SizeBuilder &builder, const ShapeRuleInput &input);
RuleResult applyShapeRule(MatrixDiagPartOp::Adaptor op, SizeBuilder &builder,
                          const ShapeRuleInput &input);
RuleResult applyShapeRule(SubstrOp::Adaptor op, SizeBuilder &builder,
                          const ShapeRuleInput &input);
/// Strings have no length until they are lowered, which supplies it here.
RuleResult applyShapeRule(DecodeRawOp::Adaptor op, SizeBuilder &builder,
                          const ShapeRuleInput &input,
                          std::optional<Size> stringLength = std::nullopt);

/// The bytes that one element of `type` takes.
int64_t getElementBytes(Type type);

inline bool hasStrings(Type type) {
  return isa<StringType>(getElementTypeOrSelf(type));
}

/// Describes `operand` to a rule.
FailureOr<ShapeRuleInput> getRuleInput(SizeBuilder &builder, Value operand,
                                       TensorType declared);

/// Requires `shape` to agree with `declared`, and merges what the two know.
RuleResult reconcile(SizeBuilder &builder, RuleResult shape,
                     TensorType declared);

/// Applies the rule of a vox op to its operand and its declared result.
RuleResult resolveShape(Operation *op, SizeBuilder &builder);

LogicalResult verifyShapeRule(Operation *op);
LogicalResult reifyShapeRule(Operation *op, OpBuilder &builder,
                             ReifiedRankedShapedTypeDims &shapes);
void assertShapeRule(
    Operation *op, OpBuilder &builder,
    function_ref<std::string(Operation *, StringRef)> describe);
Speculation::Speculatability getShapeRuleSpeculatability(Operation *op);

template <typename Op>
LogicalResult inferByShapeRule(std::optional<Location> loc,
                               typename Op::Adaptor op,
                               SmallVectorImpl<ShapedTypeComponents> &results) {
  // A builder infers before anything has been verified.
  Value operand = op.getInput();
  if (failed(op.verify(loc.value_or(operand.getLoc()))))
    return failure();
  SizeBuilder builder(loc, SizeBuilder::describe(Op::getOperationName()));
  FailureOr<ShapeRuleInput> input = getRuleInput(builder, operand, nullptr);
  if (failed(input))
    return failure();
  RuleResult shape = applyShapeRule(op, builder, *input);
  if (failed(shape))
    return failure();
  Type element;
  if constexpr (Op::template hasTrait<InferTypeOpInterface::Trait>())
    element = getElementTypeOrSelf(operand);
  results.push_back(*shape
                        ? ShapedTypeComponents(getStaticShape(**shape), element)
                        : ShapedTypeComponents(element));
  return success();
}

/// Folders evaluate at most this many elements.
constexpr int64_t kMaxFoldedElements = 1024;

/// Returns the result type of `op` if it is static and small enough to fold.
RankedTensorType getFoldableType(Operation *op);

/// Returns the input of `op`, which must compute the identity, if it can stand
/// in for the result.
OpFoldResult foldToInput(Operation *op);

/// Returns the elements of `input` at `offsets`, and `fill` (by default zero)
/// where there is no offset.
DenseElementsAttr gatherElements(RankedTensorType type, DenseElementsAttr input,
                                 ArrayRef<std::optional<int64_t>> offsets,
                                 DenseElementsAttr fill = nullptr);

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_SHAPERULE_H
