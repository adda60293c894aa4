//===- Memory.cpp - Loads and stores of vectors ---------------------------===//

#include "Codegen/Emit/Memory.h"
#include "Codegen/Emit/LineAligner.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::vox;

Buffer vox::viewBuffer(IndexBuilder &ib, Value memref, Indices extents) {
  auto type = cast<MemRefType>(memref.getType());
  Buffer buffer = Buffer::getRowMajor(extents);
  buffer.flat = memref;
  if (!type.getLayout().isIdentity()) {
    auto parts = memref::ExtractStridedMetadataOp::create(ib, memref);
    buffer.flat = parts.getBaseBuffer();
    buffer.offset = ib.indices.getSymbol(parts.getConstifiedMixedOffset());
    for (auto [stride, given] :
         llvm::zip_equal(buffer.strides, parts.getConstifiedMixedStrides()))
      stride = ib.indices.getSymbol(given);
  }
  for (Index &extent : extents)
    extent = extent - 1;
  OpFoldResult size = ib.emit(buffer.getAddress(ib.indices, extents) + 1);
  buffer.flat = memref::ReinterpretCastOp::create(
      ib, MemRefType::get(ShapedType::kDynamic, type.getElementType()),
      buffer.flat, ib.getIndexAttr(0), ArrayRef(size),
      ArrayRef<OpFoldResult>(ib.getIndexAttr(1)));
  return buffer;
}

Index vox::getByteAddress(IndexBuilder &ib, Value flat, const Index &address) {
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(ib, flat);
  return ib.indices.getSymbol(base) + address * getElementSize(flat);
}

Value vox::isAligned(IndexBuilder &ib, Value flat, Value index, int64_t bytes,
                     const Index &odd) {
  Index byte = getByteAddress(ib, flat, ib.indices.getSymbol(index));
  Value excess = arith::AndIOp::create(
      ib, arith::OrIOp::create(ib, ib.emit(byte), ib.emit(odd)),
      ib.emit(bytes - 1));
  return arith::CmpIOp::create(ib, arith::CmpIPredicate::eq, excess,
                               ib.emit(0));
}

static Value getZeros(IndexBuilder &ib, VectorType type) {
  return arith::ConstantOp::create(ib, ib.getZeroAttr(type));
}

/// Asks for the lines that lie ahead of `count` elements from `address`.
static void prefetch(IndexBuilder &ib, const Buffer &buffer,
                     const Index &address, int64_t count, bool isWrite) {
  int64_t size = getElementSize(buffer.flat), lead = buffer.prefetchBytes;
  for (int64_t byte = 0; lead && byte < count * size; byte += kCacheLine)
    memref::PrefetchOp::create(ib, buffer.flat,
                               ib.emit(address + (lead + byte) / size), isWrite,
                               /*localityHint=*/3, /*isDataCache=*/true);
}

/// Loads `count` adjacent words. One word is a scalar.
static Value loadChunk(IndexBuilder &ib, const Buffer &buffer,
                       const Index &address, int64_t count, int64_t wordSize,
                       Value mask) {
  Value index = ib.emit(address, buffer.addresses);
  if (count * wordSize == 1 && !mask)
    return memref::LoadOp::create(ib, buffer.flat, index);
  auto type =
      VectorType::get(count * wordSize, getElementTypeOrSelf(buffer.flat));
  if (mask)
    return vector::MaskedLoadOp::create(ib, type, buffer.flat, index, mask,
                                        getZeros(ib, type));
  Value chunk = vector::LoadOp::create(ib, type, buffer.flat, index);
  prefetch(ib, buffer, address, count * wordSize, /*isWrite=*/false);
  if (wordSize == 1)
    return chunk;
  chunk = vector::BitCastOp::create(
      ib, VectorType::get(count, ib.getIntegerType(8 * wordSize)), chunk);
  return count == 1 ? vector::ExtractOp::create(ib, chunk, 0) : chunk;
}

/// Returns the starts of chunks of `width` in `range` that cover the sorted
/// `offsets`. Chunks start on a grid, so that neighbouring taps share them.
static SmallVector<int64_t> coverWithChunks(ArrayRef<int64_t> offsets,
                                            Interval range, int64_t width) {
  SmallVector<int64_t> starts;
  for (int64_t offset : offsets)
    if (starts.empty() || offset >= starts.back() + width)
      starts.push_back(std::min(offset - (offset - range.low) % width,
                                range.high + 1 - width));
  return starts;
}

