//===- Reductions.cpp - Vectors that go along a loop of a stage -----------===//
//
// Each lane has a partial result of its own. When too few turns are left for a
// wide vector, its halves are combined, and a narrower one goes on. The order
// depends on nothing but the number of turns.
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

/// Takes one turn for each lane of `partials`, from `first` on and up to `end`.
SmallVector<Value> BodyEmitter::emitTurns(scf::ForOp loop, const Index &first,
                                          ValueRange partials,
                                          const std::optional<Index> &end) {
  Run along(nest.loops.lookup(loop));
  BodyEmitter body = *this;
  body.run = &along;
  body.lanes = getLanes(partials.front());
  body.lane = b.indices.createVariable({0, body.lanes - 1});
  body.unrolled.clear();
  if (!end || body.lanes == 1)
    return body.emitTurn(loop, first + body.lane, partials);

  auto offsets = llvm::map_to_vector(llvm::seq(body.lanes), std::negate());
  body.mask = b.widen(body.testLanes(*end - 1 - first, offsets), body.lanes);
  SmallVector<Value> results = body.emitTurn(loop, first + body.lane, partials);
  for (auto [result, partial] : llvm::zip_equal(results, partials))
    result = arith::SelectOp::create(b, body.mask, result, partial);
  return results;
}

SmallVector<Value> BodyEmitter::emitReduction(scf::ForOp loop) {
  SmallVector<Operation *> combiners;
  SmallVector<Value> partials;
  for (Value next : loop.getYieldedValues()) {
    combiners.push_back(next.getDefiningOp());
    partials.push_back(
        arith::ConstantOp::create(b, getNeutralElement(combiners.back())));
  }

  Index turns = b.pin(b.max(getIndex(nest.loops.lookup(loop).extent), 0)), done;
  bool hasStarted = false;
  for (int64_t group : reductionWidths) {
    auto width =
        static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(group)));
    Index end = b.indices.floorDiv(turns, width) * width;
    if (end == 0 && group != reductionWidths.back())
      continue;
    for (auto [partial, combiner] : llvm::zip_equal(partials, combiners))
      partial = hasStarted ? narrow(b, combiner, partial, width)
                           : b.widen(partial, width);
    hasStarted = true;
    partials = b.emitFold(done, end, width, partials,
                          [&](const Index &first, ValueRange arguments) {
                            return emitTurns(loop, first, arguments, {});
                          });
    done = b.pin(end);
  }
  partials = b.emitChoice(
      b.areNonNegative(turns - done - 1),
      [&] { return emitTurns(loop, done, partials, turns); },
      [&] { return partials; });

  for (auto [partial, combiner, init] :
       llvm::zip_equal(partials, combiners, loop.getInits()))
    partial =
        combine(b, combiner, getValue(init), narrow(b, combiner, partial, 1));
  return partials;
}
