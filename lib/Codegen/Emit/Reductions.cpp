//===- Reductions.cpp - Vectors that go along a loop of a stage -----------===//
//
// Each lane has a partial result of its own. A turn computes the terms of
// several vectors, and combines them with each other first. Shorter turns and a
// masked one take what is left. The order depends on nothing but the number of
// terms. On a GPU the lanes are the threads of a warp, with a vector each.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/Reductions.h"
#include "Codegen/Emit/BodyEmitter.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vox;

Value vox::combine(IndexBuilder &b, Operation *combiner, Value x, Value y) {
  return b
      .create(combiner->getLoc(), combiner->getName().getIdentifier(), {x, y},
              x.getType(), combiner->getAttrs())
      ->getResult(0);
}

Value vox::getNeutral(IndexBuilder &b, Operation *combiner, int64_t lanes) {
  return b.widen(arith::ConstantOp::create(b, getNeutralElement(combiner)),
                 lanes);
}

/// Returns the `value` of the thread whose number differs in the bit
/// `distance`.
static Value exchange(IndexBuilder &b, Value value, int32_t distance) {
  constexpr unsigned kWordBits = 32;
  Type type = value.getType(), word = b.getIntegerType(kWordBits);
  unsigned bits = type.getIntOrFloatBitWidth();
  Type whole = b.getIntegerType(bits),
       wide = b.getIntegerType(llvm::alignTo(bits, kWordBits));
  auto resize = [&](Value x, Type to) {
    return convertScalarToDtype(b, b.getLoc(), x, to, /*isUnsignedCast=*/true);
  };
  Value mine = resize(b.createOrFold<arith::BitcastOp>(whole, value), wide);
  Value theirs = arith::ConstantIntOp::create(b, wide, 0);
  for (unsigned first = 0; first < bits; first += kWordBits) {
    Value shift = arith::ConstantIntOp::create(b, wide, first);
    Value part = resize(b.createOrFold<arith::ShRUIOp>(mine, shift), word);
    part = gpu::ShuffleOp::create(b, part, distance, Gpu::kWarpThreads,
                                  gpu::ShuffleMode::XOR)
               .getShuffleResult();
    theirs = b.createOrFold<arith::OrIOp>(
        b.createOrFold<arith::ShLIOp>(resize(part, wide), shift), theirs);
  }
  return b.createOrFold<arith::BitcastOp>(type, resize(theirs, whole));
}

Value vox::reduceInWarp(IndexBuilder &b, Operation *combiner, Value partial) {
  for (int32_t distance = Gpu::kWarpThreads / 2; distance > 0; distance /= 2)
    partial = combine(b, combiner, partial, exchange(b, partial, distance));
  return partial;
}

/// Combines the halves of `partial` until it has `width` lanes.
static Value narrow(IndexBuilder &b, Operation *combiner, Value partial,
                    int64_t width) {
  for (int64_t half = getLanes(partial) / 2; half >= width; half /= 2) {
    auto take = [&](int64_t first) -> Value {
      if (half == 1)
        return vector::ExtractOp::create(b, partial, first);
      return vector::ShuffleOp::create(
          b, partial, partial, llvm::to_vector(llvm::seq(first, first + half)));
    };
    Value low = take(0);
    partial = combine(b, combiner, low, take(half));
  }
  return partial;
}

