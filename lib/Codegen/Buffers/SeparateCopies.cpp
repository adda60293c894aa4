//===- SeparateCopies.cpp - Copies whose ends may overlap -----------------===//

#include "Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

namespace mlir::vox {
#define GEN_PASS_DEF_SEPARATECOPIESPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

namespace {
struct SeparateCopies final
    : vox::impl::SeparateCopiesPassBase<SeparateCopies> {
  void runOnOperation() override {
    BufferOriginAnalysis origins(getOperation());
    getOperation().walk([&](memref::CopyOp op) {
      Value source = op.getSource(), target = op.getTarget();
      if (!isa<MemRefType>(source.getType()) ||
          memref::skipViewLikeOps(cast<MemrefValue>(source))
              .getDefiningOp<memref::GetGlobalOp>() ||
          origins.isSameAllocation(source, target) == false)
        return;
      ImplicitLocOpBuilder builder(op.getLoc(), op);
      Value between = memref::AllocOp::create(
          builder, memref::getMixedSizes(builder, op.getLoc(), source),
          getElementTypeOrSelf(source));
      memref::CopyOp::create(builder, source, between);
      op.getSourceMutable().set(between);
    });
  }
};
} // namespace
