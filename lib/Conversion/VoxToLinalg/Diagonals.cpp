//===- Diagonals.cpp - Reading and writing a band -------------------------===//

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
  return b.generate(
      lowering.resultShape, lowering.element, [&](ArrayRef<Size> position) {
        Band::Place place = band.findInMatrices(position);
        return b.guard(
            place.isInside,
            [&] { return b.extract(lowering.input, place.position); }, padding);
      });
}

Value vox::lower(TensorBuilder &b, MatrixSetDiagOp op,
                 const Lowering &lowering) {
  Band band(op, lowering.inputShape);
  Value diagonals = lowering.extraOperands.front();
  return b.generate(lowering.resultShape, lowering.element,
                    [&](ArrayRef<Size> position) {
                      Band::Place place = band.findInDiagonals(position);
                      return b.choose(
                          place.isInside,
                          [&] { return b.extract(diagonals, place.position); },
                          [&] { return b.extract(lowering.input, position); });
                    });
}