namespace {
/// The contiguous loads that hold some lanes.
struct Chunks {
  SmallVector<int64_t> starts;
  int64_t width;
  /// Whether they are so many that each lane is better loaded by itself.
  bool isScattered;
};
} // namespace

/// `sorted` has the offset of each lane, in words.
static Chunks planChunks(const Buffer &buffer, ArrayRef<int64_t> sorted,
                         const LoadOptions &options) {
  auto lanes = static_cast<int64_t>(sorted.size());
  int64_t wordSize = options.wordSize,
          span = sorted.back() - sorted.front() + 1;
  // Chunks that start on the grid of the neighbouring taps can be shared with
  // those. But if one unaligned load holds all lanes, that is better still.
  Interval around = options.around;
  if (options.mask || (span <= lanes && !buffer.alignedBytes))
    around = {0, 0};
  Interval range{sorted.front() + around.low / wordSize,
                 sorted.back() + around.high / wordSize};
  span = range.high - range.low + 1;
  int64_t width = floorToPowerOf2(span);
  // A chunk takes a load and a shuffle, and so does a lane by itself.
  int64_t maxChunks = std::max(lanes / 4, std::clamp<int64_t>(lanes / 2, 2, 8));
  if (buffer.alignedBytes) {
    width = std::min(span % 4 ? width : span & -span,
                     buffer.alignedBytes /
                         (wordSize * getElementSize(buffer.flat)));
    maxChunks = width > 1 ? lanes - 1 : 0;
  } else {
    width = std::min(width, lanes);
  }
  SmallVector<int64_t> starts = coverWithChunks(sorted, range, width);
  bool isScattered = static_cast<int64_t>(starts.size()) > maxChunks ||
                     !hasVectorLayout(buffer.flat);
  return {starts, width, isScattered};
}

Value vox::gatherLanes(IndexBuilder &ib, const Buffer &buffer, Value addresses,
                       Value mask) {
  auto type =
      VectorType::get(getLanes(mask), getElementTypeOrSelf(buffer.flat));
  return vector::GatherOp::create(ib, type, buffer.flat, ib.emit(0), addresses,
                                  mask, getZeros(ib, type));
}

/// Moves the lanes that a constant `mask` turns off to where a load is
/// harmless. Returns whether it could.
static bool dropMask(const Buffer &buffer, MutableArrayRef<int64_t> offsets,
                     Value mask) {
  DenseIntElementsAttr constant;
  if (!matchPattern(mask, m_Constant(&constant)))
    return false;
  auto isOn = llvm::to_vector(constant.getValues<bool>());
  auto [least, most] = std::minmax_element(offsets.begin(), offsets.end());
  int64_t span = *most - *least + 1;
  assert(llvm::is_contained(isOn, true) && "no lane takes this branch");
  if (buffer.isScratch && span * getElementSize(buffer.flat) <= kScratchPadding)
    return true;
  // One masked load is as fast as a plain one.
  if (span == static_cast<int64_t>(offsets.size()) &&
      hasVectorLayout(buffer.flat))
    return false;
  int64_t harmless = offsets[llvm::find(isOn, true) - isOn.begin()];
  for (auto [offset, isLaneOn] : llvm::zip_equal(offsets, isOn))
    offset = isLaneOn ? offset : harmless;
  return true;
}

