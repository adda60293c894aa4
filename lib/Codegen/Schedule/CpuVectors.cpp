//===- CpuVectors.cpp - The innermost loop of a stage, on a CPU -----------===//
//
// Vectors go along a stage's reductions if those read adjacent elements, and
// otherwise along the longest run that suits them (RunChoice.h). What is left
// to choose is how many elements an iteration takes, which narrower vectors
// serve short runs, whether the run is split at its guards, and whether
// neighbouring runs are jammed.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/LoopReductions.h"
#include "Codegen/Schedule/RunChoice.h"
#include "Codegen/Schedule/Vectors.h"

#include <numeric>

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::vox;
using kernel::VectorsAttr;

/// Whether `run` is only the channels of a volume, whose number is dynamic.
static bool isAlongUnknownChannels(const BoxedStage &stage,
                                   const VectorRun &run) {
  ArrayRef<Nest::Variable> dims = stage.nest.dims;
  return dims.size() >= 4 && dims.back().extent.getAtom() &&
         stage.box.size.back() == dims.back().extent &&
         ArrayRef(run.dims) == ArrayRef<unsigned>(dims.size() - 1);
}

/// The elements in an iteration, longest first. A periodic run takes whole
/// periods: with 3 channels and 8 lanes, 24 elements are three vectors.
static SmallVector<int64_t> getGroups(const BoxedStage &stage,
                                      const RunChoice &best, int64_t lanes) {
  int64_t period = best.isPeriodic ? *best.run.inner.getConstant() : 1;
  int64_t count = lanes / std::gcd(lanes, period);
  // The fewest periods that nearly fill a few vectors.
  for (int64_t vectors = 2; count * period > 4 * lanes; ++vectors)
    if (int64_t periods = vectors * lanes / period;
        5 * periods * period >= 4 * vectors * lanes)
      count = periods;
  SmallVector<int64_t> groups;
  // A version for one number of channels leaves short rows to plain loops.
  for (; count > 1; count /= stage.known.empty() ? 4 : count) {
    groups.push_back(count * period);
    // Eight channels are common.
    if (count == 16 && isAlongUnknownChannels(stage, best.run))
      groups.push_back(8);
  }
  groups.push_back(period);
  return groups;
}

/// Whether cutting the run at its guards leaves only a few pieces.
static bool isWorthSplitting(const BoxedStage &stage, const VectorRun &run) {
  constexpr int64_t kMaxPieces = 16;
  std::function<int64_t(Block &)> countPieces = [&](Block &block) {
    int64_t pieces = 1;
    for (scf::IfOp guard : block.getOps<scf::IfOp>()) {
      if (!guard.elseBlock())
        continue;
      int64_t first = countPieces(*guard.thenBlock());
      int64_t second = countPieces(*guard.elseBlock());
      int64_t sides = llvm::count(run.bounds.lookup(guard), BoundKind::Varying);
      pieces *= sides > 0 ? first + std::min<int64_t>(sides, 2) * second
                          : first * second;
      pieces = std::min(pieces, kMaxPieces + 1);
    }
    return pieces;
  };
  int64_t pieces = countPieces(stage.nest.getBody());
  // Beside a window's own borders, more pieces only repeat its code.
  return pieces > 1 && pieces <= kMaxPieces &&
         llvm::all_of(llvm::make_first_range(run.bounds), [&](Operation *op) {
           return !run.hasVaryingBounds(op) || run.canSplitAt(stage.nest, op);
         });
}

/// The lanes of vectors that go along the stage's reductions, if those read
/// adjacent elements and its last dimension doesn't. This decides the order of
/// the sums, so it looks at nothing that a tiling could change.
static int64_t countReductionLanes(Nest &nest, const Cpu &cpu) {
  constexpr int64_t kMaxWordBytes = 8;
  const Nest::Variable *last = nest.findInnermostDim();
  int64_t lanes = 0;
  for (const Nest::Access &access : nest.accesses) {
    Index address = nest.getRowMajorAddress(access);
    auto getSlope = [&](const Nest::Variable &variable) -> int64_t {
      Atom atom = *variable.index.getAtom();
      int64_t slope = address.getCoefficient(atom);
      bool isLinear = !nest.getDependencies(address - variable.index * slope)
                           .contains(atom);
      return isLinear ? std::abs(slope) : INT64_MAX;
    };
    for (auto [op, loop] : nest.loops) {
      if (!op->isAncestor(access.op) ||
          !canReduceInLanes(nest, cast<scf::ForOp>(op)) || getSlope(loop) == 0)
        continue;
      if (getSlope(loop) > kMaxWordBytes ||
          (last && getSlope(*last) != 0 &&
           getSlope(*last) <= 2 * getSlope(loop)))
        return 0;
      lanes = countLanes(nest, VectorRun(loop), op, cpu.vectorBytes);
    }
  }
  return lanes;
}

