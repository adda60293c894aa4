//===- Tensor.h - A tensor in memory --------------------------------------===//

#ifndef VOX_LIB_TOOLS_TENSOR_H
#define VOX_LIB_TOOLS_TENSOR_H

#include "Runtime/Runtime.h"

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::vox {

/// Row-major, in the host's byte order.
struct Tensor {
  /// The elements are left uninitialized.
  static llvm::Expected<Tensor> allocate(DLDataType type,
                                         ArrayRef<int64_t> shape);

  MutableArrayRef<char> getBytes() const { return data->getBuffer(); }
  /// Refers to this tensor's shape and data.
  DLTensor getView();

  DLDataType type;
  SmallVector<int64_t> shape;
  std::unique_ptr<llvm::WritableMemoryBuffer> data;
};

inline bool operator==(DLDataType a, DLDataType b) {
  return a.code == b.code && a.bits == b.bits;
}

constexpr DLDataType kByteType{kDLUInt, 8, 1};

/// The name of `type` in MLIR.
std::string getTypeName(DLDataType type);

} // namespace mlir::vox

#endif // VOX_LIB_TOOLS_TENSOR_H
