//===- RunChoice.cpp - The longest run that vectorizes well ---------------===//

#include "Codegen/Schedule/RunChoice.h"

using namespace mlir;
using namespace mlir::vox;

/// Whether `op` is done once for several vectors of a reduction's terms.
static bool isAccumulation(Operation *op) {
  return isa<scf::ForOp>(op) ||
         llvm::any_of(llvm::concat<Value>(op->getOperands(), op->getResults()),
                      getUnwidenedTerm);
}

int64_t vox::countLanes(const Nest &nest, const VectorRun &run, Operation *root,
                        int64_t vectorBytes) {
  int64_t widest = 1;
  for (Value result : nest.getResults())
    widest = std::max(widest, root == nest.op ? getElementSize(result) : 1);
  root->walk([&](Operation *op) {
    if (op == nest.op || !run.varies(nest, op) ||
        (root != nest.op && isAccumulation(op)))
      return;
    for (Type type : op->getResultTypes())
      if (type.isIntOrFloat())
        widest = std::max<int64_t>(widest, type.getIntOrFloatBitWidth() / 8);
  });
  return std::max<int64_t>(floorToPowerOf2(vectorBytes / widest), 1);
}

/// Whether `address` moves by a constant along each dimension of the run.
static bool isAffine(const BoxedStage &stage, const VectorRun &run,
                     Index address) {
  for (unsigned dim : run.dims) {
    const Index &index = stage.nest.dims[dim].index;
    address = address - index * address.getCoefficient(*index.getAtom());
  }
  return !run.varies(stage.nest.getDependencies(address));
}

/// Whether the body computes with a position that varies along the run.
static bool usesPosition(Nest &nest, const VectorRun &run) {
  return nest.getBody()
      .walk([&](Operation *op) {
        if (nest.isPolynomial(op) || nest.getAccess(op) ||
            nest.onlyFeedsBounds(op))
          return WalkResult::advance();
        for (Value operand : op->getOperands())
          if (operand.getType().isIndex() &&
              run.varies(nest.getDependencies(operand)))
            return WalkResult::interrupt();
        return WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether a periodic run is worth its shuffles.
static bool suitsPeriodic(const BoxedStage &stage, const VectorRun &run,
                          int64_t lanes, bool canMask) {
  Nest &nest = stage.nest;
  auto hasFixedShuffles = [&](const Nest::Access &access) {
    return isAffine(stage, run, stage.getAddress(access));
  };
  if (!llvm::all_of(nest.accesses, hasFixedShuffles))
    return false;
  // A copy of pieces that lie far apart would gather them element by element.
  auto isScattered = [&](const Nest::Access &access) {
    const Nest::Variable &outer = nest.dims[run.dims.front()];
    return std::abs(outer.getCoefficientIn(stage.getAddress(access))) >
           2 * lanes;
  };
  return !canMask || nest.computes || llvm::none_of(nest.accesses, isScattered);
}

/// Whether `run`, which is linear, can afford the masks of its unsolved guards.
/// Each vector needs them, which pays only if the rows are short, or if the
/// `shorter` run needs them too.
static bool suitsMasks(const IndexContext &indices, const VectorRun &run,
                       const VectorRun &shorter, int64_t lanes) {
  bool hasShortRows =
      indices.estimate(run.inner) <= static_cast<double>(lanes) &&
      indices.getInterval(run.inner).high < Interval::kInfinity;
  return !run.hasUnsolvedGuards || hasShortRows || shorter.hasUnsolvedGuards;
}

bool RunChoice::tryRun(const BoxedStage &stage, ArrayRef<int64_t> dims,
                       int64_t vectorBytes, bool canMask) {
  Nest &nest = stage.nest;
  VectorRun longer(stage, dims);
  int64_t width = countLanes(nest, longer, nest.op, vectorBytes);
  if (width == 1 || longer.findScalarOp(nest, nest.getBody()) ||
      !longer.hasAdjacentResults(stage) ||
      (longer.hasUnsolvedGuards && !canMask))
    return false;

  bool repeats = false;
  if (dims.size() > 1) {
    bool isLinear = longer.isLinear(stage) && !usesPosition(nest, longer);
    bool hasNarrowRows = longer.inner.getConstant().value_or(width) < width;
    repeats = hasNarrowRows && (!isLinear || longer.hasUnsolvedGuards);
    if (repeats ? !suitsPeriodic(stage, longer, width, canMask)
                : !isLinear || !suitsMasks(nest.indices, longer, run, width))
      return false;
    // Without masks, the borders of a window are scalar. They would be whole
    // rows, each of which could have been a run of its own.
    auto isInLoop = [](const auto &guard) { return guard.second.isInLoop; };
    if (!canMask && !hasNarrowRows && longer.hasVaryingBounds() &&
        llvm::any_of(nest.guards, isInLoop))
      return false;
  }
  run = std::move(longer);
  lanes = width;
  isPeriodic = repeats;
  return true;
}

RunChoice::RunChoice(const BoxedStage &stage, int64_t vectorBytes,
                     bool canMask) {
  auto dims = llvm::filter_to_vector(
      llvm::seq<int64_t>(stage.nest.dims.size()), [&](int64_t dim) {
        return stage.nest.dims[dim].index.getAtom() && stage.box.size[dim] != 1;
      });
  available = dims.size();
  for (size_t count = 1; count <= dims.size(); ++count)
    if (!tryRun(stage, ArrayRef(dims).take_back(count), vectorBytes, canMask))
      break;
}
