//===- Border.h - The arithmetic of padding with own elements -------------===//
//
// vox.pad fills its padding with elements of the input. A Border says which one
// each position holds, for the folder, the lowering and the gradient. For an
// input of 3:
//
//   position   -2 -1  0  1  2  3  4
//   EDGE        0  0  0  1  2  2  2
//   REFLECT     2  1  0  1  2  1  0
//   SYMMETRIC   1  0  0  1  2  2  1
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_BORDER_H
#define VOX_LIB_DIALECT_VOX_IR_BORDER_H

#include "Utils/Size.h"
#include "vox/Dialect/Vox/IR/Vox.h"

namespace mlir::vox {

/// How vox.pad continues one dimension. Positions count from the first element
/// of the input, so those of the low side are negative.
struct Border {
  Border(Size low, Size high, PadMode mode, Size size)
      : low(low), high(high), mode(mode), size(size) {}
  Border(PadOp::Adaptor op, unsigned dim, Size size)
      : Border(op.getLow()[dim], op.getHigh()[dim], op.getMode(), size) {}

  /// Requires the padding to fit the size. Errors name dimension `dim`.
  LogicalResult verify(SizeBuilder &sb, size_t dim) const;

  /// The elements at the edge that a mirror doesn't repeat.
  int64_t getSkipped() const { return mode == PadMode::REFLECT; }

  /// The position of the input that one before the input repeats, and that one
  /// past it repeats. A mirror is its own inverse, so these also tell where in
  /// the padding an element is repeated.
  Size mapLow(Size position) const {
    return mode == PadMode::EDGE ? 0 : getSkipped() - 1 - position;
  }
  Size mapHigh(Size position) const {
    return mode == PadMode::EDGE ? size - 1
                                 : size * 2 - 1 - getSkipped() - position;
  }
  /// The same for a position anywhere.
  Size map(Size position) const {
    Size inner = select(position < size, position, mapHigh(position));
    return select(position < 0, mapLow(position), inner);
  }

  Size getPaddedSize() const { return size + (low + high); }
  bool isEmpty() const { return low.is(0) && high.is(0); }

  Size low, high;
  PadMode mode;
  Size size;
};

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_BORDER_H
