//===- LimitAliasing.cpp - Short chains of updates to one buffer ----------===//

#include "Codegen/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::vox {
#define GEN_PASS_DEF_LIMITALIASINGPASS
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

} // namespace
