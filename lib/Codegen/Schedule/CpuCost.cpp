//===- CpuCost.cpp - The time that a sweep takes on a CPU -----------------===//

#include "Codegen/Schedule/CpuCost.h"
#include "Codegen/Analysis/Elements.h"

using namespace mlir;
using namespace mlir::vox;

CpuCost::CpuCost(const IndexContext &indices, const Sweep &sweep,
                 ArrayRef<int64_t> order, const Cpu &cpu)
    : cpu(cpu), order(order), overlapping(sweep.getRank()) {
  auto measure = [&](const Index &size) {
    return std::max(indices.estimate(size), 1.0);
  };
  auto getLength = [&](const Span &span) {
    return measure(span.high - span.low + 1);
  };
  for (const Index &extent : sweep.getLast().node->extents)
    extents.push_back(measure(extent));

  for (const Sweep::Part &source : sweep.parts) {
    const StageGraph::Node &node = *source.node;
    Part part{&source, {}, 1, static_cast<double>(node.bytes)};
    for (auto [axis, extent] : llvm::zip_equal(source.axes, node.extents)) {
      part.axes.push_back({{},
                           measure(extent),
                           getLength(axis.needed),
                           getLength(axis.held),
                           getLength(axis.fresh),
                           axis.sliding.has_value()});
      for (auto [dim, slope] : llvm::enumerate(axis.slopes))
        if (slope != 0)
          part.axes.back().slopes.emplace_back(dim, std::abs(slope));
      if (axis.sliding && axis.getOverlap() > 0)
        overlapping.set(*axis.sliding);
      part.volume *= measure(extent);
    }
    if (source.store) {
      // Narrow elements are mostly widened before anything is done with them.
      int64_t size = std::max<int64_t>(getElementSize(node.values.front()),
                                       node.nest->computes ? 4 : 1);
      part.lanes =
          static_cast<double>(std::max<int64_t>(cpu.vectorBytes / size, 1));
      part.cycles =
          (node.nest->getCost() + static_cast<double>(node.values.size())) /
          (part.lanes * Cpu::kOpsPerCycle);
    }
    for (const Sweep::Part &reader : sweep.getMembers())
      if (source.isInput() && llvm::is_contained(node.readers, reader.number))
        part.loads += measure(product(reader.node->extents)) *
                      reader.node->nest->getCost();
    if (source.isInput() || source.isInMemory())
      memoryBytes += part.volume * part.bytes;
    parts.push_back(std::move(part));
  }
}

bool CpuCost::isLastOfScratch(unsigned dim) const {
  return llvm::any_of(parts, [&](const Part &part) {
    auto last = llvm::find_if(llvm::reverse(part.axes),
                              [](const Axis &axis) { return axis.extent > 1; });
    return part.part->hasScratch() && last != part.axes.rend() &&
           llvm::is_contained(llvm::make_first_range(last->slopes), dim);
  });
}

double CpuCost::countInside(ArrayRef<int64_t> dims) const {
  double most = 1;
  for (const Part &part : parts) {
    double elements = 1;
    for (const Axis &axis : part.axes) {
      bool isCut = llvm::any_of(axis.slopes, [&](auto slope) {
        return llvm::is_contained(dims, slope.first);
      });
      elements *= isCut ? 1 : axis.extent;
    }
    most = std::max(most, part.part->store ? elements : 1);
  }
  return most;
}

/// A tiling, with each 0 replaced by the size that it stands for.
struct CpuCost::Loops {
  SmallVector<double> tile, step;
  /// How often the rings are filled along each dimension.
  SmallVector<double> starts;
  llvm::SmallBitVector stepped;
  /// The steps in all, and the tasks that threads can share.
  double steps = 1, tasks = 1;
  /// The innermost loop, and the innermost that takes steps.
  std::optional<unsigned> innermost = std::nullopt,
                          innermostStepped = std::nullopt;
};

CpuCost::Loops CpuCost::getLoops(const Tiling &tiling) const {
  Loops loops{extents, extents, extents, llvm::SmallBitVector(extents.size())};
  std::optional<unsigned> shared;
  for (int64_t dim : order) {
    auto cut = [&](int64_t size, double whole) {
      return size == 0 ? whole : std::min(static_cast<double>(size), whole);
    };
    loops.tile[dim] = cut(tiling.tile[dim], extents[dim]);
    loops.step[dim] = cut(tiling.step[dim], loops.tile[dim]);
    loops.starts[dim] = std::ceil(extents[dim] / loops.tile[dim]);
    loops.steps *= extents[dim] / loops.step[dim];
    loops.tasks *= loops.starts[dim];
    if (tiling.tile[dim] != 0)
      loops.innermost = dim;
    if (tiling.step[dim] == 0)
      continue;
    loops.stepped.set(dim);
    loops.innermostStepped = dim;
    shared = shared.value_or(dim);
  }
  if (shared) {
    double steps = std::ceil(extents[*shared] / loops.step[*shared]);
    loops.starts[*shared] = std::clamp(Cpu::kCores / loops.tasks, 1.0, steps);
    loops.tasks *= steps;
    loops.innermost = loops.innermostStepped;
  }
  return loops;
}

