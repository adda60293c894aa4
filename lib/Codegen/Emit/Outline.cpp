//===- Outline.cpp - Code in a function of its own ------------------------===//

#include "Codegen/Emit/Outline.h"
#include "Dialect/Vox/IR/Marks.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::vox;

func::FuncOp vox::addOutlinedFunction(ImplicitLocOpBuilder &builder,
                                      SymbolTable &symbols, StringRef name,
                                      TypeRange parameters) {
  auto parent =
      builder.getInsertionBlock()->getParent()->getParentOfType<func::FuncOp>();
  builder.clearInsertionPoint();
  auto outlined = func::FuncOp::create(builder, name,
                                       builder.getFunctionType(parameters, {}));
  outlined.setPrivate();
  outlined->setAttr("passthrough", builder.getStrArrayAttr({"noinline"}));
  outlined->setAttr(kOutlinedAttr, builder.getUnitAttr());
  symbols.insert(outlined, Block::iterator(parent));
  builder.setInsertionPointToEnd(outlined.addEntryBlock());
  builder.setInsertionPoint(func::ReturnOp::create(builder));
  return outlined;
}

func::FuncOp vox::outlineFunction(ImplicitLocOpBuilder &builder,
                                  SymbolTable &symbols, TypeRange parameters,
                                  function_ref<void(ValueRange)> build,
                                  SmallVectorImpl<Value> &captures) {
  auto parent =
      builder.getInsertionBlock()->getParent()->getParentOfType<func::FuncOp>();
  OpBuilder::InsertionGuard restore(builder);
  // A symbol table would try every suffix in turn, which takes quadratic time
  // for many functions. The numbers have no gaps, so search by bisection.
  auto getName = [&](int64_t number) {
    return (parent.getName() + ".kernel" + Twine(number)).str();
  };
  auto numbers = llvm::seq<int64_t>(INT32_MAX);
  int64_t number = *llvm::partition_point(
      numbers, [&](int64_t taken) { return symbols.lookup(getName(taken)); });
  func::FuncOp outlined =
      addOutlinedFunction(builder, symbols, getName(number), parameters);
  Block *body = &outlined.front();
  build(body->getArguments());

  // makeRegionIsolatedFromAbove() looks only at enclosing regions, and replaces
  // the block's arguments, which an IndexContext may still refer to.
  llvm::MapVector<Value, SmallVector<OpOperand *>> outside;
  outlined.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (!outlined.getBody().isAncestor(use.get().getParentRegion()))
        outside[use.get()].push_back(&use);
  });
  builder.setInsertionPointToStart(body);
  for (auto &[value, uses] : outside) {
    bool isConstant = matchPattern(value, m_Constant());
    if (!isConstant)
      captures.push_back(value);
    Value inside =
        isConstant ? Value(builder.clone(*value.getDefiningOp())->getResult(0))
                   : body->addArgument(value.getType(), value.getLoc());
    for (OpOperand *use : uses)
      use->set(inside);
  }
  outlined.setFunctionType(
      builder.getFunctionType(body->getArgumentTypes(), {}));
  return outlined;
}
