//===- SplitReductions.cpp - Share long loops among threads ---------------===//
//
// A loop over `i` becomes one op that computes `T` partial results, for `i`
// modulo `T`, and a short loop that combines them. The scheduler then keeps the
// partial results in shared memory, like any other stage. A loop over adjacent
// elements is split only as far as warps would have too much of it each.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Elements.h"
#include "Codegen/Analysis/LoopReductions.h"
#include "Codegen/Analysis/Product.h"
#include "Codegen/Form/Gather.h"
#include "Codegen/Passes.h"
#include "Codegen/Schedule/Machine.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::vox {
#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// So many threads keep a large card busy.
static constexpr double kBusyThreads = 1 << 16;
static constexpr double kWarp = Gpu::kWarpThreads, kMinTripsPerThread = 8,
                        kMaxTripsPerWarp = 2048, kDynamicTripCount = 1 << 16;

namespace {
struct Split {
  scf::ForOp loop;
  Operation *combiner;
  int64_t ways;
  /// Where the new dimension goes, so that neighbours read neighbours.
  unsigned dim;
};
} // namespace

/// Returns the associative op that takes each iteration's value into the
/// result.
static Operation *findCombiner(Nest &nest, scf::ForOp loop) {
  if (loop.getNumResults() != 1 || !isZeroInteger(loop.getLowerBound()) ||
      !isOneInteger(loop.getStep()) || nest.isInside(loop.getUpperBound()))
    return nullptr;
  return findCombiner(loop.getRegionIterArg(0),
                      loop.getYieldedValues().front());
}

static std::optional<Split> planSplit(Nest &nest, scf::ForOp loop) {
  Operation *combiner = findCombiner(nest, loop);
  Nest::Variable variable = nest.loops.lookup(loop);
  if (!combiner || !variable.index.getAtom())
    return std::nullopt;

  auto dim = static_cast<unsigned>(nest.dims.size());
  for (const Nest::Access &access : nest.accesses) {
    const Index *reduced = llvm::find_if(access.position, [&](const Index &i) {
      return nest.getDependencies(i).contains(*variable.index.getAtom());
    });
    if (reduced == access.position.end())
      continue;
    for (const Index &later :
         llvm::make_range(reduced + 1, access.position.end())) {
      for (auto [i, candidate] : llvm::enumerate(nest.dims))
        if (later != 0 && later == candidate.index)
          dim = std::min<unsigned>(dim, i);
    }
  }

  Index outputs = product(nest.getExtents());
  double ways = kBusyThreads / std::max(nest.indices.estimate(outputs), 1.0);
  if (!outputs.getConstant())
    ways = std::min(ways, kWarp);
  double tripCount = nest.indices.estimate(variable.extent, kDynamicTripCount);
  if (suitsWarp(nest, loop)) {
    if (ways <= kWarp || tripCount <= kMaxTripsPerWarp)
      return std::nullopt;
    ways = std::min(ways, std::max(tripCount / kWarp, kMaxTripsPerWarp / 4));
  }
  ways = std::min(ways, tripCount / kMinTripsPerThread);
  if (ways < 8)
    return std::nullopt;
  return Split{loop, combiner, floorToPowerOf2(static_cast<int64_t>(ways)),
               dim};
}

static Value getPartials(TensorBuilder &b, linalg::GenericOp op, Split split) {
  Shape shape = b.getShape(op.getOutputs().front());
  shape.insert(shape.begin() + split.dim, split.ways);
  Size tripCount = b.get(split.loop.getUpperBound());
  Size perThread = ceilDiv(tripCount, split.ways);
  bool isEven = (tripCount % split.ways).is(0);
  Type type = split.loop.getType(0);
  Value partials = b.generate(shape, type, [&](ArrayRef<Size> position) {
    IRMapping mapping;
    for (Operation &before :
         llvm::make_range(op.getBody()->begin(), split.loop->getIterator()))
      b.builder.clone(before, mapping);
    Value neutral =
        b.create<arith::ConstantOp>(getNeutralElement(split.combiner));
    Value result =
        b.fold(perThread, neutral, [&](Value partial, Size iteration) {
          Size i = iteration * split.ways + position[split.dim];
          auto step = [&] {
            mapping.map(split.loop.getBody()->getArguments(),
                        ValueRange{b.getValue(i), partial});
            for (Operation &nested : split.loop.getBody()->without_terminator())
              b.builder.clone(nested, mapping);
            return mapping.lookup(split.combiner->getResult(0));
          };
          return b.guard(isEven ? true : i < tripCount, step, partial);
        });
    // The copies count dimensions without the new one.
    op.walk([&](linalg::IndexOp index) {
      if (Operation *copy = mapping.lookupOrNull(index.getOperation()))
        cast<linalg::IndexOp>(copy).setDim(index.getDim() +
                                           (index.getDim() >= split.dim));
    });
    return result;
  });
  giveOwnBuffers(markAsGather(partials).getDefiningOp<linalg::GenericOp>());
  return partials;
}

static bool splitOneLoop(linalg::GenericOp op) {
  IndexContext indices;
  Nest nest(indices, op);
  if (op->hasAttr(kPartialAttr) || Product::match(nest))
    return false;
  for (scf::ForOp loop : op.getBody()->getOps<scf::ForOp>()) {
    std::optional<Split> split = planSplit(nest, loop);
    if (!split)
      continue;
    OpBuilder builder(op);
    TensorBuilder b(builder, op.getLoc());
    Value partials = getPartials(b, op, *split);

    builder.setInsertionPoint(op);
    Value ways = b.getValue(split->ways);

    // The loop stays, and goes over the partial results.
    loop.setUpperBound(ways);
    builder.setInsertionPoint(loop);
    SmallVector<Value> position;
    for (size_t dim : llvm::seq(nest.dims.size()))
      position.push_back(b.create<linalg::IndexOp>(dim));
    position.insert(position.begin() + split->dim, loop.getInductionVar());
    builder.setInsertionPoint(split->combiner);
    split->combiner->setOperands(
        {loop.getRegionIterArg(0),
         b.create<tensor::ExtractOp>(partials, position)});
    IRRewriter rewriter(builder);
    (void)runRegionDCE(rewriter, op.getRegion());
    return true;
  }
  return false;
}

namespace {
struct SplitReductions final
    : vox::impl::SplitReductionsPassBase<SplitReductions> {
  void runOnOperation() override {
    getOperation().walk([](linalg::GenericOp op) {
      while (isGather(op) && splitOneLoop(op))
        continue;
    });
  }
};
} // namespace
