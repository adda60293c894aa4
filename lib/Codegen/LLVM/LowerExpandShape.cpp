//===- LowerExpandShape.cpp - memref.expand_shape as strides --------------===//

#include "Codegen/Passes.h"
#include "Utils/Size.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::vox {
#define GEN_PASS_DEF_LOWEREXPANDSHAPEPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static void lower(memref::ExpandShapeOp op) {
  OpBuilder builder(op);
  SizeBuilder sb(builder, op.getLoc());
  auto source = memref::ExtractStridedMetadataOp::create(builder, op.getLoc(),
                                                         op.getSrc());
  SmallVector<OpFoldResult> sizes = op.getMixedOutputShape(), strides;
  auto [staticStrides, staticOffset] = op.getResultType().getStridesAndOffset();
  auto prefer = [&](int64_t known, Size computed) -> OpFoldResult {
    if (ShapedType::isStatic(known))
      return builder.getIndexAttr(known);
    return sb.getValue(computed);
  };

  Shape computed(sizes.size(), 1);
  for (auto [stride, group] :
       llvm::zip_equal(source.getStrides(), op.getReassociationIndices())) {
    computed[group.back()] = sb.get(stride);
    for (int64_t dim = group.back(); dim > group.front(); --dim)
      computed[dim - 1] = computed[dim] * sb.get(sizes[dim]);
  }
  for (auto [known, stride] : llvm::zip_equal(staticStrides, computed))
    strides.push_back(prefer(known, stride));
  op.replaceAllUsesWith(
      memref::ReinterpretCastOp::create(
          builder, op.getLoc(), op.getResultType(), source.getBaseBuffer(),
          prefer(staticOffset, sb.get(source.getOffset())), sizes, strides)
          .getResult());
  op.erase();
}

namespace {
struct LowerExpandShape final
    : vox::impl::LowerExpandShapePassBase<LowerExpandShape> {
  void runOnOperation() override { getOperation().walk(lower); }
};
} // namespace
