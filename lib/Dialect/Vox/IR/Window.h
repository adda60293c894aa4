//===- Window.h - The arithmetic of sliding windows -----------------------===//
//
// A window gives one output from several inputs, its taps. Along one axis, tap
// `j` of output `o` lies at `o * stride - before + j * dilation`. With 3 taps,
// a stride of 2 and SAME padding on an input of 5:
//
//   position   -1  0  1  2  3  4  5      before = 1, after = 1
//   output 0    0  1  2
//   output 1          0  1  2
//   output 2                0  1  2
//
// Positions -1 and 5 are padding. A Window has an op's clauses, and resolve()
// turns those and the input's shape into a WindowAxis for each of depth, height
// and width. Shape rules, folders, lowerings and gradients all work from those
// axes, so they can't disagree. Readers.h goes the other way, from a position
// to the taps on it.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_WINDOW_H
#define VOX_LIB_DIALECT_VOX_IR_WINDOW_H

#include "Utils/Size.h"
#include "vox/Dialect/Vox/IR/Vox.h"

namespace mlir::vox {

/// With this bound on each clause, sums of sizes can't overflow.
constexpr int64_t kMaxClause = int64_t{1} << 31;

/// A window along one axis of an input of known size.
struct WindowAxis {
  /// The dimension of the input.
  unsigned dim = 0;
  Size taps = 1;
  int64_t stride = 1, dilation = 1;
  Size inputSize = 0, outputSize = 0;
  /// The padding. A negative `before` crops.
  Size before = 0, after = 0;
  /// The most cells that ceil mode reads past `after`.
  int64_t overhang = 0;

  /// The positions from the first tap to the last.
  Size getSpan() const { return (taps - 1) * dilation + 1; }
  bool isIdentity() const {
    return taps.is(1) && stride == 1 && before.is(0) && after.is(0);
  }

  /// Finds `outputSize` for the padding that is set. Errors call the axis
  /// `name`.
  LogicalResult countOutputs(SizeBuilder &sb, const Twine &name,
                             bool ceilMode = false);

  /// For a stride of 1. The outputs that read a position are then next to each
  /// other, and so form a window too, which this returns. It is the adjoint's.
  WindowAxis reverse() const {
    assert(stride == 1 && "the readers of a strided window form no window");
    WindowAxis back = *this;
    std::swap(back.inputSize, back.outputSize);
    back.before = getSpan() - 1 - before;
    back.after = getSpan() - 1 - after;
    return back;
  }

  /// Where a tap lies in the input.
  Size getPosition(Size output, Size tap) const {
    return output * stride - before + tap * dilation;
  }
  /// Whether `position` is no padding.
  Size contains(Size position) const {
    return (0 <= position) & (position < inputSize);
  }

  /// Whether the divisor is `taps` for every window.
  bool countsAllTaps(bool countPadding) const {
    return taps.is(1) ||
           (overhang == 0 && (countPadding || (before.is(0) && after.is(0))));
  }

  /// What a mean divides by: the taps of window `output` that lie inside the
  /// input, or inside the padded input, and at least 1.
  Size getDivisor(Size output, bool countPadding) const;
};

/// Depth, height and width.
using WindowAxes = std::array<WindowAxis, 3>;

inline Shape getTaps(ArrayRef<WindowAxis> axes) {
  return Shape(llvm::map_range(axes, std::mem_fn(&WindowAxis::taps)));
}

/// `shape`, with the number of windows along each of `axes`.
Shape getOutputShape(ArrayRef<Size> shape, ArrayRef<WindowAxis> axes);

/// The clauses that say how a window slides over a volume.
struct Window {
  template <typename Op>
  static Window ofPool(Op op) {
    return {"ksize",
            op.getKsize(),
            op.getStrides(),
            op.getDilations(),
            op.getExplicitPaddings(),
            op.getPadding(),
            op.getDataFormat(),
            op.getCeilMode(),
            /*mayCrop=*/false};
  }
  template <typename Op>
  static Window ofPatches(Op op) {
    return {"ksizes",          op.getKsizes(),           op.getStrides(),
            op.getDilations(), op.getExplicitPaddings(), op.getPadding(),
            DataFormat::NDHWC, /*ceilMode=*/false,       /*mayCrop=*/true};
  }

  /// Checks the clauses, and that they fit `volume`, which has rank 5.
  FailureOr<WindowAxes> resolve(SizeBuilder &sb, ArrayRef<Size> volume) const;
  /// For an op that has been verified.
  WindowAxes getAxes(ArrayRef<Size> volume) const;

  /// Whether each output is the input at the same position.
  bool isIdentity() const;

  static constexpr size_t kRank = 5;

  StringRef sizesName = "ksize";
  ArrayRef<int64_t> sizes, strides, dilations, explicitPaddings;
  Padding padding = Padding::VALID;
  DataFormat format = DataFormat::NDHWC;
  bool ceilMode = false;
  /// Whether SAME may give a negative padding, where the last window ends
  /// before the input does. Pools use zero then. Patches keep it, and so skip
  /// the first positions, as TensorFlow's kernel does.
  bool mayCrop = false;
};

/// The window of `op` on an input of `shape`, for so many weights.
FailureOr<WindowAxis> resolveWindow(SizeBuilder &sb, Correlate1DOp::Adaptor op,
                                    ArrayRef<Size> shape, Size weights);
/// The same for an op that has been verified.
WindowAxis getWindowAxis(Correlate1DOp op, ArrayRef<Size> shape, Size weights);

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_WINDOW_H
