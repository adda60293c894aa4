//===- Loads.cpp - The reads of a stage, on vectors -----------------------===//
//
// A read takes the first of these forms that applies:
//
// 1. A byte of a word that a loop assembles: one load of the whole word.
// 2. Lanes at constant distances: vector loads and shuffles (Memory.h).
// 3. Under a mask: a gather.
// 4. One load for each lane.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/BodyEmitter.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vox;

/// How far around `address` the other iterations of the unrolled loops read,
/// where that is close enough for them to share loads.
Interval BodyEmitter::getNeighbours(const Index &address) {
  Interval around{0, 0};
  for (const Nest::Variable &loop : unrolled) {
    std::optional<Atom> atom = loop.index.getAtom();
    int64_t slope = atom ? address.getCoefficient(*atom) : 0;
    if (slope <= 0 || slope > lanes ||
        nest.getDependencies(address - loop.index * slope).contains(*atom))
      continue;
    int64_t iteration = *substitution.at(*atom).getConstant();
    around.low -= slope * iteration;
    around.high += slope * (*loop.extent.getConstant() - 1 - iteration);
  }
  return around;
}

/// Returns the buffer that `access` reads. It isn't prefetched if an earlier
/// vector, window or access has brought its elements into the cache.
Buffer BodyEmitter::getSource(const Nest::Access &access) {
  Buffer buffer = stage.buffers.at(access.source);
  if (buffer.prefetchBytes && earlierLanes != 0) {
    int64_t bytes = run->getSlope(stage, stage.getAddress(access)).value_or(0) *
                    getElementSize(access.source);
    if (earlierLanes * bytes / kCacheLine ==
        (earlierLanes - lanes) * bytes / kCacheLine)
      buffer.prefetchBytes = 0;
  }
  if (!buffer.prefetchBytes)
    return buffer;
  auto isReadByEarlierWindow = [&](const Nest::Window &window) {
    int64_t later = getIndex(window.tap->extent - 1 - window.tap->index)
                        .getConstant()
                        .value_or(0);
    return window.dilation > 0 && window.stride > 0 &&
           window.stride % window.dilation == 0 &&
           window.stride / window.dilation <= later;
  };
  auto isJustAhead = [&](const Nest::Access &other) {
    if (other.source != access.source ||
        other.op->getBlock() != access.op->getBlock())
      return false;
    int64_t lead = (stage.getAddress(other) - stage.getAddress(access))
                       .getConstant()
                       .value_or(0);
    return lead > 0 && lead <= kCacheLine / getElementSize(access.source);
  };
  if (llvm::any_of(nest.getWindows(access), isReadByEarlierWindow) ||
      llvm::any_of(nest.accesses, isJustAhead))
    buffer.prefetchBytes = 0;
  return buffer;
}

/// If the loop around `access` reads the bytes of a word in turn, loads the
/// word and takes the byte from it. LLVM then sees a plain load, or a byte
/// swap.
Value BodyEmitter::emitByteOfWord(const Nest::Access &access) {
  if (mask || unrolled.empty() || !unrolled.back().index.getAtom() ||
      !getElementTypeOrSelf(access.source).isInteger(8))
    return nullptr;
  Atom iteration = *unrolled.back().index.getAtom();
  int64_t size = *unrolled.back().extent.getConstant();
  Index word = stage.getAddress(access) - unrolled.back().index;
  if (!llvm::is_contained({2, 4, 8}, size) ||
      nest.getDependencies(word).contains(iteration))
    return nullptr;
  Interval around = getNeighbours(word);
  if (around.low % size != 0 || around.high % size != 0)
    around = {0, 0};
  word = getIndex(word);
  std::optional<SmallVector<int64_t>> offsets = getLaneOffsets(word);
  if (!offsets || llvm::any_of(*offsets, [&](int64_t o) { return o % size; }))
    return nullptr;
  if (!run->varies(nest, access.op))
    offsets = {0};

  int64_t byte = *substitution.at(iteration).getConstant();
  Buffer source = getSource(access);
  if (byte != 0)
    source.prefetchBytes = 0;
  Value words =
      loadLanes(ib, source, atLane(word, 0), *offsets, {around, size});
  Value shift = arith::ConstantIntOp::create(
      ib, getElementTypeOrSelf(words),
      8 * (ib.isBigEndian ? size - 1 - byte : byte));
  words =
      arith::ShRUIOp::create(ib, words, ib.broadcast(shift, getLanes(words)));
  Type type = ib.getI8Type();
  if (getLanes(words) > 1)
    type = VectorType::get(lanes, type);
  return arith::TruncIOp::create(ib, type, words);
}

/// Loads lanes that lie at constant `offsets` from the `first`.
Value BodyEmitter::emitFixedLoad(const Nest::Access &access, const Index &first,
                                 const SmallVector<int64_t> &offsets,
                                 Value laneMask) {
  bool isShared =
      sharedLoads && sharedLoads->block == ib.getInsertionBlock() && !laneMask;
  SharedLoads::Key key{access.source, first, offsets};
  if (isShared)
    for (const auto &[other, value] : sharedLoads->values)
      if (other == key)
        return value;
  Value value = loadLanes(
      ib, getSource(access), first, offsets,
      {getNeighbours(stage.getAddress(access)), /*wordSize=*/1, laneMask});
  if (isShared)
    sharedLoads->values.emplace_back(key, value);
  return value;
}

Value BodyEmitter::emitLoad(const Nest::Access &access) {
  if (Value byte = emitByteOfWord(access))
    return byte;
  Index address = getIndex(stage.getAddress(access));
  std::optional<SmallVector<int64_t>> offsets = getLaneOffsets(address);
  bool isMasked = mask && run->varies(nest, access.op);
  if (offsets && !isMasked && llvm::all_equal(*offsets))
    offsets = {0};
  if (offsets)
    return emitFixedLoad(access, atLane(address, 0), *offsets,
                         isMasked ? mask : nullptr);
  Buffer buffer = getSource(access);
  if (isMasked)
    return gatherLanes(ib, buffer, ib.broadcast(emitIndex(address), lanes),
                       mask);

  bool isGathered = hasVectorSymbol(address);
  Value addresses = isGathered ? emitIndex(address) : nullptr;
  // The lanes share most of a long sum.
  if (!isGathered && !ib.prefersNarrow)
    address =
        ib.materialize(atLane(address, 0)) + (address - atLane(address, 0));
  SmallVector<Value> elements;
  for (int64_t which : llvm::seq(lanes)) {
    Index one =
        isGathered
            ? ib.indices.getSymbol(
                  vector::ExtractOp::create(ib, addresses, which).getResult())
            : atLane(address, which);
    elements.push_back(loadLanes(ib, buffer, one, 0));
  }
  return vector::FromElementsOp::create(
      ib, VectorType::get(lanes, elements.front().getType()), elements);
}
