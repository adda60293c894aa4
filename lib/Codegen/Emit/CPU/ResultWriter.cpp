//===- ResultWriter.cpp - How a kernel's result gets to memory ------------===//

#include "Codegen/Emit/CPU/ResultWriter.h"

using namespace mlir;
using namespace mlir::vox;

/// The ends of a smaller box cost too much, and a larger one leaves the cache.
static constexpr int64_t kMinCollectedBytes = 1 << 10,
                         kMaxCollectedBytes = 256 << 10;

/// The bytes from `address` of `flat` to the start of a cache line.
static Index getBytesToLine(IndexBuilder &b, Value flat, const Index &address) {
  Index byte = getByteAddress(b, flat, address);
  Value bytes =
      arith::AndIOp::create(b, b.emit(byte * -1), b.emit(kCacheLine - 1));
  return b.indices.getSymbol(bytes, {0, kCacheLine - 1});
}

/// Copies `count` adjacent elements. Whole lines of `to` may be streamed.
static void copyRun(IndexBuilder &b, const Buffer &from, const Index &source,
                    const Buffer &to, const Index &target, const Index &count) {
  IndexContext &indices = b.indices;
  int64_t elementSize = getElementSize(to.flat);
  int64_t line = hasVectorLayout(to.flat) ? kCacheLine / elementSize : 1;
  auto copy = [&](const Index &first, int64_t lanes, bool mayStream) {
    Value elements =
        loadLanes(b, from, source + first, llvm::to_vector(llvm::seq(lanes)));
    storeLanes(b, to, target + first, elements, mayStream);
  };
  // Two stores that overlap cover part of a line, and touch no other.
  auto copyPart = [&](const Index &begin, const Index &end) {
    for (int64_t lanes = line / 2; lanes > 0; lanes /= 2)
      b.emitIf(
          b.areNonNegative({end - begin - lanes, begin - end + 2 * lanes - 1}),
          [&] {
            copy(begin, lanes, false);
            copy(end - lanes, lanes, false);
          });
  };

  Index begin = 0;
  if (line > 1)
    begin =
        b.min(indices.floorDiv(getBytesToLine(b, to.flat, target), elementSize),
              count);
  Index end = b.pin(count - indices.mod(b.pin(count - begin, {0}), line));
  copyPart(0, begin);
  b.emitIf(b.areNonNegative(end - begin - 1), [&] {
    b.emitLoop(begin, end, line,
               [&](const Index &first) { copy(first, line, true); });
  });
  copyPart(end, count);
}

void vox::copyBox(IndexBuilder &b, const Buffer &from, const Buffer &to,
                  const Box &box) {
  size_t loops = box.size.size();
  Index count = 1;
  for (; loops > 0; --loops) {
    size_t axis = loops - 1;
    if (box.size[axis] != 1 &&
        (from.strides[axis] != count || to.strides[axis] != count ||
         (from.ring && from.ring->axis == axis)))
      break;
    count = count * box.size[axis];
  }
  Indices position = box.low;
  std::function<void(size_t)> emitLoops = [&](size_t axis) {
    if (axis == loops)
      return copyRun(b, from, b.pin(from.getAddress(b.indices, position)), to,
                     b.pin(to.getAddress(b.indices, position)), b.pin(count));
    b.emitLoop(0, box.size[axis], 1, [&](const Index &index) {
      position[axis] = box.low[axis] + index;
      emitLoops(axis + 1);
    });
  };
  b.emitIf(b.areNonNegative(llvm::map_to_vector<0>(
               box.size, [](const Index &size) { return size - 1; })),
           [&] { emitLoops(0); });
}

/// The elements that lie side by side at the end of a box of `size`.
static Index getStretch(const Buffer &result, const Indices &size) {
  Index stretch = 1;
  for (size_t dim : llvm::reverse(llvm::seq(size.size()))) {
    if (size[dim] != 1 && result.strides[dim] != stretch)
      break;
    stretch = stretch * size[dim];
  }
  return stretch;
}

ResultWriter::ResultWriter(IndexBuilder &b, const Buffer &result,
                           const Indices &size, const Index &pieceLength,
                           const Index &workers)
    : b(b), result(result) {
  int64_t elementSize = getElementSize(result.flat);
  if (!result.isStreamed || !hasVectorLayout(result.flat) || elementSize > 8)
    return;

  Index count = product(size), bytes = count * elementSize, span = 1;
  for (auto [length, stride] : llvm::zip_equal(size, result.strides))
    span = span + (length - 1) * stride;
  Index piece = pieceLength * elementSize,
        ragged = b.indices.mod(piece, kCacheLine);
  Index offset = getBytesToLine(b, result.flat, result.offset);
  Index stretch = getStretch(result, size) * elementSize;
  Value fillsLines = b.createOrFold<arith::OrIOp>(
      b.areNonNegative({ragged * -1, stretch - kMinCollectedBytes}),
      b.areNonNegative(piece - kLongPiece));
  Value isDirect = b.both(
      fillsLines,
      b.areNonNegative({b.indices.mod(offset, kLeastStreamedBytes) * -1,
                        b.indices.mod(piece, kLeastStreamedBytes) * -1}));
  if (!isZeroInteger(isDirect))
    this->result.isStreamedInParts = b.both(isDirect, result.isStreamed);

  Value fits =
      b.areNonNegative({count - span, span - count, bytes - kMinCollectedBytes,
                        bytes * -1 + kMaxCollectedBytes});
  // Claiming the lines is faster than collecting them.
  if (isZeroInteger(fits) || result.prefetchBytes)
    return;
  isCollected = b.both(b.both(fits, b.areNonNegative(ragged + offset - 1)),
                       b.both(b.negate(isDirect), result.isStreamed));
  share = b.select(isCollected,
                   b.indices.ceilDiv(count, kCacheLine) * kCacheLine, 0);
  scratch = memref::AllocOp::create(b, cast<MemRefType>(result.flat.getType()),
                                    b.emit(share * workers),
                                    b.getI64IntegerAttr(kCacheLine));
}

void ResultWriter::beginWorker() {
  if (result.isStreamedInParts && result.prefetchBytes)
    result.held = &held.emplace(b, result.flat);
}

void ResultWriter::endWorker() {
  if (held)
    held->flush(b);
}

Buffer ResultWriter::begin(const Box &box, const Index &worker) {
  if (!isCollected)
    return result;
  // A collected box is contiguous, so the result's strides serve for it too.
  Index start = result.getAddress(b.indices, box.low);
  Buffer target = result;
  target.flat = arith::SelectOp::create(b, isCollected, scratch, result.flat);
  target.offset =
      result.offset + b.select(isCollected, worker * share - start, 0);
  target.isStreamed = arith::XOrIOp::create(b, result.isStreamed, isCollected);
  return target;
}

void ResultWriter::finish(const Box &box, const Index &worker) {
  if (!isCollected)
    return;
  Value hasElements = b.areNonNegative(llvm::map_to_vector<0>(
      box.size, [](const Index &size) { return size - 1; }));
  b.emitIf(b.both(hasElements, isCollected), [&] {
    copyRun(b, {scratch}, worker * share, result,
            b.pin(result.getAddress(b.indices, box.low)),
            b.pin(product(box.size)));
  });
}

void ResultWriter::emitDealloc() {
  if (scratch)
    memref::DeallocOp::create(b, scratch);
}
