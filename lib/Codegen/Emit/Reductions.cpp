//===- Reductions.cpp - Vectors that go along a loop of a stage -----------===//
//
// Each lane has a partial result of its own. A turn computes the terms of
// several vectors, and combines them with each other first. Shorter turns and a
// masked one take what is left. The order depends on nothing but the number of
// terms.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/BodyEmitter.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vox;

static Value combine(IndexBuilder &b, Operation *combiner, Value x, Value y) {
  return b
      .create(combiner->getLoc(), combiner->getName().getIdentifier(), {x, y},
              x.getType(), combiner->getAttrs())
      ->getResult(0);
}

static Value getNeutral(IndexBuilder &b, Operation *combiner, int64_t lanes) {
  return b.widen(arith::ConstantOp::create(b, getNeutralElement(combiner)),
                 lanes);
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

SmallVector<Value> BodyEmitter::emitReduction(scf::ForOp loop) {
  auto getWidth = [](int64_t group) {
    return static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(group)));
  };
  int64_t narrowest = getWidth(reductionWidths.back());
  auto partials = llvm::map_to_vector(loop.getYieldedValues(), [&](Value next) {
    return getNeutral(b, next.getDefiningOp(), narrowest);
  });

  Index turns = b.pin(b.max(getIndex(nest.loops.lookup(loop).extent), 0)), done;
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

  for (auto [partial, next, init] :
       llvm::zip_equal(partials, loop.getYieldedValues(), loop.getInits()))
    partial = combine(b, next.getDefiningOp(), getValue(init),
                      narrow(b, next.getDefiningOp(), partial, 1));
  return partials;
}