Value vox::loadLanes(IndexBuilder &ib, const Buffer &buffer,
                     const Index &address, ArrayRef<int64_t> byteOffsets,
                     const LoadOptions &options) {
  assert(!byteOffsets.empty() && "a load needs a lane");
  int64_t wordSize = options.wordSize;
  auto offsets = llvm::map_to_vector(
      byteOffsets, [&](int64_t offset) { return offset / wordSize; });
  Value mask = options.mask;
  if (mask && dropMask(buffer, offsets, mask))
    mask = nullptr;
  // Masked loads are slow on most processors, and scratch is padded. So clamp
  // the address instead, which changes it only if all lanes are off.
  Index first = address;
  auto [least, most] = std::minmax_element(offsets.begin(), offsets.end());
  if (mask && buffer.isScratch &&
      (*most - *least + 1) * getElementSize(buffer.flat) <= kScratchPadding) {
    first = ib.clamp(address, -*most, buffer.elements - *least);
    mask = nullptr;
  }
  auto load = [&](int64_t offset, int64_t count, Value chunkMask = nullptr) {
    return loadChunk(ib, buffer, first + offset * wordSize, count, wordSize,
                     chunkMask);
  };
  auto lanes = static_cast<int64_t>(offsets.size());
  SmallVector<int64_t> sorted(offsets);
  llvm::sort(sorted);
  if (sorted.front() == sorted.back() && !mask)
    return ib.broadcast(load(offsets.front(), 1), lanes);

  auto [starts, width, isScattered] = planChunks(buffer, sorted, options);
  if (mask && (isScattered || llvm::adjacent_find(sorted) != sorted.end())) {
    Value distances = arith::ConstantOp::create(
        ib, DenseIntElementsAttr::get(VectorType::get(lanes, ib.getIndexType()),
                                      offsets));
    Value base = ib.broadcast(ib.emit(address), lanes);
    return gatherLanes(ib, buffer, arith::AddIOp::create(ib, base, distances),
                       mask);
  }
  if (isScattered) {
    auto elements = llvm::map_to_vector(
        offsets, [&](int64_t offset) { return load(offset, 1); });
    return vector::FromElementsOp::create(
        ib, VectorType::get(lanes, elements.front().getType()), elements);
  }

  // LLVM merges these shuffles into as few as the machine needs.
  Value result;
  for (int64_t start : starts) {
    SmallVector<int64_t> spread, blend, takers(width, lanes);
    for (auto [lane, offset] : llvm::enumerate(offsets)) {
      bool isHere = start <= offset && offset < start + width;
      spread.push_back(isHere ? offset - start
                              : vector::ShuffleOp::kPoisonIndex);
      blend.push_back(static_cast<int64_t>(lane) + (isHere ? lanes : 0));
      if (isHere)
        takers[offset - start] = static_cast<int64_t>(lane);
    }
    Value chunkMask;
    if (mask)
      chunkMask = ib.createOrFold<vector::ShuffleOp>(
          mask, getZeros(ib, cast<VectorType>(mask.getType())), takers);
    Value chunk = load(start, width, chunkMask);
    chunk = ib.createOrFold<vector::ShuffleOp>(chunk, chunk, spread);
    result =
        result ? vector::ShuffleOp::create(ib, result, chunk, blend) : chunk;
  }
  return result;
}

void vox::storeLanes(IndexBuilder &ib, const Buffer &buffer,
                     const Index &address, Value value, bool mayStream) {
  int64_t elementSize = getElementSize(buffer.flat);
  if (int64_t width = buffer.alignedBytes / elementSize;
      width && getLanes(value) > width) {
    for (int64_t first = 0; first < getLanes(value); first += width)
      storeLanes(ib, buffer, address + first,
                 vector::ShuffleOp::create(
                     ib, value, value,
                     llvm::to_vector(llvm::seq(first, first + width))),
                 mayStream);
    return;
  }
  Value index = ib.emit(address, buffer.addresses);
  if (getLanes(value) == 1) {
    memref::StoreOp::create(ib, value, buffer.flat, index);
    return;
  }
  auto store = [&] {
    return vector::StoreOp::create(ib, value, buffer.flat, index);
  };
  int64_t alignment =
      std::min<int64_t>(getLanes(value) * elementSize, kCacheLine);
  auto storeInCache = [&] {
    prefetch(ib, buffer, address, getLanes(value), /*isWrite=*/true);
    store();
  };
  if (!buffer.isStreamed || !mayStream ||
      alignment < (buffer.prefetchBytes ? kCacheLine : kLeastStreamedBytes))
    return storeInCache();

  // Only aligned vectors can bypass the cache. An odd address fails that test,
  // so one branch also stands for the decision to stream.
  auto isStreamable = [&](Value condition, int64_t bytes) {
    return isAligned(ib, buffer.flat, index, bytes, ib.select(condition, 0, 1));
  };
  auto stream = [&](int64_t bytes) {
    vector::StoreOp streamed = store();
    streamed.setNontemporal(true);
    streamed.setAlignment(bytes);
  };
  auto streamParts = [&] {
    if (buffer.aligner)
      buffer.aligner->store(ib, address, value);
    else
      stream(kLeastStreamedBytes);
  };
  bool hasParts = buffer.aligner ? getLanes(value) * elementSize == kCacheLine
                                 : alignment > kLeastStreamedBytes;
  ib.emitIf(
      isStreamable(buffer.isStreamed, alignment), [&] { stream(alignment); },
      [&] {
        if (!buffer.isStreamedInParts || !hasParts)
          return storeInCache();
        ib.emitIf(isStreamable(buffer.isStreamedInParts, kLeastStreamedBytes),
                  streamParts, storeInCache);
      });
}
