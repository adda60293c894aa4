//===- ResultWriter.cpp - How a kernel's result gets to memory ------------===//

#include "Codegen/CPU/ResultWriter.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::vox;

/// The ends of a smaller tile cost too much, and a larger one leaves the cache.
static constexpr int64_t kMinCollectedBytes = 1 << 10,
                         kMaxCollectedBytes = 256 << 10;

/// The bytes from `address` of `flat` to the start of a cache line.
static Index getBytesToLine(IndexBuilder &b, Value flat, const Index &address) {
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(b, flat);
  Index byte = b.indices.getSymbol(base) + address * getElementSize(flat);
  Value bytes =
      arith::AndIOp::create(b, b.emit(byte * -1), b.emit(kCacheLine - 1));
  return b.indices.getSymbol(bytes, {0, kCacheLine - 1});
}

ResultWriter::ResultWriter(IndexBuilder &b, const Job &first,
                           const Index &pieceBytes, const Index &workers)
    : b(b), result(first.getResultBuffer()),
      elementSize(getElementSize(result.flat)),
      vectorBytes(first.machine.vectorBytes) {
  if (!result.isStreamed || !hasVectorLayout(result.flat) || elementSize > 8)
    return;

  Index count = product(first.box.size), bytes = count * elementSize, span = 1;
  for (auto [size, stride] : llvm::zip_equal(first.box.size, result.strides))
    span = span + (size - 1) * stride;
  Value fits =
      b.areNonNegative({count - span, span - count, bytes - kMinCollectedBytes,
                        bytes * -1 + kMaxCollectedBytes});
  if (isZeroInteger(fits))
    return;
  Index misfit = b.indices.mod(pieceBytes, kCacheLine) +
                 getBytesToLine(b, result.flat, result.offset);
  isCollected = b.createOrFold<arith::AndIOp>(
      b.createOrFold<arith::AndIOp>(b.areNonNegative(misfit - 1), fits),
      result.isStreamed);
  share = b.select(isCollected,
                   b.indices.ceilDiv(count, kCacheLine) * kCacheLine, 0);
  scratch = memref::AllocOp::create(b, cast<MemRefType>(result.flat.getType()),
                                    b.emit(share * workers),
                                    b.getI64IntegerAttr(kCacheLine));
}

void ResultWriter::emitTile(const Box &tile, const Index &worker,
                            function_ref<void(const Buffer &)> compute) {
  if (!isCollected)
    return compute(result);
  // A collected tile is contiguous, so the result's strides serve for it too.
  Index start = b.pin(result.getAddress(b.indices, tile.low));
  Buffer target = result;
  target.flat = arith::SelectOp::create(b, isCollected, scratch, result.flat);
  target.offset =
      result.offset + b.select(isCollected, worker * share - start, 0);
  target.isStreamed = arith::XOrIOp::create(b, result.isStreamed, isCollected);
  compute(target);
  b.emitIf(isCollected, [&] {
    emitFlush({scratch, worker * share, {}}, start, b.pin(product(tile.size)));
  });
}

/// Copies `count` elements to the result, from its address `to` on.
void ResultWriter::emitFlush(const Buffer &from, const Index &to,
                             const Index &count) {
  IndexContext &indices = b.indices;
  int64_t line = kCacheLine / elementSize;
  auto copy = [&](const Index &first, int64_t lanes, bool mayStream) {
    Value elements = loadLanes(b, from, from.offset + first,
                               llvm::to_vector(llvm::seq(lanes)));
    storeLanes(b, result, to + first, elements, mayStream);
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

  Index begin = b.min(
      indices.floorDiv(getBytesToLine(b, result.flat, to), elementSize), count);
  Index rest = b.pin(count - begin);
  indices.assumeAtLeast(rest, 0);
  Index end = b.pin(count - indices.mod(rest, line));
  copyPart(0, begin);
  b.emitIf(b.areNonNegative(end - begin - 1), [&] {
    b.emitLoop(begin, end, vectorBytes / elementSize, [&](const Index &first) {
      copy(first, vectorBytes / elementSize, true);
    });
  });
  copyPart(end, count);
}

void ResultWriter::emitFence() {
  if (result.isStreamed)
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::seq_cst);
}

void ResultWriter::emitDealloc() {
  if (scratch)
    memref::DeallocOp::create(b, scratch);
}
