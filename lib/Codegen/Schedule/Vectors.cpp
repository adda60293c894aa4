//===- Vectors.cpp - The choice of a stage's innermost loop ---------------===//

#include "Codegen/Schedule/Vectors.h"
#include "Codegen/Analysis/LoopReductions.h"

#include <numeric>

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::vox;
using kernel::VectorsAttr;

BoxedStage vox::getPlannedStage(const Sweep::Part &part, const Indices &step,
                                const Buffers &buffers) {
  Box box;
  for (auto [axis, extent] : llvm::zip_equal(part.axes, part.node->extents)) {
    box.low.push_back(0);
    box.size.push_back(axis.count(axis.fresh, step));
    // The ends of the stage cut such a box short, which ends a run there.
    Index &size = box.size.back();
    if (axis.moves() && size != 1 && part.hasScratch())
      size = part.node->nest->indices.createVariable(
          {1, std::max<int64_t>(
                  size.getConstant().value_or(Interval::kInfinity), 2)});
  }
  return {*part.node->nest, box, buffers};
}

Buffers vox::getPlannedMemory(IndexContext &indices, const Sweep &sweep) {
  Buffers buffers;
  for (const Sweep::Part &part : sweep.parts)
    for (Value value : part.node->values) {
      Buffer buffer = Buffer::getRowMajor(part.node->extents);
      auto type = dyn_cast<MemRefType>(value.getType());
      if (type && !type.getLayout().isIdentity())
        for (auto [stride, given] :
             llvm::zip_equal(buffer.strides, type.getStridesAndOffset().first))
          stride =
              ShapedType::isStatic(given) ? given : indices.createVariable({});
      buffers.try_emplace(value, buffer);
    }
  return buffers;
}

/// Whether `op` is done once for several vectors of a reduction's terms.
static bool isAccumulation(Operation *op) {
  return isa<scf::ForOp>(op) ||
         llvm::any_of(llvm::concat<Value>(op->getOperands(), op->getResults()),
                      getUnwidenedTerm);
}

/// The elements of the widest type in `root` that fit into a vector.
static int64_t countLanes(const Nest &nest, const VectorRun &run,
                          Operation *root, int64_t vectorBytes) {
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

namespace {
/// The longest run of the last dimensions that vectorizes well.
struct Candidate {
  Candidate(const BoxedStage &stage, int64_t vectorBytes, bool canMask) {
    auto dims = llvm::filter_to_vector(
        llvm::seq<int64_t>(stage.nest.dims.size()), [&](int64_t dim) {
          return stage.nest.dims[dim].index.getAtom() &&
                 stage.box.size[dim] != 1;
        });
    available = dims.size();
    for (size_t count = 1; count <= dims.size(); ++count)
      if (!tryRun(stage, ArrayRef(dims).take_back(count), vectorBytes, canMask))
        break;
  }

  bool tryRun(const BoxedStage &stage, ArrayRef<int64_t> dims,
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
      repeats = longer.inner.getConstant().value_or(width) < width &&
                (!isLinear || longer.hasUnsolvedGuards);
      // Masks in each vector pay only where rows are short.
      bool isShort =
          nest.indices.estimate(longer.inner) <= static_cast<double>(width) &&
          nest.indices.getInterval(longer.inner).high < Interval::kInfinity;
      if (repeats ? !llvm::all_of(nest.accesses,
                                  [&](const Nest::Access &access) {
                                    return isAffine(stage, longer,
                                                    stage.getAddress(access));
                                  })
                  : !isLinear || (longer.hasUnsolvedGuards && !isShort &&
                                  !run.hasUnsolvedGuards))
        return false;
      // A copy of pieces that lie far apart would gather them element by
      // element.
      auto isScattered = [&](const Nest::Access &access) {
        return std::abs(stage.getAddress(access).getCoefficient(
                   *nest.dims[dims.front()].index.getAtom())) > 2 * width;
      };
      if (repeats && canMask && !nest.computes &&
          llvm::any_of(nest.accesses, isScattered))
        return false;
      // Without masks, such borders are scalar.
      if (!canMask && longer.hasVaryingBounds() &&
          longer.inner.getConstant().value_or(width) >= width &&
          llvm::any_of(nest.guards,
                       [](const auto &guard) { return guard.second.isInLoop; }))
        return false;
    }
    run = std::move(longer);
    lanes = width;
    isPeriodic = repeats;
    return true;
  }

  VectorRun run;
  int64_t lanes = 1;
  /// Whether each iteration starts at the first of the inner dimensions, so
  /// that its shuffles and masks are constant.
  bool isPeriodic = false;
  size_t available;
};
} // namespace

