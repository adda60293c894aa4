//===- Substr.cpp - vox.substr --------------------------------------------===//

#include "Dialect/Vox/IR/Folding.h"
#include "Dialect/Vox/IR/ShapeRule.h"

using namespace mlir;
using namespace mlir::vox;

LogicalResult SubstrOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  return rule.defineLike(op.getInput());
}

OpFoldResult SubstrOp::fold(FoldAdaptor) {
  return getPosAttr().getInt() == 0 && getLenAttr().getInt() < 0
             ? foldToInput(*this)
             : OpFoldResult();
}
