//===- Substr.cpp - vox.substr --------------------------------------------===//

#include "Dialect/Vox/IR/ShapeRule.h"

using namespace mlir;
using namespace mlir::vox;

RuleResult vox::applyShapeRule(SubstrOp::Adaptor, SizeBuilder &,
                               const ShapeRuleInput &input) {
  return input.shape;
}

OpFoldResult SubstrOp::fold(FoldAdaptor) {
  return getPosAttr().getInt() == 0 && getLenAttr().getInt() < 0
             ? foldToInput(*this)
             : OpFoldResult();
}
