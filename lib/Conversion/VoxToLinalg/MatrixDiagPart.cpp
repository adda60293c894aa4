//===- MatrixDiagPart.cpp - What a band holds -----------------------------===//

#include "Conversion/VoxToLinalg/Lowerings.h"
#include "Dialect/Vox/IR/Band.h"

using namespace mlir;
using namespace mlir::vox;

Value vox::lower(TensorBuilder &b, MatrixDiagPartOp op,
                 const Lowering &lowering) {
  Band band(op, lowering.inputShape);
  Value padding = op.getPaddingValue()
                      ? b.extract(lowering.extraOperands.front(), {})
                      : b.zero(lowering.element);
  size_t batchRank = lowering.inputShape.size() - 2;
  return b.generate(
      lowering.resultShape, lowering.element, [&](ArrayRef<Size> position) {
        Size diagonal = band.getNumDiagonals() > 1 ? position[batchRank] : 0;
        Band::Cell cell = band.locate(diagonal, position.back());
        Shape source(position.take_front(batchRank));
        source.append({cell.row, cell.column});
        return b.guard(
            cell.isInside, [&] { return b.extract(lowering.input, source); },
            padding);
      });
}