/// What the loops do with one part, in elements.
struct CpuCost::Usage {
  /// The steps that compute it or bring it in, and how much of it each does.
  double steps, fresh = 1;
  /// What one step reads, and what stays until the outer steps are done with
  /// it.
  double held = 1, kept = 1;
  /// How many steps read each element: inner ones, and outer ones.
  double innerReads = 1, outerReads = 1;
  /// Of a row of vectors, and of a piece that is contiguous in memory.
  double row = 1, piece = 1;
};

CpuCost::Usage CpuCost::getUsage(const Part &part, const Loops &loops) const {
  constexpr double kLongRow = 64;
  Usage usage{loops.steps};
  bool isInRow = true, isInPiece = true;
  double inStrip = 1, continued = 1;
  for (const Axis &axis : llvm::reverse(part.axes)) {
    double inStep = 0, inTile = 0;
    for (auto [dim, slope] : axis.slopes) {
      inStep += slope * (loops.step[dim] - 1);
      inTile += slope * (loops.tile[dim] - 1);
    }
    bool slides = axis.slides && loops.stepped[axis.slopes.front().first];
    auto clamp = [&](double size) { return std::min(size, axis.extent); };
    double fresh = clamp(inStep + (slides ? axis.fresh : axis.needed));
    double held = clamp(inStep + (slides ? axis.held : axis.needed));
    bool isInner =
        slides && axis.slopes.front().first == loops.innermostStepped;
    if (slides) {
      auto [dim, slope] = axis.slopes.front();
      // Each start along this dimension repeats the warm-up.
      usage.steps *= 1 + (loops.starts[dim] - 1) * (axis.needed - axis.fresh) /
                             (slope * extents[dim]);
      (isInner ? usage.innerReads : usage.outerReads) *= held / fresh;
    }
    usage.fresh *= fresh;
    usage.held *= held;
    inStrip *= isInner ? clamp(inTile + axis.needed) : held;

    if (isInRow)
      usage.row *= fresh;
    if (isInPiece)
      usage.piece *= fresh;
    bool isWhole = fresh == axis.extent;
    // The next step goes on where this one ends.
    if (isInPiece && !isWhole && !axis.slopes.empty() &&
        axis.slopes.back().first == loops.innermost)
      continued =
          loops.tile[*loops.innermost] > loops.step[*loops.innermost]
              ? loops.tile[*loops.innermost] / loops.step[*loops.innermost]
              : extents[*loops.innermost] / loops.step[*loops.innermost];
    isInRow &= isWhole && usage.row < kLongRow;
    isInPiece &= isWhole;
  }
  // A piece that the next step continues counts as one. For a result, that
  // holds only if no other is written in between, since a streamed line can't
  // wait.
  if (part.part->isInput() || usage.piece == usage.fresh)
    usage.piece *= continued;
  usage.kept = usage.outerReads > 1 ? inStrip : usage.held;
  return usage;
}

/// The price of a byte that is read again after `workingSet` bytes of other
/// data.
double CpuCost::getCyclesPerByte(double workingSet) const {
  // A cache holds other things too. So its share of misses is taken to grow
  // evenly, from none at 60% of its size to all at 160%.
  auto getMisses = [&](int64_t capacity, double cores = 1) {
    return std::clamp(workingSet * cores / static_cast<double>(capacity) - 0.6,
                      0.0, 1.0);
  };
  return getMisses(cpu.l1Bytes) * Cpu::kCyclesPerL2Byte +
         getMisses(cpu.l2Bytes) *
             (Cpu::kCyclesPerSharedByte - Cpu::kCyclesPerL2Byte) +
         getMisses(cpu.sharedCacheBytes, 2 * Cpu::kCores) *
             (Cpu::kCyclesPerMemoryByte - Cpu::kCyclesPerSharedByte);
}

