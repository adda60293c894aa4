//===- Reductions.cpp - Vectors that go along a loop of a stage -----------===//
//
// Each lane has a partial result of its own. An iteration computes the terms of
// several vectors, and combines them with each other first. Shorter iterations
// and a masked one take what is left. The order depends on nothing but the
// number of terms. On a GPU the lanes are the threads of a warp, with a vector
// each.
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

Value vox::getNeutral(IndexBuilder &ib, Operation *combiner, int64_t lanes) {
  return ib.broadcast(
      arith::ConstantOp::create(ib, getNeutralElement(combiner)), lanes);
}

/// Returns the `value` of the thread whose number differs in the bit
/// `distance`.
static Value exchange(IndexBuilder &ib, Value value, int32_t distance) {
  constexpr unsigned kWordBits = 32;
  Type type = value.getType(), word = ib.getIntegerType(kWordBits);
  unsigned bits = type.getIntOrFloatBitWidth();
  Type whole = ib.getIntegerType(bits),
       wide = ib.getIntegerType(llvm::alignTo(bits, kWordBits));
  auto resize = [&](Value x, Type to) {
    return convertScalarToDtype(ib, ib.getLoc(), x, to,
                                /*isUnsignedCast=*/true);
  };
  Value mine = resize(ib.createOrFold<arith::BitcastOp>(whole, value), wide);
  Value theirs = arith::ConstantIntOp::create(ib, wide, 0);
  for (unsigned first = 0; first < bits; first += kWordBits) {
    Value shift = arith::ConstantIntOp::create(ib, wide, first);
    Value part = resize(ib.createOrFold<arith::ShRUIOp>(mine, shift), word);
    part = gpu::ShuffleOp::create(ib, part, distance, Gpu::kWarpThreads,
                                  gpu::ShuffleMode::XOR)
               .getShuffleResult();
    theirs = ib.createOrFold<arith::OrIOp>(
        ib.createOrFold<arith::ShLIOp>(resize(part, wide), shift), theirs);
  }
  return ib.createOrFold<arith::BitcastOp>(type, resize(theirs, whole));
}

Value vox::reduceInWarp(IndexBuilder &ib, Operation *combiner, Value partial) {
  for (int32_t distance = Gpu::kWarpThreads / 2; distance > 0; distance /= 2)
    partial =
        applyCombiner(ib, combiner, partial, exchange(ib, partial, distance));
  return partial;
}

/// Combines the halves of `partial` until it has `width` lanes.
static Value narrow(IndexBuilder &ib, Operation *combiner, Value partial,
                    int64_t width) {
  for (int64_t half = getLanes(partial) / 2; half >= width; half /= 2) {
    auto take = [&](int64_t first) -> Value {
      if (half == 1)
        return vector::ExtractOp::create(ib, partial, first);
      return vector::ShuffleOp::create(
          ib, partial, partial,
          llvm::to_vector(llvm::seq(first, first + half)));
    };
    Value low = take(0);
    partial = applyCombiner(ib, combiner, low, take(half));
  }
  return partial;
}

/// Takes `count` terms into `partials`, from `first` on and up to any `end`.
SmallVector<Value> BodyEmitter::emitTerms(scf::ForOp loop, const Index &first,
                                          int64_t count, ValueRange partials,
                                          const std::optional<Index> &end) {
  VectorRun along(nest.loops.lookup(loop));
  BodyEmitter body = *this;
  body.run = &along;
  body.lanes = count;
  body.lane = ib.indices.createVariable({0, count - 1});
  body.unrolled.clear();
  if (end && count > 1) {
    auto offsets = llvm::map_to_vector(llvm::seq(count), std::negate());
    body.mask = ib.broadcast(body.testLanes(*end - 1 - first, offsets), count);
  }
  // Only the terms of this iteration are used, and not what it makes of them.
  body.emitIteration(
      loop, first + body.lane,
      llvm::map_to_vector(loop.getYieldedValues(), [&](Value next) {
        return getNeutral(ib, next.getDefiningOp(), count);
      }));

  SmallVector<Value> results;
  for (auto [partial, original, next] : llvm::zip_equal(
           partials, loop.getRegionIterArgs(), loop.getYieldedValues())) {
    Operation *combiner = next.getDefiningOp();
    Value term = combiner->getOperand(combiner->getOperand(0) == original);
    Value unwidened = getUnwidenedTerm(term);
    Value terms =
        ib.broadcast(body.getValue(unwidened ? unwidened : term), count);
    terms = narrow(ib, combiner, terms, getLanes(partial));
    if (unwidened)
      terms = arith::ExtFOp::create(ib, partial.getType(), terms);
    Value result = applyCombiner(ib, combiner, partial, terms);
    results.push_back(
        body.mask ? arith::SelectOp::create(ib, body.mask, result, partial)
                  : result);
  }
  return results;
}

