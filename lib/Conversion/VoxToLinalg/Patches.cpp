//===- Patches.cpp - From volumes to patches, and back --------------------===//

#include "Conversion/VoxToLinalg/Adjoints.h"
#include "Conversion/VoxToLinalg/Divisor.h"
#include "Conversion/VoxToLinalg/Lowerings.h"
#include "Conversion/VoxToLinalg/Windows.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::vox;

Value vox::lower(TensorBuilder &b, ExtractVolumePatchesOp op,
                 const Lowering &lowering) {
  WindowAxes axes = Window::ofPatches(op).getAxes(lowering.inputShape);

  // This copies into [N, oD, oH, oW, kD, kH, kW, C], for which the source is an
  // affine map, and then collapses the last four dimensions.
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

Value vox::lower(TensorBuilder &b, FoldVolumePatchesOp op,
                 const Lowering &lowering) {
  WindowAxes axes = Window::ofPatches(op).getAxes(lowering.resultShape);
  Size most = getMostReaders(axes);
  Type type =
      most.is(1) ? lowering.element : getSumType(lowering.element, most);
  auto read = [&](ArrayRef<Size> patch, ArrayRef<Size> taps) {
    Size tap = 0;
    for (auto [axis, index] : llvm::zip_equal(axes, taps))
      tap = tap * axis.taps + index;
    Shape source(patch);
    source.back() = tap * lowering.resultShape.back() + source.back();
    return b.convert(b.extract(lowering.input, source), type);
  };
  Value sums = sumOverReaders(b, lowering.resultShape, axes, type, read);
  if (op.getReduction() == FoldReduction::SUM || most.is(1))
    return b.convert(sums, lowering.element);
  return Divisor::ofReaders(b, axes, type).divide(b, sums, lowering.element);
}
