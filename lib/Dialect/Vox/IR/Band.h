//===- Band.h - The arithmetic of a band of diagonals ---------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_BAND_H
#define VOX_LIB_DIALECT_VOX_IR_BAND_H

#include "Utils/Size.h"
#include "vox/Dialect/Vox/IR/Vox.h"

namespace mlir::vox {

/// Diagonals `low` to `high` of a matrix, each padded to one length.
struct Band {
  /// `op` must have two entries in `k`, and `input` two dimensions or more.
  Band(MatrixDiagPartOp::Adaptor op, ArrayRef<Size> input);

  /// Where an element of the result comes from. It is padding unless
  /// `isInside`.
  struct Cell {
    Size row, column, isInside;
  };
  /// Locates element `i` of the result's diagonal `index`.
  Cell locate(Size index, Size i) const;

  int64_t getNumDiagonals() const { return high - low + 1; }
  Size getLength() const;

  int64_t low, high;
  DiagAlign align;
  Size rows, columns;
};

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_BAND_H
