//===- Readers.h - The taps that lie on a position ------------------------===//
//
// The adjoint of a window adds each output to the positions that it read. To
// compute that one position at a time, it needs the inverse of
// WindowAxis::getPosition(): the pairs of an output and a tap that lie on a
// position. Those are its readers. With 5 taps and a stride of 2:
//
//   position    0 1 2 3 4 5
//   output 0    0 1 2 3 4        Position 4 is read by taps 0, 2 and 4 of
//   output 1        0 1 2 3      outputs 2, 1 and 0, in that order.
//   output 2            0 1
//
// A position's remainder by the stride is its phase. Only even taps lie on even
// positions here, so there are 3 candidates to try, and not 5.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_READERS_H
#define VOX_LIB_DIALECT_VOX_IR_READERS_H

#include "Dialect/Vox/IR/Window.h"

namespace mlir::vox {

/// The readers of the positions along one axis.
class Readers {
public:
  explicit Readers(const WindowAxis &window);

  /// The number of phases.
  int64_t getPeriod() const { return axis.stride; }
  /// The most that any position has.
  Size getMost() const;

  /// A position in the padded input, as `quotient * period + phase`.
  struct Phase {
    Size quotient, phase;
  };
  Phase getPhase(Size position) const;

  struct Reader {
    Size output, tap, exists;
  };
  /// Returns candidate `which`, which must be below getMost(). Its output and
  /// its tap mean nothing unless it `exists`.
  Reader get(Phase position, Size which) const;

private:
  WindowAxis axis;
  /// `output * stride + tap * dilation` is symmetric, so outputs and taps can
  /// trade places. They do if that leaves fewer candidates, as for a window
  /// that is as long as its input.
  bool isSwapped = false;
};

/// The most readers that a position has along any one of `axes`.
inline Size getMostReaders(ArrayRef<WindowAxis> axes) {
  Size most = 1;
  for (const WindowAxis &axis : axes)
    most = max(most, Readers(axis).getMost());
  return most;
}

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_READERS_H
