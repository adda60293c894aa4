//===- DropRepeatedChecks.cpp - One check for each condition --------------===//

#include "Conversion/Passes.h"
#include "Dialect/Runtime/Runtime.h"

#include "llvm/ADT/DenseSet.h"

namespace mlir::vox {
#define GEN_PASS_DEF_DROPREPEATEDCHECKSPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

namespace {
struct DropRepeatedChecks final
    : vox::impl::DropRepeatedChecksPassBase<DropRepeatedChecks> {
  void runOnOperation() override {
    getOperation().walk([](Block *block) {
      DenseSet<Value> checked;
      for (auto op : llvm::make_early_inc_range(block->getOps<rt::CheckOp>()))
        if (!checked.insert(op.getCondition()).second)
          op.erase();
    });
  }
};
} // namespace
