//===- Pad.cpp - What pad computes ----------------------------------------===//

#include "Conversion/VoxToLinalg/Lowerings.h"
#include "Conversion/VoxToLinalg/Windows.h"
#include "Dialect/Vox/IR/Border.h"

using namespace mlir;
using namespace mlir::vox;

/// Reads the padded input at `at`, whose dimensions before `dim` are already
/// those of the input.
static Value readPadded(TensorBuilder &b, Value input, ArrayRef<Border> borders,
                        ArrayRef<Size> shape, Shape at, unsigned dim) {
  if (dim == at.size())
    return b.extract(input, at);
  const Border &border = borders[dim];
  Size position = at[dim] - border.low;
  auto read = [&](Size source) {
    at[dim] = source;
    return readPadded(b, input, borders, shape, at, dim + 1);
  };
  if (border.isEmpty())
    return read(position);
  if (!isAlongRow(shape, dim))
    return read(border.map(position));

  // Selecting the position would make each lane of a vector load by itself.
  // With a branch for the inside and for each side, the lanes read at fixed
  // distances.
  Size isPastLow = border.low.is(0) ? true : 0 <= position;
  Size isBeforeHigh = border.high.is(0) ? true : position < border.size;
  return b.choose(
      isPastLow & isBeforeHigh, [&] { return read(position); },
      [&] {
        return b.choose(
            border.high.is(0) ? false : isPastLow,
            [&] { return read(border.mapHigh(position)); },
            [&] { return read(border.mapLow(position)); });
      });
}

Value vox::padWithBorders(TensorBuilder &b, Value input,
                          ArrayRef<Border> borders) {
  Shape shape =
      llvm::map_to_vector<5>(borders, std::mem_fn(&Border::getPaddedSize));
  return b.generate(shape, getElementTypeOrSelf(input), [&](ArrayRef<Size> at) {
    return readPadded(b, input, borders, shape, Shape(at), 0);
  });
}

Value vox::lower(TensorBuilder &b, PadOp op, const Lowering &lowering) {
  SmallVector<Border, 0> borders;
  for (auto [dim, size] : llvm::enumerate(lowering.inputShape))
    borders.emplace_back(op, dim, size);
  return padWithBorders(b, lowering.input, borders);
}
