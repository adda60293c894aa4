//===- Tensor.cpp - A tensor in memory ------------------------------------===//

#include "Tools/Tensor.h"
#include "Target/ArgShapes.h"

#include <sys/mman.h>

using namespace mlir;
using namespace mlir::vox;

llvm::Expected<Tensor> Tensor::allocate(DLDataType type,
                                        ArrayRef<int64_t> shape) {
  uint64_t bytes = type.bits / 8;
  for (int64_t size : shape)
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);
  constexpr uint64_t kHugePage = 2 << 20;
  bool isHuge = bytes >= 2 * kHugePage;
  std::unique_ptr<llvm::WritableMemoryBuffer> data;
  if (bytes <= std::numeric_limits<int64_t>::max())
    data = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
        bytes, "", llvm::Align(isHuge ? kHugePage : 64));
  if (!data)
    return llvm::createStringError("out of memory for a tensor of shape " +
                                   toString(shape));
  // NumPy asks for the same. It spares most misses of the TLB.
  if (isHuge)
    madvise(data->getBufferStart(), bytes, MADV_HUGEPAGE);
  return Tensor{type, llvm::to_vector(shape), std::move(data)};
}

DLTensor Tensor::getView() {
  return {data ? const_cast<char *>(getBytes().data()) : nullptr,
          {kDLCPU, 0},
          static_cast<int>(shape.size()),
          type,
          shape.data(),
          nullptr,
          0};
}

std::string vox::getTypeName(DLDataType type) {
  std::string bits = std::to_string(type.bits);
  switch (type.code) {
  case kDLInt:
    return "i" + bits;
  case kDLUInt:
    return "ui" + bits;
  case kDLFloat:
    return "f" + bits;
  case kDLBfloat:
    return "bf" + bits;
  case kDLComplex:
    return "complex<f" + std::to_string(type.bits / 2) + ">";
  default:
    return "i1";
  }
}
