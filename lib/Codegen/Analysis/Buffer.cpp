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
  Index address = offset;
  for (auto [axis, index, stride] : llvm::enumerate(position, strides)) {
    bool wraps = ring && ring->axis == axis;
    address =
        address + (wraps ? indices.mod(index, ring->capacity) : index) * stride;
  }
  return address;
}

/// Rounds a row up to whole cache lines. An odd number of them keeps the rows
/// of a ring from competing for the same sets of the cache.
static Index padRow(IndexContext &indices, const Index &elements,
                    int64_t line) {
  constexpr int64_t kConflictingLines = 16;
  Index lines = indices.ceilDiv(elements, line);
  bool conflicts = lines.getConstant().value_or(1) % kConflictingLines == 0;
  return (lines + (conflicts ? 1 : 0)) * line;
}

Scratch::Scratch(IndexContext &indices, const Sweep::Part &part,
                 ArrayRef<int64_t> order, const Indices &tile,
                 const Indices &step, function_ref<Index(const Index &)> pin) {
  // The outermost overlap gets the ring. Each of its slots has to outlast the
  // inner loops, so it holds all that those need of the tile.
  ArrayRef<int64_t> inner = order;
  while (!buffer.ring && !inner.empty()) {
    int64_t dim = inner.consume_front();
    for (auto [i, axis] : llvm::enumerate(part.axes))
      if (axis.sliding == dim && axis.getOverlap() > 0)
        buffer.ring = {static_cast<unsigned>(i), 0};
  }

  int64_t narrowest = kCacheLine;
  for (Value result : part.node->values)
    narrowest = std::min(narrowest, getElementSize(result));

  size_t rank = part.axes.size();
  buffer.isScratch = true;
  buffer.strides.resize(rank);
  spansTile.resize(rank);
  Index &elements = buffer.elements = 1;
  for (size_t i : llvm::reverse(llvm::seq(rank))) {
    const Sweep::Axis &axis = part.axes[i];
    bool isRing = buffer.ring && buffer.ring->axis == i;
    Indices reach = step;
    for (int64_t dim : inner)
      if (axis.steps[dim] != 0) {
        spansTile[i] = true;
        reach = tile;
      }
    Index size = axis.count(spansTile[i] ? axis.needed : axis.held, reach);
    if (size.getConstant().value_or(1) < 1)
      size = 1;
    if (isRing)
      buffer.ring->capacity = *size.getConstant();
    else if (indices.isNonNegative(size - part.node->extents[i]))
      size = part.node->extents[i];

    // No run of vectors goes on from one such row into the next.
    bool isRowByRow = isRing || axis.count(axis.fresh, step) == 1;
    if (size != 1 && isRowByRow && elements != 1)
      elements = pin(padRow(indices, elements, kCacheLine / narrowest));
    // Where only one position is ever asked for, its arithmetic can go.
    buffer.strides[i] = size == 1 ? 0 : elements;
    elements = elements * (size.getTerms().size() > 1 ? pin(size) : size);
  }
}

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