SmallVector<Value> BodyEmitter::emitInLanes(scf::ForOp loop,
                                            const Index &tripCount) {

  int64_t narrowest = floorToPowerOf2(reductionWidths.back());
  auto partials = llvm::map_to_vector(loop.getYieldedValues(), [&](Value next) {
    return getNeutral(ib, next.getDefiningOp(), narrowest);
  });

  Index done;
  for (int64_t width : llvm::map_range(reductionWidths, floorToPowerOf2)) {
    Index end = ib.indices.floorDiv(tripCount, width) * width;
    partials = ib.emitCarryingLoop(
        done, end, width, partials,
        [&](const Index &first, ValueRange arguments) {
          return emitTerms(loop, first, width, arguments, {});
        });
    done = ib.materialize(end);
  }
  partials = ib.emitIfElse(
      ib.areNonNegative(tripCount - done - 1),
      [&] { return emitTerms(loop, done, narrowest, partials, tripCount); },
      [&] { return partials; });

  for (auto [partial, next] :
       llvm::zip_equal(partials, loop.getYieldedValues()))
    partial = narrow(ib, next.getDefiningOp(), partial, 1);
  return partials;
}

SmallVector<Value> BodyEmitter::emitInWarp(scf::ForOp loop,
                                           const Index &tripCount) {
  auto partials = llvm::map_to_vector(loop.getYieldedValues(), [&](Value next) {
    return getNeutral(ib, next.getDefiningOp());
  });
  // Whole rounds of vectors have no test, so that several can be under way.
  Index done;
  for (int64_t width : {reductionWidths.front(), int64_t{1}}) {
    int64_t round = width * Gpu::kWarpThreads;
    Index vectors =
        ib.materialize(ib.indices.floorDiv(tripCount - done, width), {0});
    Index rounds = ib.indices.floorDiv(vectors, Gpu::kWarpThreads);
    auto take = [&](const Index &number, ValueRange arguments) {
      return emitTerms(loop, done + number * round + *placeInWarp * width,
                       width, arguments, {});
    };
    partials = ib.emitCarryingLoop(0, rounds, 1, partials, take);
    partials = ib.emitIfElse(
        ib.areNonNegative(vectors - 1 - rounds * Gpu::kWarpThreads -
                          *placeInWarp),
        [&] { return take(rounds, partials); }, [&] { return partials; });
    if (width == 1)
      break;
    done = vectors * width;
  }
  for (auto [partial, next] :
       llvm::zip_equal(partials, loop.getYieldedValues()))
    partial = reduceInWarp(ib, next.getDefiningOp(), partial);
  return partials;
}

SmallVector<Value> BodyEmitter::emitReduction(scf::ForOp loop) {
  Index tripCount =
      ib.materialize(ib.max(getIndex(nest.loops.lookup(loop).extent), 0));
  SmallVector<Value> totals =
      placeInWarp ? emitInWarp(loop, tripCount) : emitInLanes(loop, tripCount);
  for (auto [total, next, init] :
       llvm::zip_equal(totals, loop.getYieldedValues(), loop.getInits()))
    total = applyCombiner(ib, next.getDefiningOp(), getValue(init), total);
  return totals;
}
