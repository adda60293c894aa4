//===- Scratch.cpp - The layout of a stage that stays in the cache --------===//

#include "Codegen/Analysis/Scratch.h"

using namespace mlir;
using namespace mlir::vox;

/// Rounds a row up to whole cache lines of `line` elements. If that gives a
/// multiple of 16 lines, it adds one: rows so far apart would all compete for
/// the same few sets of the cache.
static Index padRow(IndexContext &indices, const Index &elements,
                    int64_t line) {
  constexpr int64_t kConflictingLines = 16;
  Index lines = indices.ceilDiv(elements, line);
  bool conflicts = lines.getConstant().value_or(1) % kConflictingLines == 0;
  return (lines + (conflicts ? 1 : 0)) * line;
}

Scratch::Scratch(IndexContext &indices, const Sweep::Part &part,
                 ArrayRef<int64_t> order, const Indices &tile,
                 const Indices &step,
                 function_ref<Index(const Index &)> materialize) {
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
    Indices covered = step;
    for (int64_t dim : inner)
      if (axis.slopes[dim] != 0) {
        spansTile[i] = true;
        covered = tile;
      }
    Index size = axis.count(spansTile[i] ? axis.needed : axis.held, covered);
    if (size.getConstant().value_or(1) < 1)
      size = 1;
    if (isRing)
      buffer.ring->capacity = *size.getConstant();
    else if (indices.isNonNegative(size - part.node->extents[i]))
      size = part.node->extents[i];

    // If this axis is computed one row at a time, no vector goes on from a row
    // into the next, so each row can start on a cache line.
    bool isRowByRow = isRing || axis.count(axis.fresh, step) == 1;
    if (size != 1 && isRowByRow && elements != 1)
      elements = materialize(padRow(indices, elements, kCacheLine / narrowest));
    // An axis of one slot gets the stride 0, which drops it from all addresses.
    buffer.strides[i] = size == 1 ? 0 : elements;
    elements =
        elements * (size.getTerms().size() > 1 ? materialize(size) : size);
  }
}
