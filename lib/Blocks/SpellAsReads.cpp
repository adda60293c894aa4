//===- SpellAsReads.cpp - Updates as functions of the position ------------===//

#include "Blocks/Passes.h"
#include "Codegen/ABI/Entries.h"
#include "Codegen/Form/Gather.h"
#include "Utils/TensorBuilder.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {
#define GEN_PASS_DEF_SPELLASREADSPASS
#include "Blocks/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static Value respell(TensorBuilder &b, tensor::InsertSliceOp op) {
  Shape offsets = b.get(op.getMixedOffsets());
  Shape sizes = b.get(op.getMixedSizes());
  Shape strides = b.get(op.getMixedStrides());
  if (op.getDroppedDims().any() ||
      llvm::any_of(strides, [](Size step) { return step.getConstant() < 1; }))
    return nullptr;
  auto read = [&](ArrayRef<Size> position) {
    Shape source;
    Size isInside = true;
    for (auto [i, offset, size, stride] :
         llvm::zip_equal(position, offsets, sizes, strides)) {
      Size distance = i - offset;
      source.push_back(floorDiv(distance, stride));
      isInside = isInside & (0 <= distance) & (distance < size * stride) &
                 (source.back() * stride == distance);
    }
    return b.choose(
        isInside, [&] { return b.extract(op.getSource(), source); },
        [&] { return b.extract(op.getDest(), position); });
  };
  return b.generate(b.getShape(op.getDest()), op.getType().getElementType(),
                    read);
}

static Value join(TensorBuilder &b, ValueRange inputs, uint64_t dim) {
  if (inputs.size() == 1)
    return inputs.front();
  size_t share = llvm::divideCeil(inputs.size(), kMaxJoinedInputs);
  SmallVector<Value> parts;
  for (size_t i = 0; i < inputs.size(); i += share)
    parts.push_back(join(b, inputs.drop_front(i).take_front(share), dim));
  return b.create<tensor::ConcatOp>(dim, parts);
}

static Value respell(TensorBuilder &b, tensor::ConcatOp op) {
  return op.getInputs().size() > kMaxJoinedInputs
             ? join(b, op.getInputs(), op.getDim())
             : nullptr;
}

static Value respell(TensorBuilder &b, tensor::ExtractOp op) {
  if (op.getIndices().empty())
    return nullptr;
  Value element = b.generate({}, op.getType(), [&](ArrayRef<Size>) {
    return b.builder.clone(*op)->getResult(0);
  });
  return b.extract(element, {});
}

namespace {
struct SpellAsReads final : vox::impl::SpellAsReadsPassBase<SpellAsReads> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function.isPublic())
      return;
    for (Operation &op : llvm::make_early_inc_range(function.front())) {
      OpBuilder builder(&op);
      TensorBuilder b(builder, op.getLoc());
      if (Value result = TypeSwitch<Operation *, Value>(&op)
                             .Case<tensor::ConcatOp, tensor::ExtractOp,
                                   tensor::InsertSliceOp>(
                                 [&](auto op) { return respell(b, op); })
                             .Default(nullptr))
        b.replace(&op, result);
    }
    boxScalars(function);
    // Whatever view a result is, an op in gather form will then write it.
    for (func::ReturnOp op : function.getOps<func::ReturnOp>())
      for (OpOperand &result : op->getOpOperands())
        if (isa<RankedTensorType>(result.get().getType()))
          returnCopy(result, result.get().getLoc());
  }
};
} // namespace
