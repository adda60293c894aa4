//===- Elements.h - How elements lie in memory ----------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_ELEMENTS_H
#define VOX_LIB_CODEGEN_ANALYSIS_ELEMENTS_H

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

namespace mlir::vox {

/// In bytes.
constexpr int64_t kCacheLine = 64;

/// The widest vector that `count` elements fill.
inline int64_t floorToPowerOf2(int64_t count) {
  return static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(count)));
}

/// The bytes of one element of the tensor or memref `shaped`.
inline int64_t getElementSize(Value shaped) {
  // An i24 takes four bytes.
  return static_cast<int64_t>(llvm::PowerOf2Ceil(
      DataLayout().getTypeSize(getElementTypeOrSelf(shaped)).getFixedValue()));
}

/// Whether elements lie in memory as they do in a vector, which packs i1 and
/// i4.
inline bool hasVectorLayout(Value shaped) {
  Type element = getElementTypeOrSelf(shaped);
  return element.isIndex() ||
         (element.isIntOrFloat() &&
          element.getIntOrFloatBitWidth() == 8 * getElementSize(shaped));
}

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_ELEMENTS_H
