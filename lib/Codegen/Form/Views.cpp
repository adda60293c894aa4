//===- Views.cpp - Reading through slices and reshapes --------------------===//

#include "Codegen/Form/Views.h"
#include "Codegen/Analysis/Nest.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::vox;

Shape vox::reshapePosition(TensorBuilder &b, ArrayRef<Size> position,
                           ArrayRef<Size> from, ArrayRef<Size> to) {
  Size linear = 0;
  for (auto [index, size] : llvm::zip_equal(position, from))
    linear = linear * size + index;
  // The first dimension that isn't 1 takes what is left, with no division.
  Shape result(to.size(), 0);
  size_t first =
      llvm::find_if_not(to, [](Size size) { return size.is(1); }) - to.begin();
  for (size_t i = to.size(); i-- > first + 1;)
    std::tie(linear, result[i]) = b.divideUnsigned(linear, to[i]);
  if (first < to.size())
    result[first] = linear;
  return result;
}

static Shape getSourcePosition(TensorBuilder &b, tensor::ExtractSliceOp view,
                               ArrayRef<Size> position, ArrayRef<Size>) {
  Shape source = b.get(view.getMixedOffsets());
  llvm::SmallBitVector dropped = view.getDroppedDims();
  for (auto [i, stride] : llvm::enumerate(b.get(view.getMixedStrides())))
    if (!dropped[i])
      source[i] = source[i] + position.consume_front() * stride;
  return source;
}

static Shape getSourcePosition(TensorBuilder &b, tensor::ExpandShapeOp view,
                               ArrayRef<Size> position, ArrayRef<Size>) {
  Shape sizes = b.get(view.getMixedOutputShape()), source;
  for (ArrayRef<int64_t> group : view.getReassociationIndices())
    source.append(reshapePosition(
        b, position.slice(group.front(), group.size()),
        ArrayRef(sizes).slice(group.front(), group.size()), Size()));
  return source;
}

static Shape getSourcePosition(TensorBuilder &b, tensor::CollapseShapeOp view,
                               ArrayRef<Size> position, ArrayRef<Size> sizes) {
  Shape source;
  for (auto [index, group] :
       llvm::zip_equal(position, view.getReassociationIndices()))
    source.append(reshapePosition(b, index, Size(),
                                  sizes.slice(group.front(), group.size())));
  source.resize(sizes.size(), 0);
  return source;
}

namespace {
template <typename View>
struct ReadThrough final : OpRewritePattern<tensor::ExtractOp> {
  using Base::Base;

  LogicalResult matchAndRewrite(tensor::ExtractOp op,
                                PatternRewriter &rewriter) const override {
    auto view = op.getTensor().getDefiningOp<View>();
    if (!view || !isGather(op->getParentOfType<linalg::GenericOp>()))
      return failure();
    TensorBuilder b(rewriter, op.getLoc());
    Value source = view->getOperand(0);
    rewriter.setInsertionPoint(view);
    Shape sizes = b.getShape(source);
    rewriter.setInsertionPoint(op);
    Shape position = b.get(getAsOpFoldResult(op.getIndices()));
    rewriter.replaceOp(
        op, b.extract(source, getSourcePosition(b, view, position, sizes)));
    return success();
  }
};
} // namespace

void vox::populateReadThroughViewPatterns(RewritePatternSet &patterns) {
  patterns.add<ReadThrough<tensor::CollapseShapeOp>,
               ReadThrough<tensor::ExpandShapeOp>,
               ReadThrough<tensor::ExtractSliceOp>>(patterns.getContext());
}
