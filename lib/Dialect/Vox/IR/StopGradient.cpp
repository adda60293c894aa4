//===- StopGradient.cpp - The shape rule and folder of stop_gradient ------===//

#include "Dialect/Vox/IR/Folding.h"
#include "Dialect/Vox/IR/ShapeRule.h"

using namespace mlir;
using namespace mlir::vox;

LogicalResult StopGradientOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  return rule.defineLike(op.getInput());
}

OpFoldResult StopGradientOp::fold(FoldAdaptor adaptor) {
  // A constant has no gradient to stop. Any other input may yet be
  // differentiated, so the op has to stay until it is lowered.
  return adaptor.getInput() ? foldToInput(*this) : OpFoldResult();
}
