//===- Gather.cpp - Building and inlining ops in gather form --------------===//

#include "Codegen/Form/Gather.h"
#include "Utils/TensorBuilder.h"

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

Value vox::markAsGather(Value generated) {
  auto op = generated.getDefiningOp<linalg::GenericOp>();
  assert(op && op.getInputs().empty() && "expected a function of the position");
  op->setAttr(kGatherAttr, UnitAttr::get(op.getContext()));
  return generated;
}

Value vox::returnCopy(OpOperand &result, Location loc) {
  Value tensor = result.get();
  OpBuilder builder(result.getOwner());
  TensorBuilder b(builder, loc);
  Value copy = b.generate(
      b.getShape(tensor), getElementTypeOrSelf(tensor),
      [&](ArrayRef<Size> position) { return b.extract(tensor, position); });
  result.set(b.cast(copy, tensor.getType()));
  return copy;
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
