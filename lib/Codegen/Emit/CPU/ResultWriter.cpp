//===- ResultWriter.cpp - How a kernel's result gets to memory ------------===//

#include "Codegen/Emit/CPU/ResultWriter.h"

using namespace mlir;
using namespace mlir::vox;

/// The ends of a smaller box cost too much, and a larger one leaves the cache.
static constexpr int64_t kMinCollectedBytes = 1 << 10,
                         kMaxCollectedBytes = 256 << 10;

/// The bytes from `address` of `flat` to the start of a cache line.
static Index getBytesToLine(IndexBuilder &ib, Value flat,
                            const Index &address) {
  Index byte = getByteAddress(ib, flat, address);
  Value bytes =
      arith::AndIOp::create(ib, ib.emit(byte * -1), ib.emit(kCacheLine - 1));
  return ib.indices.getSymbol(bytes, {0, kCacheLine - 1});
}

/// Copies `count` adjacent elements. Whole lines of `to` may be streamed.
static void copyContiguous(IndexBuilder &ib, const Buffer &from,
                           const Index &source, const Buffer &to,
                           const Index &target, const Index &count) {
  IndexContext &indices = ib.indices;
  int64_t elementSize = getElementSize(to.flat);
  int64_t line = hasVectorLayout(to.flat) ? kCacheLine / elementSize : 1;
  auto copy = [&](const Index &first, int64_t lanes, bool mayStream) {
    Value elements =
        loadLanes(ib, from, source + first, llvm::to_vector(llvm::seq(lanes)));
    storeLanes(ib, to, target + first, elements, mayStream);
  };
  // Two stores that overlap cover part of a line, and touch no other.
  auto copyPart = [&](const Index &begin, const Index &end) {
    for (int64_t lanes = line / 2; lanes > 0; lanes /= 2)
      ib.emitIf(
          ib.areNonNegative({end - begin - lanes, begin - end + 2 * lanes - 1}),
          [&] {
            copy(begin, lanes, false);
            copy(end - lanes, lanes, false);
          });
  };

  Index begin = 0;
  if (line > 1)
    begin = ib.min(
        indices.floorDiv(getBytesToLine(ib, to.flat, target), elementSize),
        count);
  Index end = ib.materialize(
      count - indices.mod(ib.materialize(count - begin, {0}), line));
  copyPart(0, begin);
  ib.emitIf(ib.areNonNegative(end - begin - 1), [&] {
    ib.emitLoop(begin, end, line,
                [&](const Index &first) { copy(first, line, true); });
  });
  copyPart(end, count);
}

void vox::copyBox(IndexBuilder &ib, const Buffer &from, const Buffer &to,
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
      return copyContiguous(
          ib, from, ib.materialize(from.getAddress(ib.indices, position)), to,
          ib.materialize(to.getAddress(ib.indices, position)),
          ib.materialize(count));
    ib.emitLoop(0, box.size[axis], 1, [&](const Index &index) {
      position[axis] = box.low[axis] + index;
      emitLoops(axis + 1);
    });
  };
  ib.emitIf(ib.arePositive(box.size), [&] { emitLoops(0); });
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

ResultWriter::ResultWriter(IndexBuilder &ib, const Buffer &result,
                           const Indices &size, const Index &pieceLength,
                           const Index &workers)
    : ib(ib), result(result) {
  int64_t elementSize = getElementSize(result.flat);
  if (!result.isStreamed || !hasVectorLayout(result.flat) || elementSize > 8)
    return;

  Index count = product(size), bytes = count * elementSize, span = 1;
  for (auto [length, stride] : llvm::zip_equal(size, result.strides))
    span = span + (length - 1) * stride;
  Index piece = pieceLength * elementSize,
        ragged = ib.indices.mod(piece, kCacheLine);
  Index offset = getBytesToLine(ib, result.flat, result.offset);
  Index stretch = getStretch(result, size) * elementSize;
  Value fillsLines = ib.createOrFold<arith::OrIOp>(
      ib.areNonNegative({ragged * -1, stretch - kMinCollectedBytes}),
      ib.areNonNegative(piece - kLongPiece));
  Value isDirect = ib.emitAnd(
      fillsLines,
      ib.areNonNegative({ib.indices.mod(offset, kLeastStreamedBytes) * -1,
                         ib.indices.mod(piece, kLeastStreamedBytes) * -1}));
  if (!isZeroInteger(isDirect))
    this->result.isStreamedInParts = ib.emitAnd(isDirect, result.isStreamed);

  Value fits =
      ib.areNonNegative({count - span, span - count, bytes - kMinCollectedBytes,
                         bytes * -1 + kMaxCollectedBytes});
  // Claiming the lines is faster than collecting them.
  if (isZeroInteger(fits) || result.prefetchBytes)
    return;
  isCollected =
      ib.emitAnd(ib.emitAnd(fits, ib.areNonNegative(ragged + offset - 1)),
                 ib.emitAnd(ib.emitNot(isDirect), result.isStreamed));
  perWorker = ib.select(isCollected,
                        ib.indices.ceilDiv(count, kCacheLine) * kCacheLine, 0);
  scratch = memref::AllocOp::create(ib, cast<MemRefType>(result.flat.getType()),
                                    ib.emit(perWorker * workers),
                                    ib.getI64IntegerAttr(kCacheLine));
}

void ResultWriter::beginWorker() {
  if (result.isStreamedInParts && result.prefetchBytes)
    result.aligner = &aligner.emplace(ib, result.flat);
}

void ResultWriter::endWorker() {
  if (aligner)
    aligner->flush(ib);
}

Buffer ResultWriter::begin(const Box &box, const Index &worker) {
  if (!isCollected)
    return result;
  // A collected box is contiguous, so the result's strides serve for it too.
  Index start = result.getAddress(ib.indices, box.low);
  Buffer target = result;
  target.flat = arith::SelectOp::create(ib, isCollected, scratch, result.flat);
  target.offset =
      result.offset + ib.select(isCollected, worker * perWorker - start, 0);
  target.isStreamed = arith::XOrIOp::create(ib, result.isStreamed, isCollected);
  return target;
}

void ResultWriter::finish(const Box &box, const Index &worker) {
  if (!isCollected)
    return;
  Value hasElements = ib.arePositive(box.size);
  ib.emitIf(ib.emitAnd(hasElements, isCollected), [&] {
    copyContiguous(ib, {scratch}, worker * perWorker, result,
                   ib.materialize(result.getAddress(ib.indices, box.low)),
                   ib.materialize(product(box.size)));
  });
}

void ResultWriter::emitDealloc() {
  if (scratch)
    memref::DeallocOp::create(ib, scratch);
}
