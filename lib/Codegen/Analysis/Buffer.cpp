//===- Buffer.cpp - Where the elements of a tensor lie --------------------===//

#include "Codegen/Analysis/Buffer.h"

using namespace mlir;
using namespace mlir::vox;

Buffer Buffer::getRowMajor(ArrayRef<Index> shape) {
  Buffer buffer;
  for (size_t dim : llvm::seq(shape.size()))
    buffer.strides.push_back(product(shape.drop_front(dim + 1)));
  return buffer;
}

Index Buffer::getAddress(IndexContext &indices,
                         ArrayRef<Index> position) const {
  assert(position.size() == strides.size() &&
         "a position needs an index for each axis");
  Index address = offset;
  for (auto [axis, index, stride] : llvm::enumerate(position, strides)) {
    bool wraps = ring && ring->axis == axis;
    address =
        address + (wraps ? indices.mod(index, ring->capacity) : index) * stride;
  }
  return address;
}
