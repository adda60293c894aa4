//===- Elements.h - Facts about the types of elements ---------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_ELEMENTS_H
#define VOX_LIB_DIALECT_VOX_IR_ELEMENTS_H

#include "vox/Dialect/Vox/IR/Vox.h"

namespace mlir::vox {

/// The bytes that one element of `type` takes.
inline int64_t getElementBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getElementBytes(complex.getElementType());
  return llvm::divideCeilSigned(type.getIntOrFloatBitWidth(), 8);
}

inline bool hasStrings(Type type) {
  return isa<StringType>(getElementTypeOrSelf(type));
}

/// The constant whose elements are `bytes`, in row-major order and in the
/// host's byte order. An i1 takes a byte, and is true unless that is 0.
inline DenseElementsAttr getElementsFromBytes(RankedTensorType type,
                                              StringRef bytes) {
  if (!type.getElementType().isInteger(1))
    return DenseElementsAttr::getFromRawBuffer(type,
                                               {bytes.data(), bytes.size()});
  return DenseElementsAttr::get(
      type, llvm::map_to_vector(bytes, [](char byte) { return byte != 0; }));
}

/// The number that no other of `type` is below. Signless integers are signed.
inline TypedAttr getLowest(Type type) {
  if (isa<FloatType>(type))
    return FloatAttr::get(type, -INFINITY);
  unsigned width = type.getIntOrFloatBitWidth();
  return IntegerAttr::get(type, type.isUnsignedInteger()
                                    ? APInt::getZero(width)
                                    : APInt::getSignedMinValue(width));
}

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_ELEMENTS_H