/// Whether `run` is only the channels of a volume, whose number is dynamic.
static bool isAlongUnknownChannels(const BoxedStage &stage,
                                   const VectorRun &run) {
  ArrayRef<Nest::Variable> dims = stage.nest.dims;
  return dims.size() >= 4 && dims.back().extent.getAtom() &&
         stage.box.size.back() == dims.back().extent &&
         ArrayRef(run.dims) == ArrayRef<unsigned>(dims.size() - 1);
}

/// The elements in an iteration, longest first.
static SmallVector<int64_t> getGroups(const BoxedStage &stage,
                                      const Candidate &best, int64_t lanes) {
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
static int64_t fillLines(const BoxedStage &stage, const Candidate &best,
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

/// The lines of `best` that are worth computing together, and the dimension
/// along which they are neighbours.
static std::pair<int64_t, int64_t>
chooseJam(const BoxedStage &stage, const Candidate &best, const Cpu &cpu) {
  std::optional<Nest::Window> window = stage.nest.findSlidingWindow();
  if (!window || best.lanes == 1 || best.isPeriodic ||
      llvm::is_contained(best.run.dims, window->dim) ||
      best.run.hasVaryingBounds() || best.run.hasUnsolvedGuards ||
      !stage.buffers.at(stage.nest.getResults().front()).isScratch)
    return {0, 0};
  // Each line holds a register for each result, and terms need a few.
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

/// The vectors to compute side by side. Each iteration of a long loop waits for
/// the last, and each term of a polynomial does.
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

static VectorsAttr describe(const BoxedStage &stage, const Candidate &best,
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

  Candidate best(stage, cpu.vectorBytes, /*canMask=*/true);
  SmallVector<VectorsAttr> versions;
  // A run of only the channels is too short if they turn out to be few. Knowing
  // their number makes the shuffles of a longer one constant.
  constexpr int64_t kFewChannels = 4;
  bool stopsAtChannels =
      best.available > 1 && isAlongUnknownChannels(stage, best.run);
  for (int64_t size = 1; stopsAtChannels && size <= kFewChannels; ++size) {
    BoxedStage special = stage.specialize(size);
    Candidate longer(special, cpu.vectorBytes, /*canMask=*/true);
    if (longer.run.dims.size() > (size == 1 ? 0 : 1))
      versions.push_back(describe(special, longer, cpu, size));
  }
  versions.push_back(describe(stage, best, cpu, /*when=*/0));
  return versions;
}

SmallVector<VectorsAttr> vox::chooseGpuVectors(const BoxedStage &stage,
                                               bool isWhole) {
  // The most bytes of an item, and instructions of one that is packed.
  constexpr int64_t kMaxItemBytes = 64;
  constexpr double kMaxPackedCost = 256;
  for (Operation *op : llvm::make_first_range(stage.nest.loops))
    if (auto loop = cast<scf::ForOp>(op); suitsWarp(stage.nest, loop)) {
      int64_t lanes =
          countLanes(stage.nest, VectorRun(stage.nest.loops.lookup(loop)), loop,
                     Gpu::kAccessBytes);
      return {VectorsAttr::get(op->getContext(), /*when=*/0, /*run=*/{}, lanes,
                               lanes * Gpu::kWarpThreads, /*split=*/false,
                               /*unroll=*/0, /*jam=*/0, /*across=*/0)};
    }
  Candidate best(stage, Gpu::kAccessBytes, /*canMask=*/false);
  if (best.run.dims.empty())
    return {};

  // A vector is only a wide access, and its lanes are plain registers.
  int64_t elementSize = getElementSize(stage.nest.getResults().front());
  int64_t lanes = std::max<int64_t>(Gpu::kAccessBytes / elementSize, 1);
  int64_t group =
      std::lcm(lanes, best.isPeriodic ? *best.run.inner.getConstant() : 1);
  // In a short run, too many items would straddle its ends.
  std::optional<int64_t> length = best.run.getLength(stage).getConstant();
  bool isRagged = length && *length % group != 0 && *length < 8 * group;
  if (group * elementSize > kMaxItemBytes ||
      (isRagged && (isWhole || *length < group))) {
    best.run = VectorRun();
    group = isWhole ? lanes : 1;
    while (group > 1 &&
           static_cast<double>(group) * stage.nest.getCost() > kMaxPackedCost)
      group /= 2;
  }
  return {VectorsAttr::get(stage.nest.op->getContext(), /*when=*/0,
                           llvm::to_vector_of<int64_t>(best.run.dims), lanes,
                           group, /*split=*/false, /*unroll=*/1, /*jam=*/0,
                           /*across=*/0)};
}