/// Takes `count` terms into `partials`, from `first` on and up to any `end`.
SmallVector<Value> BodyEmitter::emitTerms(scf::ForOp loop, const Index &first,
                                          int64_t count, ValueRange partials,
                                          const std::optional<Index> &end) {
  Run along(nest.loops.lookup(loop));
  BodyEmitter body = *this;
  body.run = &along;
  body.lanes = count;
  body.lane = b.indices.createVariable({0, count - 1});
  body.unrolled.clear();
  if (end && count > 1) {
    auto offsets = llvm::map_to_vector(llvm::seq(count), std::negate());
    body.mask = b.widen(body.testLanes(*end - 1 - first, offsets), count);
  }
  // Only the terms of this turn are used, and not what it makes of them.
  body.emitTurn(loop, first + body.lane,
                llvm::map_to_vector(loop.getYieldedValues(), [&](Value next) {
                  return getNeutral(b, next.getDefiningOp(), count);
                }));

  SmallVector<Value> results;
  for (auto [partial, original, next] : llvm::zip_equal(
           partials, loop.getRegionIterArgs(), loop.getYieldedValues())) {
    Operation *combiner = next.getDefiningOp();
    Value term = combiner->getOperand(combiner->getOperand(0) == original);
    Value unwidened = getUnwidenedTerm(term);
    Value terms = b.widen(body.getValue(unwidened ? unwidened : term), count);
    terms = narrow(b, combiner, terms, getLanes(partial));
    if (unwidened)
      terms = arith::ExtFOp::create(b, partial.getType(), terms);
    Value result = combine(b, combiner, partial, terms);
    results.push_back(
        body.mask ? arith::SelectOp::create(b, body.mask, result, partial)
                  : result);
  }
  return results;
}

SmallVector<Value> BodyEmitter::emitInLanes(scf::ForOp loop,
                                            const Index &turns) {
  auto getWidth = [](int64_t group) {
    return static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(group)));
  };
  int64_t narrowest = getWidth(reductionWidths.back());
  auto partials = llvm::map_to_vector(loop.getYieldedValues(), [&](Value next) {
    return getNeutral(b, next.getDefiningOp(), narrowest);
  });

  Index done;
  for (int64_t width : llvm::map_range(reductionWidths, getWidth)) {
    Index end = b.indices.floorDiv(turns, width) * width;
    partials = b.emitFold(done, end, width, partials,
                          [&](const Index &first, ValueRange arguments) {
                            return emitTerms(loop, first, width, arguments, {});
                          });
    done = b.pin(end);
  }
  partials = b.emitChoice(
      b.areNonNegative(turns - done - 1),
      [&] { return emitTerms(loop, done, narrowest, partials, turns); },
      [&] { return partials; });

  for (auto [partial, next] :
       llvm::zip_equal(partials, loop.getYieldedValues()))
    partial = narrow(b, next.getDefiningOp(), partial, 1);
  return partials;
}

SmallVector<Value> BodyEmitter::emitInWarp(scf::ForOp loop,
                                           const Index &turns) {
  auto partials = llvm::map_to_vector(loop.getYieldedValues(), [&](Value next) {
    return getNeutral(b, next.getDefiningOp());
  });
  // Whole rounds of vectors have no test, so that several can be under way.
  Index done;
  for (int64_t width : {reductionWidths.front(), int64_t{1}}) {
    int64_t round = width * Gpu::kWarpThreads;
    Index vectors = b.pin(b.indices.floorDiv(turns - done, width), {0});
    Index rounds = b.indices.floorDiv(vectors, Gpu::kWarpThreads);
    auto take = [&](const Index &number, ValueRange arguments) {
      return emitTerms(loop, done + number * round + *placeInWarp * width,
                       width, arguments, {});
    };
    partials = b.emitFold(0, rounds, 1, partials, take);
    partials = b.emitChoice(
        b.areNonNegative(vectors - 1 - rounds * Gpu::kWarpThreads -
                         *placeInWarp),
        [&] { return take(rounds, partials); }, [&] { return partials; });
    if (width == 1)
      break;
    done = vectors * width;
  }
  for (auto [partial, next] :
       llvm::zip_equal(partials, loop.getYieldedValues()))
    partial = reduceInWarp(b, next.getDefiningOp(), partial);
  return partials;
}

SmallVector<Value> BodyEmitter::emitReduction(scf::ForOp loop) {
  Index turns = b.pin(b.max(getIndex(nest.loops.lookup(loop).extent), 0));
  SmallVector<Value> totals =
      placeInWarp ? emitInWarp(loop, turns) : emitInLanes(loop, turns);
  for (auto [total, next, init] :
       llvm::zip_equal(totals, loop.getYieldedValues(), loop.getInits()))
    total = combine(b, next.getDefiningOp(), getValue(init), total);
  return totals;
}
