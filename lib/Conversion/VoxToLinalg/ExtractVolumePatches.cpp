//===- ExtractVolumePatches.cpp - What patches hold -----------------------===//

#include "Conversion/VoxToLinalg/Lowerings.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::vox;

Value vox::lower(TensorBuilder &b, ExtractVolumePatchesOp op,
                 const Lowering &lowering) {
  SizeBuilder unchecked(b.builder, b.loc);
  auto axes = *Window(op).resolve(unchecked, lowering.inputShape);

  // The loops are batch, three outputs, three taps and channel.
  Shape loops(ArrayRef(lowering.resultShape).drop_back());
  auto loop = [&](unsigned i) { return b.builder.getAffineDimExpr(i); };
  SmallVector<AffineExpr> source{loop(0)};
  for (const WindowAxis &axis : axes) {
    source.push_back(loop(axis.dim) * axis.stride +
                     loop(loops.size()) * axis.dilation);
    loops.push_back(axis.taps);
  }
  source.push_back(loop(loops.size()));
  loops.push_back(lowering.inputShape.back());

  Value padded = padForWindows(b, lowering.input, axes);
  Value patches = b.combine(padded, {source}, b.empty(loops, lowering.element),
                            [](ValueRange x) { return x.front(); });
  return b.create<tensor::CollapseShapeOp>(
      patches,
      ArrayRef<ReassociationIndices>{{0}, {1}, {2}, {3}, {4, 5, 6, 7}});
}
