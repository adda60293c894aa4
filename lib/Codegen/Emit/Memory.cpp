//===- Memory.cpp - Loads and stores of vectors ---------------------------===//

#include "Codegen/Emit/Memory.h"
#include "Codegen/Emit/HeldVector.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::vox;

Buffer vox::viewBuffer(IndexBuilder &b, Value memref, Indices extents) {
  auto type = cast<MemRefType>(memref.getType());
  Buffer buffer = Buffer::getRowMajor(extents);
  buffer.flat = memref;
  if (!type.getLayout().isIdentity()) {
    auto parts = memref::ExtractStridedMetadataOp::create(b, memref);
    buffer.flat = parts.getBaseBuffer();
    buffer.offset = b.indices.getSymbol(parts.getConstifiedMixedOffset());
    for (auto [stride, given] :
         llvm::zip_equal(buffer.strides, parts.getConstifiedMixedStrides()))
      stride = b.indices.getSymbol(given);
  }
  for (Index &extent : extents)
    extent = extent - 1;
  OpFoldResult size = b.emit(buffer.getAddress(b.indices, extents) + 1);
  buffer.flat = memref::ReinterpretCastOp::create(
      b, MemRefType::get(ShapedType::kDynamic, type.getElementType()),
      buffer.flat, b.getIndexAttr(0), ArrayRef(size),
      ArrayRef<OpFoldResult>(b.getIndexAttr(1)));
  return buffer;
}

Index vox::getByteAddress(IndexBuilder &b, Value flat, const Index &address) {
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(b, flat);
  return b.indices.getSymbol(base) + address * getElementSize(flat);
}

Value vox::isAligned(IndexBuilder &b, Value flat, Value index, int64_t bytes,
                     const Index &odd) {
  Index byte = getByteAddress(b, flat, b.indices.getSymbol(index));
  Value excess = arith::AndIOp::create(
      b, arith::OrIOp::create(b, b.emit(byte), b.emit(odd)), b.emit(bytes - 1));
  return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, excess, b.emit(0));
}

static Value getZeros(IndexBuilder &b, VectorType type) {
  return arith::ConstantOp::create(b, b.getZeroAttr(type));
}

/// Asks for the lines that lie ahead of `count` elements from `address`.
static void prefetch(IndexBuilder &b, const Buffer &buffer,
                     const Index &address, int64_t count, bool isWrite) {
  int64_t size = getElementSize(buffer.flat), lead = buffer.prefetchBytes;
  for (int64_t byte = 0; lead && byte < count * size; byte += kCacheLine)
    memref::PrefetchOp::create(b, buffer.flat,
                               b.emit(address + (lead + byte) / size), isWrite,
                               /*localityHint=*/3, /*isDataCache=*/true);
}

/// Loads `count` adjacent words. One word is a scalar.
static Value loadRun(IndexBuilder &b, const Buffer &buffer,
                     const Index &address, int64_t count, int64_t wordSize,
                     Value mask) {
  Value index = b.emit(address, buffer.addresses);
  if (count * wordSize == 1 && !mask)
    return memref::LoadOp::create(b, buffer.flat, index);
  auto type =
      VectorType::get(count * wordSize, getElementTypeOrSelf(buffer.flat));
  if (mask)
    return vector::MaskedLoadOp::create(b, type, buffer.flat, index, mask,
                                        getZeros(b, type));
  Value run = vector::LoadOp::create(b, type, buffer.flat, index);
  prefetch(b, buffer, address, count * wordSize, /*isWrite=*/false);
  if (wordSize == 1)
    return run;
  run = vector::BitCastOp::create(
      b, VectorType::get(count, b.getIntegerType(8 * wordSize)), run);
  return count == 1 ? vector::ExtractOp::create(b, run, 0) : run;
}

/// Returns the starts of runs of `width` in `range` that cover the sorted
/// `offsets`. Runs start on a grid, so that neighbouring taps share them.
static SmallVector<int64_t> coverWithRuns(ArrayRef<int64_t> offsets,
                                          Interval range, int64_t width) {
  SmallVector<int64_t> starts;
  for (int64_t offset : offsets)
    if (starts.empty() || offset >= starts.back() + width)
      starts.push_back(std::min(offset - (offset - range.low) % width,
                                range.high + 1 - width));
  return starts;
}

