//===- Folding.h - What the folders share ---------------------------------===//
//
// A folder evaluates an op on small constants, element by element, with the
// same Window, Band or Border as the lowering. It also adds floats in the
// lowering's order and types. Otherwise --canonicalize would change a program's
// results.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_FOLDING_H
#define VOX_LIB_DIALECT_VOX_IR_FOLDING_H

#include "Dialect/Vox/IR/Window.h"

namespace mlir::vox {

/// Folders evaluate at most this many elements, and as many taps of each.
constexpr int64_t kMaxFoldedElements = 1024;

/// Returns the result type of `op` if it is static and small enough to fold.
RankedTensorType getFoldableType(Operation *op);

/// Returns the input of `op`, which must compute the identity, if it can stand
/// in for the result.
OpFoldResult foldToInput(Operation *op);

inline Shape getShape(ShapedType type) {
  return {type.getShape().begin(), type.getShape().end()};
}

/// The axes of `window` on a `volume` of static shape, unless they have too
/// many taps to fold.
std::optional<WindowAxes> getFoldableAxes(const Window &window,
                                          ShapedType volume);

/// Calls `fn` with each position in `shape`, in row-major order.
void forEachPosition(ArrayRef<int64_t> shape,
                     function_ref<void(ArrayRef<int64_t>)> fn);

/// The tensor whose element at each position is `compute(position)`.
DenseElementsAttr
generateElements(RankedTensorType type,
                 function_ref<Attribute(ArrayRef<int64_t>)> compute);

Attribute getElement(DenseElementsAttr tensor, ArrayRef<Size> position);
/// Also for complex numbers.
Attribute getZeroElement(Type type);

/// The elements in the window at `output`, by plane, row and column. A tap
/// outside the input has `padding`.
SmallVector<Attribute> getTaps(DenseElementsAttr input,
                               ArrayRef<WindowAxis> axes,
                               ArrayRef<int64_t> output, Attribute padding);

/// `x` as a float of `type`, rounded to the nearest.
APFloat roundTo(APFloat x, Type type);
inline APFloat roundTo(Attribute x, Type type) {
  return roundTo(cast<FloatAttr>(x).getValue(), type);
}
inline APFloat roundTo(int64_t x, Type type) {
  return roundTo(APFloat(static_cast<double>(x)), type);
}

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_FOLDING_H
