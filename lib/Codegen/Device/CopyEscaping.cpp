//===- CopyEscaping.cpp - Host buffers that control flow passes on --------===//

#include "Codegen/Device/Placement.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::vox {
#define GEN_PASS_DEF_COPYESCAPINGPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

namespace {
struct CopyEscaping final : vox::impl::CopyEscapingPassBase<CopyEscaping> {
  void runOnOperation() override {
    SmallVector<Value> roots(getOperation().getArguments());
    getOperation().walk([&](memref::GetGlobalOp op) { roots.push_back(op); });
    for (Value root : roots) {
      if (!isa<MemRefType>(root.getType()) || !startsOnHost(root) ||
          !escapes(root))
        continue;
      ImplicitLocOpBuilder builder(root.getLoc(), &getContext());
      builder.setInsertionPointAfterValue(root);
      SmallVector<OpOperand *> uses(llvm::make_pointer_range(root.getUses()));
      Value copy = memref::AllocOp::create(
          builder, memref::getMixedSizes(builder, builder.getLoc(), root),
          getElementTypeOrSelf(root));
      memref::CopyOp::create(builder, root, copy);
      for (OpOperand *use : uses)
        use->set(copy);
    }
  }
};
} // namespace
