//===- SharedMemory.cpp - The stages of a tile on a GPU -------------------===//

#include "Codegen/Analysis/SharedMemory.h"
#include "Codegen/Analysis/Elements.h"

using namespace mlir;
using namespace mlir::vox;

std::optional<SharedMemory>
SharedMemory::plan(const Sweep &sweep, const Indices &tile, int64_t alignment) {
  // This keeps the sum from overflowing, and is past any size that fits.
  constexpr int64_t kTooMany = 1 << 24;
  SharedMemory shared;
  for (const Sweep::Part &part : sweep.getMembers()) {
    if (!part.hasScratch())
      continue;
    int64_t elements = 1;
    for (const Sweep::Axis &axis : part.axes) {
      int64_t size = axis.count(axis.needed, tile).getConstant().value_or(0);
      if (size < 1)
        return std::nullopt;
      elements = std::min(elements * std::min(size, kTooMany), kTooMany);
    }
    if (part.isInMemory())
      return std::nullopt;
    for (Value result : part.node->values) {
      shared.offsets[result] = shared.bytes;
      shared.bytes += static_cast<int64_t>(
          llvm::alignTo(elements * getElementSize(result), alignment));
    }
  }
  return shared;
}
