//===- ShapeUtils.h - Constant tensors as arrays and shapes ---------------===//
//
// Helpers after TensorFlow Java's class of the same name. Each reports its
// failures as errors, at the given location or at that of the value.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_UTILS_SHAPEUTILS_H
#define VOX_UTILS_SHAPEUTILS_H

#include "mlir/IR/Attributes.h"
#include "mlir/IR/Location.h"
#include "mlir/IR/Value.h"

namespace mlir::vox {

struct ShapeUtils {
  /// The flattened values of a constant integer tensor. Unsigned types and i1
  /// are zero-extended. Fails if a value doesn't fit.
  static FailureOr<SmallVector<int32_t>> getIntArray(Value tensor);
  static FailureOr<SmallVector<int32_t>> getIntArray(Attribute tensor,
                                                     Location loc);
  static FailureOr<SmallVector<int64_t>> getLongArray(Value tensor);
  static FailureOr<SmallVector<int64_t>> getLongArray(Attribute tensor,
                                                      Location loc);

  /// Those values as a shape: -1 is dynamic, and other negatives fail.
  static FailureOr<SmallVector<int64_t>> toShape(Value tensor);
  static FailureOr<SmallVector<int64_t>> toShape(Attribute tensor,
                                                 Location loc);

  /// Keeps `axis` dimensions of `shape`, of which the last is the product of
  /// all that remain. A negative axis counts from the end.
  static FailureOr<SmallVector<int64_t>> reduce(ArrayRef<int64_t> shape,
                                                int64_t axis, Location loc);
};

} // namespace mlir::vox

#endif // VOX_UTILS_SHAPEUTILS_H
