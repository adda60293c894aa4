//===- Tensor.h - A tensor in memory --------------------------------------===//

#ifndef VOX_LIB_TOOLS_TENSOR_H
#define VOX_LIB_TOOLS_TENSOR_H

#include "Runtime/Runtime.h"

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::vox {

/// An argument or a result of vox-run: row-major, in the host's byte order.
struct Tensor {
  /// The elements are left uninitialized.
  static llvm::Expected<Tensor> allocate(DLDataType type,
                                         ArrayRef<int64_t> shape);

  ArrayRef<char> getBytes() const {
    return {data->getBufferStart() + start, data->getBufferEnd()};
  }
  /// Only for a tensor that was allocated.
  MutableArrayRef<char> getMutableBytes() const {
    assert(start == 0 && "a file is read-only");
    return {const_cast<char *>(getBytes().data()), getBytes().size()};
  }
  /// Refers to this tensor's shape and data.
  DLTensor getView();

  DLDataType type;
  SmallVector<int64_t> shape;
  /// Memory of its own, or a mapped file whose elements follow `start` bytes.
  std::unique_ptr<llvm::MemoryBuffer> data;
  size_t start = 0;
};

inline bool operator==(DLDataType a, DLDataType b) {
  return a.code == b.code && a.bits == b.bits;
}

constexpr DLDataType kByteType{kDLUInt, 8, 1};

/// The name of `type` in MLIR.
std::string getTypeName(DLDataType type);

} // namespace mlir::vox

#endif // VOX_LIB_TOOLS_TENSOR_H