/// A cheap iteration that reads part of a cache line spends its time on the
/// loop and on prefetches. Returns a longer one, if the run is a multiple of
/// that, or 0.
static int64_t fillLines(const BoxedStage &stage, const RunChoice &best,
                         int64_t group) {
  constexpr double kMaxCost = 128;
  constexpr int64_t kMaxVectors = 4;
  std::optional<int64_t> length = best.run.getLength(stage).getConstant();
  if (!length || best.lanes == 1 || group != best.lanes ||
      stage.nest.hasLongLoop())
    return 0;
  int64_t bytes = kCacheLine;
  for (const Nest::Access &access : stage.nest.accesses)
    if (int64_t slope =
            best.run.getSlope(stage, stage.getAddress(access)).value_or(0))
      bytes = std::min(bytes,
                       std::abs(slope) * group * getElementSize(access.source));
  for (int64_t vectors =
           std::min(floorToPowerOf2(kCacheLine / bytes), kMaxVectors);
       vectors > 1; vectors /= 2)
    if (*length % (vectors * group) == 0 &&
        static_cast<double>(vectors) * stage.nest.getCost() <= kMaxCost)
      return vectors * group;
  return 0;
}

/// How many runs are worth computing together, and the dimension along which
/// they are neighbours. Both are 0 unless a window slides across the runs.
static std::pair<int64_t, int64_t>
chooseJam(const BoxedStage &stage, const RunChoice &best, const Cpu &cpu) {
  std::optional<Nest::Window> window = stage.nest.findSlidingWindow();
  if (!window || best.lanes == 1 || best.isPeriodic ||
      llvm::is_contained(best.run.dims, window->dim) ||
      best.run.hasVaryingBounds() || best.run.hasUnsolvedGuards ||
      !stage.buffers.at(stage.nest.getResults().front()).isScratch)
    return {0, 0};
  // Each run holds a register for each result, and the terms need a few.
  constexpr int64_t kSpareRegisters = 4;
  int64_t runs = std::min(
      {(cpu.vectorRegisters - kSpareRegisters) /
           static_cast<int64_t>(stage.nest.getResults().size()),
       stage.nest.indices.getInterval(stage.box.size[window->dim]).high,
       Cpu::kMaxJammedRuns});
  if (runs < 2)
    return {0, 0};
  return {floorToPowerOf2(runs), window->dim};
}

/// The vectors to compute side by side. In a long sum or a polynomial, each
/// operation waits for the last, so it takes several of them to keep a core
/// busy.
static int64_t countInterleaved(const Nest &nest) {
  if (nest.hasLongLoop())
    return Cpu::kAccumulators;
  WalkResult walk = nest.getBody().walk([](Operation *op) {
    return isa<math::ErfOp, math::ErfcOp, math::ExpOp, math::TanhOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return walk.wasInterrupted() ? 2 : 1;
}

static VectorsAttr describe(const BoxedStage &stage, const RunChoice &best,
                            const Cpu &cpu, int64_t when) {
  // The instructions that straight-line code may have.
  constexpr double kMaxUnrolledCost = 64, kMinUnrolled = 2;
  int64_t lanes = std::min<int64_t>(
      best.lanes * (best.lanes > 1 ? countInterleaved(stage.nest) : 1), 256);
  double unroll =
      std::max(kMaxUnrolledCost / (stage.nest.getCost() + 1), kMinUnrolled);
  SmallVector<int64_t> groups = getGroups(stage, best, lanes);
  if (int64_t longer = fillLines(stage, best, groups.front()))
    groups.insert(groups.begin(), longer);
  auto [jam, across] = chooseJam(stage, best, cpu);
  return VectorsAttr::get(stage.nest.op->getContext(), when,
                          llvm::to_vector_of<int64_t>(best.run.dims), lanes,
                          groups, isWorthSplitting(stage, best.run),
                          static_cast<int64_t>(unroll), jam, across);
}

SmallVector<VectorsAttr> vox::chooseCpuVectors(const BoxedStage &stage,
                                               const Cpu &cpu) {
  Nest &nest = stage.nest;
  if (int64_t lanes = countReductionLanes(nest, cpu); lanes > 1)
    return {VectorsAttr::get(nest.op->getContext(), /*when=*/0, /*run=*/{},
                             lanes, {lanes * Cpu::kAccumulators, lanes},
                             /*split=*/false, /*unroll=*/1, /*jam=*/0,
                             /*across=*/0)};

  RunChoice best(stage, cpu.vectorBytes, /*canMask=*/true);
  SmallVector<VectorsAttr> versions;
  // A run of only the channels is too short if they turn out to be few. Knowing
  // their number makes the shuffles of a longer one constant.
  constexpr int64_t kFewChannels = 4;
  bool stopsAtChannels =
      best.available > 1 && isAlongUnknownChannels(stage, best.run);
  for (int64_t size = 1; stopsAtChannels && size <= kFewChannels; ++size) {
    BoxedStage special = stage.specialize(size);
    RunChoice longer(special, cpu.vectorBytes, /*canMask=*/true);
    if (longer.run.dims.size() > (size == 1 ? 0 : 1))
      versions.push_back(describe(special, longer, cpu, size));
  }
  versions.push_back(describe(stage, best, cpu, /*when=*/0));
  return versions;
}
