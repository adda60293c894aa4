//===- Outline.cpp - Code in a function of its own ------------------------===//

#include "Codegen/Emit/Outline.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace mlir::vox {
#define GEN_PASS_DEF_OUTLINELOOPSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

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
  // A symbol table tries every suffix in turn, so halve the search.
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

/// Whether `op` is a loop that neither fails nor allocates.
static bool isPlainLoop(Operation *op) {
  return isa<scf::ForOp>(op) && op->getNumResults() == 0 &&
         !op->walk([](Operation *nested) {
              StringRef dialect = nested->getName().getDialectNamespace();
              bool isPlain = llvm::is_contained<ArrayRef<StringRef>>(
                  {"arith", "complex", "math", "memref", "scf", "vector"},
                  dialect);
              return isPlain && !isa<memref::AllocOp, memref::DeallocOp>(nested)
                         ? WalkResult::advance()
                         : WalkResult::interrupt();
            }).wasInterrupted();
}

namespace {
struct OutlineLoops final : vox::impl::OutlineLoopsPassBase<OutlineLoops> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (function->hasAttr(kOutlinedAttr))
        continue;
      SmallVector<Operation *> loops;
      function.walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (!isPlainLoop(op))
          return WalkResult::advance();
        loops.push_back(op);
        return WalkResult::skip();
      });
      if (loops.size() <= maxLoops)
        continue;
      for (Operation *loop : loops) {
        ImplicitLocOpBuilder builder(loop->getLoc(), loop->getNextNode());
        SmallVector<Value> captures;
        func::FuncOp outlined = outlineFunction(
            builder, symbols, {},
            [&](ValueRange) {
              loop->moveBefore(&*builder.getInsertionPoint());
            },
            captures);
        func::CallOp::create(builder, outlined, captures);
      }
    }
  }
};
} // namespace
