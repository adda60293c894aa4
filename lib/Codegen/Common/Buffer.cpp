//===- Buffer.cpp - Where the elements of a tensor lie --------------------===//

#include "Codegen/Common/Buffer.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vox;

static Indices getRowMajorStrides(ArrayRef<Index> shape) {
  Indices strides;
  for (size_t dim : llvm::seq(shape.size()))
    strides.push_back(product(shape.drop_front(dim + 1)));
  return strides;
}

Buffer Buffer::get(IndexBuilder &b, Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  Indices extents = getExtents(b.indices, memref);
  Buffer buffer{memref, 0, getRowMajorStrides(extents)};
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

static Indices getStageStrides(const Indices &shape,
                               const std::optional<Ring> &ring) {
  Indices strides = getRowMajorStrides(shape);
  if (ring)
    for (unsigned dim : llvm::seq(ring->dim + 1))
      strides[dim] = product(ArrayRef(shape).slice(dim + 1, ring->dim - dim)) *
                     ring->stride;
  return strides;
}

Index Buffer::getStageSize(const Indices &shape,
                           const std::optional<Ring> &ring) {
  return shape.empty() ? 1
                       : shape.front() * getStageStrides(shape, ring).front();
}

Buffer Buffer::getStage(Value flat, const Index &offset, const Indices &shape,
                        const Indices &low, std::optional<Ring> ring) {
  Buffer buffer{flat, offset, getStageStrides(shape, ring), ring, true};
  for (auto [dim, stride] : llvm::enumerate(buffer.strides)) {
    // Only one position is ever asked for, so its arithmetic can go.
    if (shape[dim] == 1)
      stride = 0;
    if (!ring || ring->dim != dim)
      buffer.offset = buffer.offset - low[dim] * stride;
  }
  return buffer;
}

Index Buffer::getAddress(IndexContext &indices,
                         ArrayRef<Index> position) const {
  Index address = offset;
  for (auto [dim, index, stride] : llvm::enumerate(position, strides)) {
    bool wraps = ring && ring->dim == dim;
    address =
        address + (wraps ? indices.mod(index, ring->capacity) : index) * stride;
  }
  return address;
}

/// Far enough to hide the memory's latency while later stages are at work.
static constexpr int64_t kPrefetchBytes = 2 << 10;

Value vox::isAligned(IndexBuilder &b, Value flat, Value index, int64_t bytes,
                     const Index &odd) {
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(b, flat);
  Index byte = b.indices.getSymbol(base) +
               b.indices.getSymbol(index) * getElementSize(flat);
  Value excess = arith::AndIOp::create(
      b, arith::OrIOp::create(b, b.emit(byte), b.emit(odd)), b.emit(bytes - 1));
  return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, excess, b.emit(0));
}

/// Loads `count` adjacent words. One word is a scalar.
static Value loadRun(IndexBuilder &b, const Buffer &buffer,
                     const Index &address, int64_t count, int64_t wordSize) {
  Value index = b.emit(address, buffer.addresses);
  if (count * wordSize == 1)
    return memref::LoadOp::create(b, buffer.flat, index);
  Value run = vector::LoadOp::create(
      b, VectorType::get(count * wordSize, getElementTypeOrSelf(buffer.flat)),
      buffer.flat, index);
  if (buffer.isPrefetched)
    memref::PrefetchOp::create(
        b, buffer.flat,
        b.emit(address + kPrefetchBytes / getElementSize(buffer.flat)),
        /*isWrite=*/false, /*localityHint=*/2, /*isDataCache=*/true);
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

Value vox::loadLanes(IndexBuilder &b, const Buffer &buffer,
                     const Index &address, ArrayRef<int64_t> byteOffsets,
                     Interval around, int64_t wordSize) {
  auto offsets = llvm::map_to_vector(
      byteOffsets, [&](int64_t offset) { return offset / wordSize; });
  auto load = [&](int64_t offset, int64_t count) {
    return loadRun(b, buffer, address + offset * wordSize, count, wordSize);
  };
  auto lanes = static_cast<int64_t>(offsets.size());
  SmallVector<int64_t> sorted(offsets);
  llvm::sort(sorted);
  int64_t span = sorted.back() - sorted.front() + 1;
  if (span == 1)
    return b.widen(load(offsets.front(), 1), lanes);

  // Where alignment is no concern, one load beats any that are shared.
  if (span <= lanes && !buffer.alignedBytes)
    around = {0, 0};
  Interval range{sorted.front() + around.low / wordSize,
                 sorted.back() + around.high / wordSize};
  span = range.high - range.low + 1;
  auto width =
      static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(span)));
  int64_t maxRuns = std::max<int64_t>(lanes / 4, 2);
  if (buffer.alignedBytes) {
    width = std::min(span % 4 ? width : span & -span,
                     buffer.alignedBytes /
                         (wordSize * getElementSize(buffer.flat)));
    maxRuns = width > 1 ? lanes - 1 : 0;
  } else {
    width = std::min(width, lanes);
  }
  SmallVector<int64_t> starts = coverWithRuns(sorted, range, width);
  if (static_cast<int64_t>(starts.size()) > maxRuns ||
      !hasVectorLayout(buffer.flat)) {
    auto elements = llvm::map_to_vector(
        offsets, [&](int64_t offset) { return load(offset, 1); });
    return vector::FromElementsOp::create(
        b, VectorType::get(lanes, elements.front().getType()), elements);
  }

  // LLVM merges these shuffles into as few as the machine needs.
  Value result;
  for (int64_t start : starts) {
    SmallVector<int64_t> spread, blend;
    for (auto [lane, offset] : llvm::enumerate(offsets)) {
      bool isHere = start <= offset && offset < start + width;
      spread.push_back(isHere ? offset - start
                              : vector::ShuffleOp::kPoisonIndex);
      blend.push_back(static_cast<int64_t>(lane) + (isHere ? lanes : 0));
    }
    Value run = load(start, width);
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
  if (!buffer.isStreamed || !mayStream || alignment < 16) {
    store();
    return;
  }

  // Only aligned vectors can bypass the cache. An odd address fails that test,
  // so one branch also stands for the decision to stream.
  Index odd = b.select(buffer.isStreamed, 0, 1);
  b.emitIf(
      isAligned(b, buffer.flat, index, alignment, odd),
      [&] {
        vector::StoreOp streamed = store();
        streamed.setNontemporal(true);
        streamed.setAlignment(alignment);
      },
      store);
}
