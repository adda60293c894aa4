//===- Window.h - The arithmetic of sliding windows -----------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_WINDOW_H
#define VOX_LIB_DIALECT_VOX_IR_WINDOW_H

#include "Utils/Size.h"
#include "vox/Dialect/Vox/IR/Vox.h"

namespace mlir::vox {

/// A window along one axis of an input of known size.
struct WindowAxis {
  /// The dimension of the input.
  unsigned dim = 0;
  int64_t taps = 1, stride = 1, dilation = 1;
  Size inputSize, outputSize;
  /// The padding. A negative `before` crops.
  Size before, after;
  /// The most cells that ceil mode reads past `after`.
  int64_t overhang = 0;

  int64_t getSpan() const { return (taps - 1) * dilation + 1; }

  /// Where a tap lies in the input. Padding is outside [0, inputSize).
  Size getPosition(Size output, Size tap) const {
    return output * stride - before + tap * dilation;
  }

  /// Whether the divisor is `taps` for every window.
  bool countsAllTaps(bool countPadding) const {
    return taps == 1 ||
           (overhang == 0 && (countPadding || (before.is(0) && after.is(0))));
  }

  /// What a mean divides by: the taps of window `output` that lie inside the
  /// input, or inside the padded input, and at least 1.
  Size getDivisor(Size output, bool countPadding) const;
};

/// The clauses that say how a window slides over a volume.
struct Window {
  Window() = default;
  explicit Window(AvgPool3DOp::Adaptor op);
  explicit Window(ExtractVolumePatchesOp::Adaptor op);

  /// Checks the clauses and the input, and resolves depth, height and width.
  FailureOr<std::array<WindowAxis, 3>> resolve(SizeBuilder &builder,
                                               ArrayRef<Size> input) const;

  /// Whether each output is the input at the same position.
  bool isIdentity() const;

  StringRef sizesName = "ksize";
  ArrayRef<int64_t> sizes, strides, dilations, explicitPaddings;
  Padding padding = Padding::VALID;
  DataFormat format = DataFormat::NDHWC;
  bool ceilMode = false;
  /// Whether SAME crops the input when the stride skips past its end.
  bool mayCrop = false;
};

/// Calls `fn` with each position in `shape`, in row-major order.
void forEachPosition(ArrayRef<int64_t> shape,
                     function_ref<void(ArrayRef<int64_t>)> fn);

/// Calls `fn` with the row-major offset in `inputShape` of each tap of the
/// window at `output`, or with nothing for a tap in the padding. For constant
/// sizes only.
void forEachTap(ArrayRef<WindowAxis> axes, ArrayRef<int64_t> inputShape,
                ArrayRef<int64_t> output,
                function_ref<void(std::optional<int64_t>)> fn);

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_WINDOW_H
