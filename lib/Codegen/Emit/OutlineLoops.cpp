//===- OutlineLoops.cpp - Functions with few loops each -------------------===//

#include "Codegen/Emit/Outline.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::vox {
#define GEN_PASS_DEF_OUTLINELOOPSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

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
