//===- ShapeRule.h - One rule per op, and its uses ------------------------===//
//
// An op's shape rule checks its clauses and operands, and computes the shapes
// of its results. Its uses differ only in the SizeBuilder that they give it.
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
  /// A verifier must not depend on the ops that define the operands.
  bool seesConstants = true;
  /// What stands for the operands while the op is lowered.
  IRMapping lowered;
  /// Strings have no length until then.
  std::optional<Size> stringLength;
  SmallVector<std::optional<Shape>, 1> results;
};

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_SHAPERULE_H
