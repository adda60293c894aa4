//===- PruneShapes.cpp - What a shape function need not compute -----------===//

#include "Codegen/Passes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::vox {
#define GEN_PASS_DEF_PRUNESHAPEFUNCTIONSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

namespace {
/// What an op, with the ops in it, takes from the rest of its function.
struct Sources {
  explicit Sources(Operation *op) {
    op->walk([&](Operation *user) {
      for (Value operand : user->getOperands()) {
        if (operand.getParentBlock() != op->getBlock())
          continue;
        if (Operation *source = operand.getDefiningOp())
          ops.push_back(source);
        else if (!isa<tensor::DimOp>(user) &&
                 !(isa<tensor::ExtractOp>(user) && user == op))
          arguments.push_back(operand);
      }
    });
  }

  SmallVector<Operation *> ops;
  /// Those of which it reads more than sizes or one element.
  SmallVector<Value> arguments;
};
} // namespace

/// Erases all that reads data which the results don't need. A check of the data
/// that they do need stays, since it may guard an access.
static void pruneChecks(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return;
  DenseSet<Value> atHand;
  for (BlockArgument argument : function.getArguments())
    if (function.getArgAttr(argument.getArgNumber(), kHostAttr))
      atHand.insert(argument);
  llvm::SetVector<Operation *> needed;
  needed.insert(function.front().getTerminator());
  for (size_t i = 0; i < needed.size(); ++i) {
    Sources sources(needed[i]);
    needed.insert_range(sources.ops);
    atHand.insert_range(sources.arguments);
  }

  llvm::SetVector<Operation *> costly;
  for (Operation &op : function.front()) {
    Sources sources(&op);
    if (llvm::any_of(
            sources.ops,
            [&](Operation *source) { return costly.contains(source); }) ||
        llvm::any_of(sources.arguments,
                     [&](Value data) { return !atHand.contains(data); }))
      costly.insert(&op);
  }
  for (Operation *op : llvm::reverse(costly))
    op->erase();
}

namespace {
struct PruneShapeFunctions final
    : vox::impl::PruneShapeFunctionsPassBase<PruneShapeFunctions> {
  void runOnOperation() override {
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>()) {
      if (isShapeFunction(function))
        pruneChecks(function);
    }
  }
};
} // namespace
