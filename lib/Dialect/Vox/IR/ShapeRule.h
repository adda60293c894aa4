//===- ShapeRule.h - One shape rule per op --------------------------------===//
//
// An op's shape rule checks its clauses and operands, and computes the shapes
// of its results. For an op that halves a vector, it would be:
//
//   FailureOr<Shape> shape = rule.getShape(op.getInput(), 1, "input");
//   if (failed(shape))
//     return failure();
//   Size n = shape->front();
//   if (failed(rule.builder.require(n % 2 == 0, "{} must be even", n)))
//     return failure();
//   return rule.define(n / 2);
//
// The verifier, type inference and the lowering all run that one function, and
// differ only in the SizeBuilder that they give it (see Utils/Size.h). So an
// odd `n` is an error when the op is verified if the type tells it, and the
// same error at run time if not.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_SHAPERULE_H
#define VOX_LIB_DIALECT_VOX_IR_SHAPERULE_H

#include "Dialect/Vox/IR/Elements.h"
#include "Utils/Size.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::vox {

/// What the rule of an op reads, and where it leaves its answers.
class ShapeRule {
public:
  explicit ShapeRule(SizeBuilder &builder) : builder(builder) {}

  /// Runs the rule of `op`, and requires its declared results to agree. Then
  /// `results` has what either of them knows.
  LogicalResult apply(ShapeRuleOpInterface op);
  /// Requires the types of `operands` to be within the limit of sizes.
  LogicalResult checkLimits(ValueRange operands);

  /// Nothing if `operand` is unranked.
  std::optional<Shape> getShape(Value operand) const;
  /// For an operand that must have `rank`, and that errors call `name`.
  FailureOr<Shape> getShape(Value operand, size_t rank, StringRef name) const;
  /// For an index operand, or the constant in its place.
  Size getSize(OpFoldResult size) const;

  /// Each gives the shape of the next result.
  LogicalResult define(ArrayRef<Size> shape) {
    results.emplace_back(shape);
    return success();
  }
  LogicalResult defineLike(Value operand) {
    results.push_back(getShape(operand));
    return success();
  }
  LogicalResult defineUnranked() {
    results.emplace_back();
    return success();
  }

  SizeBuilder &builder;
  /// The types of the results. There are none while those are inferred.
  SmallVector<Type, 1> declared;
  /// Whether getSize() looks for a constant behind a value. A verifier must
  /// not: folding an operand would then turn valid IR into invalid IR.
  bool seesConstants = true;
  /// While the op is lowered, what stands for each of its operands.
  IRMapping lowered;
  /// The bytes in each string of the input. No type tells that, so whoever
  /// knows it sets it.
  std::optional<Size> stringLength;
  /// Nothing for a result whose rank isn't known.
  SmallVector<std::optional<Shape>, 1> results;
};

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_SHAPERULE_H