Value vox::gatherLanes(IndexBuilder &b, const Buffer &buffer, Value addresses,
                       Value mask) {
  auto type =
      VectorType::get(getLanes(mask), getElementTypeOrSelf(buffer.flat));
  return vector::GatherOp::create(b, type, buffer.flat, b.emit(0), addresses,
                                  mask, getZeros(b, type));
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
  if (buffer.isScratch && span * getElementSize(buffer.flat) <= kScratchSlack)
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

Value vox::loadLanes(IndexBuilder &b, const Buffer &buffer,
                     const Index &address, ArrayRef<int64_t> byteOffsets,
                     const LoadOptions &options) {
  int64_t wordSize = options.wordSize;
  auto offsets = llvm::map_to_vector(
      byteOffsets, [&](int64_t offset) { return offset / wordSize; });
  Value mask = options.mask;
  if (mask && dropMask(buffer, offsets, mask))
    mask = nullptr;
  // Few processors mask a load for free. If any lane is on, this moves nothing.
  Index first = address;
  auto [least, most] = std::minmax_element(offsets.begin(), offsets.end());
  if (mask && buffer.isScratch &&
      (*most - *least + 1) * getElementSize(buffer.flat) <= kScratchSlack) {
    first = b.clamp(address, -*most, buffer.elements - *least);
    mask = nullptr;
  }
  auto load = [&](int64_t offset, int64_t count, Value runMask = nullptr) {
    return loadRun(b, buffer, first + offset * wordSize, count, wordSize,
                   runMask);
  };
  auto lanes = static_cast<int64_t>(offsets.size());
  SmallVector<int64_t> sorted(offsets);
  llvm::sort(sorted);
  int64_t span = sorted.back() - sorted.front() + 1;
  if (span == 1 && !mask)
    return b.widen(load(offsets.front(), 1), lanes);

  // Where alignment is no concern, one load beats any that are shared.
  Interval around = options.around;
  if (options.mask || (span <= lanes && !buffer.alignedBytes))
    around = {0, 0};
  Interval range{sorted.front() + around.low / wordSize,
                 sorted.back() + around.high / wordSize};
  span = range.high - range.low + 1;
  auto width =
      static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(span)));
  // A run takes a load and a shuffle, and so does a lane by itself.
  int64_t maxRuns = std::max(lanes / 4, std::clamp<int64_t>(lanes / 2, 2, 8));
  if (buffer.alignedBytes) {
    width = std::min(span % 4 ? width : span & -span,
                     buffer.alignedBytes /
                         (wordSize * getElementSize(buffer.flat)));
    maxRuns = width > 1 ? lanes - 1 : 0;
  } else {
    width = std::min(width, lanes);
  }
  SmallVector<int64_t> starts = coverWithRuns(sorted, range, width);
  bool isScattered = static_cast<int64_t>(starts.size()) > maxRuns ||
                     !hasVectorLayout(buffer.flat);
  if (mask && (isScattered || llvm::adjacent_find(sorted) != sorted.end())) {
    Value distances = arith::ConstantOp::create(
        b, DenseIntElementsAttr::get(VectorType::get(lanes, b.getIndexType()),
                                     offsets));
    Value base = b.widen(b.emit(address), lanes);
    return gatherLanes(b, buffer, arith::AddIOp::create(b, base, distances),
                       mask);
  }
  if (isScattered) {
    auto elements = llvm::map_to_vector(
        offsets, [&](int64_t offset) { return load(offset, 1); });
    return vector::FromElementsOp::create(
        b, VectorType::get(lanes, elements.front().getType()), elements);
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
    Value runMask;
    if (mask)
      runMask = b.createOrFold<vector::ShuffleOp>(
          mask, getZeros(b, cast<VectorType>(mask.getType())), takers);
    Value run = load(start, width, runMask);
    run = b.createOrFold<vector::ShuffleOp>(run, run, spread);
    result = result ? vector::ShuffleOp::create(b, result, run, blend) : run;
  }
  return result;
}

void vox::storeLanes(IndexBuilder &b, const Buffer &buffer,
                     const Index &address, Value value, bool mayStream) {
  int64_t elementSize = getElementSize(buffer.flat);
  if (int64_t width = buffer.alignedBytes / elementSize;
      width && getLanes(value) > width) {
    for (int64_t first = 0; first < getLanes(value); first += width)
      storeLanes(b, buffer, address + first,
                 vector::ShuffleOp::create(
                     b, value, value,
                     llvm::to_vector(llvm::seq(first, first + width))),
                 mayStream);
    return;
  }
  Value index = b.emit(address, buffer.addresses);
  if (getLanes(value) == 1) {
    memref::StoreOp::create(b, value, buffer.flat, index);
    return;
  }
  auto store = [&] {
    return vector::StoreOp::create(b, value, buffer.flat, index);
  };
  int64_t alignment =
      std::min<int64_t>(getLanes(value) * elementSize, kCacheLine);
  auto storeInCache = [&] {
    prefetch(b, buffer, address, getLanes(value), /*isWrite=*/true);
    store();
  };
  if (!buffer.isStreamed || !mayStream ||
      alignment < (buffer.prefetchBytes ? kCacheLine : kLeastStreamedBytes))
    return storeInCache();

  // Only aligned vectors can bypass the cache. An odd address fails that test,
  // so one branch also stands for the decision to stream.
  auto isStreamable = [&](Value condition, int64_t bytes) {
    return isAligned(b, buffer.flat, index, bytes, b.select(condition, 0, 1));
  };
  auto stream = [&](int64_t bytes) {
    vector::StoreOp streamed = store();
    streamed.setNontemporal(true);
    streamed.setAlignment(bytes);
  };
  auto streamParts = [&] {
    if (buffer.held)
      buffer.held->store(b, address, value);
    else
      stream(kLeastStreamedBytes);
  };
  bool hasParts = buffer.held ? getLanes(value) * elementSize == kCacheLine
                              : alignment > kLeastStreamedBytes;
  b.emitIf(
      isStreamable(buffer.isStreamed, alignment), [&] { stream(alignment); },
      [&] {
        if (!buffer.isStreamedInParts || !hasParts)
          return storeInCache();
        b.emitIf(isStreamable(buffer.isStreamedInParts, kLeastStreamedBytes),
                 streamParts, storeInCache);
      });
}
