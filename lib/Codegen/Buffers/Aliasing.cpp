//===- Aliasing.cpp - Buffers that several tensors share ------------------===//

#include "Codegen/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::vox {
#define GEN_PASS_DEF_LIMITALIASINGPASS
#define GEN_PASS_DEF_SEPARATECOPIESPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// The most updates of one buffer that bufferization weighs against each other.
static constexpr unsigned kMaxUpdates = 8;

/// Hands the buffer of `tensor` over to a new tensor. It is copied only if it
/// may not be written.
static void handOver(OpResult tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  ImplicitLocOpBuilder builder(tensor.getLoc(), tensor.getContext());
  builder.setInsertionPointAfterValue(tensor);
  auto buffer = bufferization::ToBufferOp::create(
      builder, MemRefType::get(type.getShape(), type.getElementType()), tensor);
  tensor.replaceAllUsesExcept(bufferization::ToTensorOp::create(
                                  builder, type, buffer, /*restrict=*/true,
                                  /*writable=*/true),
                              buffer);
}

namespace {
struct LimitAliasing final : vox::impl::LimitAliasingPassBase<LimitAliasing> {
  void runOnOperation() override {
    DenseMap<Value, unsigned> updates;
    getOperation().walk([&](DestinationStyleOpInterface op) {
      for (OpResult result : op->getResults()) {
        OpOperand *init = op.getTiedOpOperand(result);
        auto empty = init->get().getDefiningOp<tensor::EmptyOp>();
        if (empty && !empty->hasOneUse())
          init->set(OpBuilder(op).clone(*empty)->getResult(0));
        updates[result] = updates.lookup(init->get()) + 1;
        if (updates[result] == kMaxUpdates)
          handOver(result);
      }
    });
  }
};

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
