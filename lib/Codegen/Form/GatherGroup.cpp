//===- GatherGroup.cpp - Ops in gather form that run together -------------===//

#include "Codegen/Form/GatherGroup.h"
#include "Codegen/Analysis/Nest.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::vox;

static bool isView(Operation *op) {
  return isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
             tensor::ExtractSliceOp>(op);
}

static void sinkIntoGroups(Block &block, SmallVectorImpl<GatherGroup> &groups) {
  // A view of a result waits too, and goes after the group.
  llvm::SetVector<Operation *> gathers, views;
  auto uses = [](Operation *op, const llvm::SetVector<Operation *> &sources) {
    auto isSource = [&](Value v) {
      return sources.contains(v.getDefiningOp());
    };
    return !sources.empty() &&
           op->walk([&](Operation *nested) {
               return llvm::any_of(nested->getOperands(), isSource)
                          ? WalkResult::interrupt()
                          : WalkResult::advance();
             }).wasInterrupted();
  };
  for (Operation &op : llvm::make_early_inc_range(block)) {
    bool isWaiting = uses(&op, views) || (!isGather(&op) && uses(&op, gathers));
    if (isWaiting && isView(&op)) {
      views.insert(&op);
      continue;
    }
    if (!gathers.empty() && (isWaiting || &op == &block.back())) {
      GatherGroup &group = groups.emplace_back();
      for (Operation *gather : gathers.takeVector())
        group.push_back(cast<linalg::GenericOp>(gather));
      for (Operation *gather : group)
        gather->moveBefore(&op);
      for (Operation *view : views.takeVector())
        view->moveBefore(&op);
    }
    if (isGather(&op))
      gathers.insert(&op);
  }
}

SmallVector<GatherGroup> vox::sinkIntoGroups(func::FuncOp function) {
  llvm::SetVector<Block *> blocks;
  function.walk([&](linalg::GenericOp op) {
    if (isGather(op))
      blocks.insert(op->getBlock());
  });
  SmallVector<GatherGroup> groups;
  for (Block *block : blocks)
    ::sinkIntoGroups(*block, groups);
  return groups;
}

linalg::GenericOp vox::getReader(OpOperand &use) {
  auto reader = use.getOwner()->getParentOfType<linalg::GenericOp>();
  return isa<tensor::ExtractOp>(use.getOwner()) && isGather(reader) &&
                 reader->getBlock() == use.get().getParentBlock()
             ? reader
             : nullptr;
}

bool vox::feedsPartials(linalg::GenericOp op) {
  return llvm::any_of(op->getUses(), [](OpOperand &use) {
    linalg::GenericOp reader = getReader(use);
    return reader && reader->hasAttr(kPartialAttr);
  });
}

bool vox::isStored(linalg::GenericOp op) {
  return !llvm::all_of(op->getUses(), getReader);
}