/// Adds to `work` what it takes to read `part` from memory, or to write it
/// there.
double CpuCost::addMemoryCycles(double work, const Part &part,
                                const Usage &usage) const {
  double elements = usage.steps * usage.fresh, bytes = elements * part.bytes;
  double memory = getCyclesPerByte(memoryBytes / Cpu::kCores);
  // Each byte comes from memory once. When another tile needs it again, a small
  // tensor is still in a cache.
  double once = std::min(bytes, part.volume * part.bytes);
  double again = getCyclesPerByte(part.volume * part.bytes);
  work += once * memory + (bytes - once) * std::min(memory, again);
  // A stage between two sweeps needs new memory, unlike a caller's result.
  if (part.part->store && !part.part->node->isYielded)
    work +=
        once * Cpu::kCyclesPerNewByte * (memory / Cpu::kCyclesPerMemoryByte);
  // Each contiguous piece starts with a miss that no prefetcher has foreseen.
  return work + elements / usage.piece *
                    (overlapping.any() ? Cpu::kCyclesPerStripRow
                                       : Cpu::kCyclesPerJump) *
                    (again / Cpu::kCyclesPerMemoryByte);
}

/// Tiles may follow the order of the source, but a step always follows that of
/// its result. Where the two differ, it reads several rows of the source side
/// by side, and the hardware's prefetcher can follow only so many.
bool CpuCost::readsTooManyStreams(const Loops &loops) const {
  double streams = 1;
  for (auto [i, dim] : llvm::enumerate(order))
    if (llvm::any_of(llvm::drop_begin(order, i), [&, dim = dim](int64_t later) {
          return later < dim && loops.step[later] > 1;
        }))
      streams *= loops.step[dim];
  return streams > Cpu::kStreams;
}

CpuCost::Estimate CpuCost::estimate(const Tiling &tiling) const {
  Loops loops = getLoops(tiling);
  Estimate estimate;
  SmallVector<Usage, 16> usages;
  // The bytes between two uses of an element by the inner steps, and by the
  // outer.
  double innerWorkingSet = 0, outerWorkingSet = 0;
  for (const Part &part : parts) {
    Usage &usage = usages.emplace_back(getUsage(part, loops));
    if (part.part->isInput()) {
      // Where the indices are unknown, the box is larger than what is read.
      double most = std::max(part.loads / usage.steps, 1.0);
      usage.fresh = std::min(usage.fresh, most);
      usage.held = std::min(usage.held, most);
      usage.kept = usage.outerReads > 1 ? usage.kept : usage.held;
    }
    innerWorkingSet += usage.held * part.bytes;
    outerWorkingSet += usage.kept * part.bytes;
    if (part.part->hasScratch())
      estimate.scratchBytes += usage.kept * part.bytes;
  }

  double inner = getCyclesPerByte(innerWorkingSet);
  double outer = getCyclesPerByte(outerWorkingSet);
  double memory = getCyclesPerByte(memoryBytes / Cpu::kCores);
  for (auto [part, usage] : llvm::zip_equal(parts, usages)) {
    double elements = usage.steps * usage.fresh, bytes = elements * part.bytes;
    double &work = estimate.work;
    // Later steps read an element again, and scratch is written and read once.
    work += bytes * (usage.innerReads - 1) * inner;
    work += bytes * (usage.outerReads - 1) * outer;
    if (part.part->hasScratch())
      work += 2 * bytes * (usage.outerReads > 1 ? outer : inner);
    if (part.part->isInput() || part.part->isInMemory())
      work = addMemoryCycles(work, part, usage);
    if (part.part->isInput())
      continue;
    // The arithmetic. A row takes whole vectors, even if it doesn't fill them.
    double rows = elements / usage.row;
    if (!part.part->node->nest->hasLongLoop())
      elements = rows * std::ceil(usage.row / part.lanes) * part.lanes;
    work += elements * part.cycles + rows * Cpu::kCyclesPerRow +
            usage.steps * Cpu::kCyclesPerStep;
  }

  if (readsTooManyStreams(loops) && estimate.scratchBytes == 0)
    estimate.work += memoryBytes * memory / 2;

  // Threads share the work, but at the end each waits half a task on average.
  double cores =
      std::clamp(estimate.work / Cpu::kCyclesPerThread, 1.0, Cpu::kCores);
  double imbalance = (cores - 1) / (2 * loops.tasks);
  estimate.time = Cpu::kCyclesPerSweep +
                  estimate.work * std::min(1 / cores * (1 + imbalance), 1.0);
  if (loops.tasks < cores)
    estimate.time = Cpu::kCyclesPerSweep + estimate.work / loops.tasks;
  return estimate;
}
