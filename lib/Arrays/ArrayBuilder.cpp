//===- ArrayBuilder.cpp - Values as arrays --------------------------------===//

#include "Arrays/ArrayBuilder.h"
#include "Dialect/Runtime/Runtime.h"
#include "Dialect/Vox/IR/ShapeRule.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::vox;

ArrayBuilder::ArrayBuilder(OpBuilder &builder, DynamicSizes dynamicSizes)
    : TensorBuilder(builder, builder.getUnknownLoc(), "", rt::CheckOp::insert),
      dynamicSizes(dynamicSizes) {}

Array ArrayBuilder::toArray(Value value) {
  return {value,
          isa<RankedTensorType>(value.getType()) ? getShape(value) : Shape()};
}

Array ArrayBuilder::toArray(Value value, ArrayRef<Size> shape) {
  auto type = llvm::cast<RankedTensorType>(value.getType());
  Shape merged(shape);
  for (auto [size, known] : llvm::zip_equal(merged, type.getShape()))
    size = ShapedType::isStatic(known) ? known : size;
  return {cast(value, type.clone(getStaticShape(merged))), merged};
}

FailureOr<Array> ArrayBuilder::createVoxOp(StringRef name, ValueRange operands,
                                           ArrayRef<NamedAttribute> clauses,
                                           Type element) {
  auto unranked = UnrankedTensorType::get(element);
  Operation *op = builder.create(loc, builder.getStringAttr(name), operands,
                                 Type(unranked), clauses);
  if (failed(verify(op))) {
    op->erase();
    return failure();
  }
  SizeBuilder sb(loc, "");
  ShapeRule rule(sb);
  Value result = op->getResult(0);
  if (succeeded(rule.apply(llvm::cast<ShapeRuleOpInterface>(op))) &&
      rule.results.front())
    result.setType(unranked.clone(getStaticShape(*rule.results.front())));
  return toArray(result);
}
