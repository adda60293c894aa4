//===- LoopReductions.cpp - Which loops of a body can be vectorized -------===//

#include "Codegen/Analysis/LoopReductions.h"
#include "Codegen/Analysis/VectorRun.h"

using namespace mlir;
using namespace mlir::vox;

bool vox::canReduceInLanes(const Nest &nest, scf::ForOp loop) {
  // A loop that joins the bytes of a word has up to so many iterations, and
  // does better as one load of the word.
  constexpr int64_t kFewIterations = 8;
  auto hasFewIterations = [&](Operation *op) {
    return nest.indices.getInterval(nest.loops.lookup(op).extent).high <=
           kFewIterations;
  };
  for (Operation *other : llvm::make_first_range(nest.loops))
    if (loop->isProperAncestor(other) && !hasFewIterations(other))
      return false;
  for (auto [partial, next] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues()))
    if (!findCombiner(partial, next))
      return false;
  return loop.getNumResults() > 0 && !hasFewIterations(loop) &&
         !VectorRun(nest.loops.lookup(loop))
              .findScalarOp(nest, *loop.getBody());
}

bool vox::suitsWarp(Nest &nest, scf::ForOp loop) {
  constexpr double kMinTripCount = 32, kMaxSlope = 8;
  IndexContext &indices = nest.indices;
  Nest::Variable iteration = nest.loops.lookup(loop);
  if (!canReduceInLanes(nest, loop) ||
      indices.estimate(iteration.extent) < kMinTripCount)
    return false;
  const Nest::Variable *last = nest.findInnermostDim();
  return llvm::all_of(nest.accesses, [&](const Nest::Access &access) {
    if (!loop->isAncestor(access.op))
      return true;
    Index address = nest.getRowMajorAddress(access);
    // In a flattened patch the slope changes at the end of each row, so take
    // the one between the first two positions.
    auto getFirstSlope = [&](const Nest::Variable &variable) {
      Index slope =
          atZero(indices, getSlope(indices, address, variable), nest.dims);
      return std::abs(indices.estimate(atZero(indices, slope, access.loops)));
    };
    double along = getFirstSlope(iteration);
    double across = last ? getFirstSlope(*last) : 0;
    return along <= kMaxSlope && (across == 0 || across > 2 * along);
  });
}
