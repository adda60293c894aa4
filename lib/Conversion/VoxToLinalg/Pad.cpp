//===- Pad.cpp - What pad computes ----------------------------------------===//

#include "Conversion/VoxToLinalg/Lowerings.h"
#include "Conversion/VoxToLinalg/Windows.h"
#include "Dialect/Vox/IR/Border.h"

using namespace mlir;
using namespace mlir::vox;

/// Reads the padded input at `at`, whose dimensions before `dim` are already
/// those of the input.
static Value readPadded(TensorBuilder &b, PadOp op, const Lowering &lowering,
                        Shape at, unsigned dim) {
  if (dim == at.size())
    return b.extract(lowering.input, at);
  Border border(op, dim, lowering.inputShape[dim]);
  Size position = at[dim] - border.low;
  auto read = [&](Size source) {
    at[dim] = source;
    return readPadded(b, op, lowering, at, dim + 1);
  };
  if (border.low == 0 && border.high == 0)
    return read(position);
  if (!isAlongRow(lowering.resultShape, dim))
    return read(border.map(position));

  // In each branch, the lanes of a vector read at fixed distances.
  Size isPastLow = border.low == 0 ? true : 0 <= position;
  Size isBeforeHigh = border.high == 0 ? true : position < border.size;
  return b.choose(
      isPastLow & isBeforeHigh, [&] { return read(position); },
      [&] {
        return b.choose(
            border.high == 0 ? false : isPastLow,
            [&] { return read(border.mapHigh(position)); },
            [&] { return read(border.mapLow(position)); });
      });
}

Value vox::lower(TensorBuilder &b, PadOp op, const Lowering &lowering) {
  return b.generate(lowering.resultShape, lowering.element,
                    [&](ArrayRef<Size> position) {
                      return readPadded(b, op, lowering, Shape(position), 0);
                    });
}
