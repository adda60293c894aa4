//===- ProtectArguments.cpp - Arguments that are only read ----------------===//

#include "Codegen/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace mlir::vox {
#define GEN_PASS_DEF_PROTECTARGUMENTSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

namespace {
struct ProtectArguments final
    : vox::impl::ProtectArgumentsPassBase<ProtectArguments> {
  void runOnOperation() override {
    StringRef writable = bufferization::BufferizationDialect::kWritableAttrName;
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>())
      for (BlockArgument argument : function.getArguments())
        if (isa<TensorType>(argument.getType()) &&
            (function->hasAttr(kEntryAttr) ||
             !function.getArgAttr(argument.getArgNumber(), writable)))
          function.setArgAttr(argument.getArgNumber(), writable,
                              BoolAttr::get(&getContext(), false));
  }
};
} // namespace
