//===- TensorTypes.h - What types know of a shape -------------------------===//

#ifndef VOX_LIB_UTILS_TENSORTYPES_H
#define VOX_LIB_UTILS_TENSORTYPES_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::vox {

/// For two types of one tensor: returns `type`, with all that it and `other`
/// know of the shape. 2x? and ?x3 give 2x3. Null if they contradict each other.
TensorType mergeShapes(Type type, Type other);

/// For a tensor that may have either type: returns the most exact type that
/// covers both. 2x3 and 2x4 give 2x?, and different ranks give no rank.
TensorType getCommonType(Type first, Type second);

} // namespace mlir::vox

#endif // VOX_LIB_UTILS_TENSORTYPES_H
