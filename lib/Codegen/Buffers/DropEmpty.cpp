//===- DropEmpty.cpp - Tensors with no elements ---------------------------===//

#include "Codegen/Passes.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::vox {
#define GEN_PASS_DEF_DROPEMPTYPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Looks through casts, as upstream's folders will.
static bool isEmptyAlong(Value value, int64_t dim) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  auto cast = value.getDefiningOp<tensor::CastOp>();
  return (type && dim < type.getRank() && type.getDimSize(dim) == 0) ||
         (cast && isEmptyAlong(cast.getSource(), dim));
}

static bool isEmpty(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && llvm::any_of(llvm::seq(type.getRank()), [&](int64_t dim) {
           return isEmptyAlong(value, dim);
         });
}

/// Returns what `op` comes to if it copies nothing.
static Value simplify(Operation *op) {
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(op))
    return isEmpty(insert.getSource()) ? insert.getDest() : nullptr;

  auto pad = dyn_cast<tensor::PadOp>(op);
  auto collapse = dyn_cast<tensor::CollapseShapeOp>(op);
  if (!isa<tensor::CollapseShapeOp, tensor::ConcatOp, tensor::ExtractSliceOp,
           tensor::PadOp>(op) ||
      (!isEmpty(op->getResult(0)) && llvm::none_of(op->getOperands(), isEmpty)))
    return nullptr;
  OpBuilder builder(op);
  TensorBuilder b(builder, op->getLoc());
  Value result = op->getResult(0);
  ReifiedRankedShapedTypeDims shapes;
  if (failed(reifyResultShapes(builder, op, shapes)))
    return nullptr;
  Shape shape = b.get(shapes.front());

  if (collapse) {
    Shape source = b.getShape(collapse.getSrc());
    for (auto [size, group] :
         llvm::zip_equal(shape, collapse.getReassociationIndices()))
      size = product(ArrayRef(source).slice(group.front(), group.size()));
  }
  if (auto concat = dyn_cast<tensor::ConcatOp>(op)) {
    auto inputs = llvm::filter_to_vector(op->getOperands(), [&](Value input) {
      return !isEmptyAlong(input, concat.getDim());
    });
    // An input that is empty along another dimension empties the result.
    if (!isEmpty(result) && !inputs.empty() && llvm::none_of(inputs, isEmpty))
      return b.create<tensor::ConcatOp>(concat.getDim(), inputs);
  }
  if (!pad || isEmpty(result))
    return b.empty(shape, getElementTypeOrSelf(result));
  auto padding = b.create<tensor::GenerateOp>(
      pad.getType(), decomposeMixedValues(shapes.front()).second);
  padding.getBody().takeBody(pad.getRegion());
  return padding;
}

namespace {
struct DropEmpty final : vox::impl::DropEmptyPassBase<DropEmpty> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      OpBuilder builder(op);
      if (Value replacement = simplify(op))
        TensorBuilder(builder, op->getLoc()).replace(op, replacement);
    });
  }
};
} // namespace
