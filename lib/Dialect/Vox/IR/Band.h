//===- Band.h - The arithmetic of a band of diagonals ---------------------===//
//
// Diagonal `d` holds the elements with `column - row == d`. A band is stored
// with a row for each diagonal, the highest first, and short ones are padded to
// the longest. With k = [-1, 1] and RIGHT_LEFT:
//
//   a b c      . b f      diagonal 1, pushed to the right
//   d e f  ->  a e i      diagonal 0
//   g h i      d h .      diagonal -1, pushed to the left
//
// A band of one diagonal has no dimension for the rows.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_BAND_H
#define VOX_LIB_DIALECT_VOX_IR_BAND_H

#include "Utils/Size.h"
#include "vox/Dialect/Vox/IR/Vox.h"

namespace mlir::vox {

/// Diagonals `low` to `high` of a matrix, each padded to one length.
struct Band {
  /// `op` must have two entries in `k`, and `matrices` two dimensions or more.
  template <typename Op>
  Band(Op op, ArrayRef<Size> matrices)
      : low(op.getK()[0]), high(op.getK()[1]), align(op.getAlign()),
        rows(matrices.drop_back().back()), columns(matrices.back()) {}

  /// A position in another tensor, which means nothing unless `isInside`.
  struct Place {
    Shape position;
    Size isInside;
  };
  /// Where an element of the diagonals lies in the matrices, or the reverse.
  Place findInMatrices(ArrayRef<Size> position) const;
  Place findInDiagonals(ArrayRef<Size> position) const;

  int64_t getNumDiagonals() const { return high - low + 1; }

  int64_t low, high;
  DiagAlign align;
  Size rows, columns;
};

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_BAND_H
