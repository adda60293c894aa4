//===- ChecksToAsserts.cpp - vox_rt.check to cf.assert --------------------===//

#include "Conversion/Passes.h"
#include "Dialect/Runtime/Runtime.h"
#include "Utils/Messages.h"
#include "Utils/Size.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

namespace mlir::vox {
#define GEN_PASS_DEF_CHECKSTOASSERTSPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

namespace {
struct ChecksToAsserts final
    : vox::impl::ChecksToAssertsPassBase<ChecksToAsserts> {
  void runOnOperation() override {
    getOperation().walk([](rt::CheckOp check) {
      OpBuilder builder(check);
      cf::AssertOp::create(
          builder, check.getLoc(), check.getCondition(),
          getErrorPrefix(check.getLoc()) +
              getStaticMessage(check.getMessage(), check.getValues()));
      check.erase();
    });
  }
};
} // namespace
