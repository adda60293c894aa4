//===- Gather.cpp - Building and grouping ops in gather form --------------===//

#include "Codegen/Form/Gather.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::vox;

bool vox::isShortLoop(scf::ForOp loop) {
  constexpr uint64_t kMaxTripCount = 16;
  std::optional<APInt> tripCount = loop.getStaticTripCount();
  return tripCount && tripCount->ule(kMaxTripCount);
}

size_t vox::countOps(Operation *op) {
  size_t count = 0;
  op->walk([&](Operation *) { ++count; });
  return count;
}

linalg::GenericOp
vox::createGather(OpBuilder &builder, Location loc, ValueRange outs,
                  function_ref<SmallVector<Value>(ValueRange)> compute) {
  auto type = cast<ShapedType>(outs.front().getType());
  int64_t rank = type.getRank();
  auto op = linalg::GenericOp::create(
      builder, loc, isa<TensorType>(type) ? TypeRange(outs) : TypeRange(),
      /*inputs=*/ValueRange(), outs,
      SmallVector<AffineMap>(outs.size(), builder.getMultiDimIdentityMap(rank)),
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &, Location, ValueRange) {
        SmallVector<Value> position;
        for (int64_t dim : llvm::seq(rank))
          position.push_back(linalg::IndexOp::create(builder, loc, dim));
        linalg::YieldOp::create(builder, loc, compute(position));
      });
  op->setAttr(kGatherAttr, builder.getUnitAttr());
  return op;
}

linalg::GenericOp vox::convertToGather(memref::CopyOp copy) {
  ImplicitLocOpBuilder builder(copy.getLoc(), copy);
  linalg::GenericOp op = createGather(
      builder, copy.getLoc(), copy.getTarget(),
      [&](ValueRange position) -> SmallVector<Value> {
        return {memref::LoadOp::create(builder, copy.getSource(), position)};
      });
  op->setAttr(kUpdateAttr, builder.getUnitAttr());
  copy.erase();
  return op;
}

SmallVector<Value> vox::inlineGather(OpBuilder &builder, linalg::GenericOp op,
                                     ValueRange position, IRMapping &mapping) {
  for (Operation &nested : op.getBody()->without_terminator())
    builder.clone(nested, mapping);
  op.walk([&](linalg::IndexOp index) {
    Value copy = mapping.lookup(index.getResult());
    copy.replaceAllUsesWith(position[index.getDim()]);
    copy.getDefiningOp()->erase();
    mapping.map(index.getResult(), position[index.getDim()]);
  });
  return llvm::map_to_vector(
      op.getBody()->back().getOperands(),
      [&](Value element) { return mapping.lookupOrDefault(element); });
}

void vox::giveOwnBuffers(linalg::GenericOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  for (OpOperand &init : op.getOutputsMutable()) {
    Value tensor = init.get();
    if (tensor.getDefiningOp<bufferization::AllocTensorOp>())
      continue;
    auto empty = tensor.getDefiningOp<tensor::EmptyOp>();
    init.set(bufferization::AllocTensorOp::create(
        builder, cast<RankedTensorType>(tensor.getType()),
        empty ? SmallVector<Value>(empty.getDynamicSizes())
              : tensor::createDynamicDimValues(builder, op.getLoc(), tensor)));
  }
}

int64_t vox::numberGathers(func::FuncOp function) {
  int64_t count = 0;
  function.walk([&](linalg::GenericOp op) {
    if (isGather(op))
      op->setAttr(kGatherAttr, Builder(op).getIndexAttr(count++));
  });
  return count;
}

void vox::eliminateRepeats(linalg::GenericOp op) {
  IRRewriter rewriter(op.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, op);
}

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
