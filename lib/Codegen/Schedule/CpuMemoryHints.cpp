//===- CpuMemoryHints.cpp - Prefetches, and stores past the caches --------===//

#include "Codegen/Schedule/CpuMemoryHints.h"
#include "Codegen/Analysis/Elements.h"

using namespace mlir;
using namespace mlir::vox;

/// The most pages that an access reads for one element.
static double countStreams(Nest &nest) {
  constexpr int64_t kPageBytes = 4 << 10;
  double most = 1;
  for (const Nest::Access &access : nest.accesses) {
    Index address =
        nest.getRowMajorAddress(access) * getElementSize(access.source);
    double pages = 1;
    for (const Nest::Variable &loop : access.loops)
      if (std::abs(loop.getCoefficientIn(address)) >= kPageBytes)
        pages *= nest.indices.estimate(loop.extent);
    most = std::max(most, pages);
  }
  return most;
}

/// The bytes from an element of `part` to where the next step will be, if that
/// is known and not too near or too far for a prefetch.
static int64_t getLead(const Sweep::Part &part, ArrayRef<int64_t> order,
                       const Tiling &tiling, const Cpu &cpu) {
  // A tile that is one step wide goes on along the next dimension out.
  auto innermost = llvm::find_if(llvm::reverse(order), [&](int64_t dim) {
    return tiling.step[dim] != tiling.tile[dim];
  });
  if (innermost == order.rend())
    return Cpu::kPrefetchBytes;
  int64_t step = tiling.step[*innermost];
  Indices moves;
  for (const Sweep::Axis &axis : part.axes)
    moves.push_back(axis.slopes[*innermost] *
                    (step ? step : tiling.tile[*innermost]));
  Index elements = linearize(moves, part.node->extents);
  int64_t distance = elements.getConstant().value_or(0) *
                     getElementSize(part.node->values.front());
  if (distance <= 0 || distance > cpu.maxPrefetchBytes)
    return Cpu::kPrefetchBytes;
  return llvm::divideCeilSigned(Cpu::kPrefetchBytes, distance) * distance;
}

/// The vector instructions of all of `sweep`.
static double countInstructions(const StageGraph &graph, const Sweep &sweep,
                                const Cpu &cpu) {
  double ops = 0;
  for (const Sweep::Part &member : sweep.getMembers())
    ops += graph.estimateVolume(member.number) * member.node->nest->getCost();
  return ops * sizeof(float) / static_cast<double>(cpu.vectorBytes);
}

/// Whether `part` would write its lines in pieces, with other work in between.
/// A streamed line then goes out half full, mostly where a load has the same
/// place in its page, as it has with any two of NumPy's large arrays.
static bool leavesLinesOpen(const StageGraph &graph, const Sweep &sweep,
                            const Sweep::Part &part, const Cpu &cpu) {
  double opsForLine = countInstructions(graph, sweep, cpu) * kCacheLine /
                      estimateTraffic(graph, sweep);
  return cpu.vectorBytes < kCacheLine &&
         (part.node->values.size() > 1 || opsForLine > Cpu::kOpsForOpenLine);
}

MemoryHints vox::chooseMemoryHints(const StageGraph &graph, const Sweep &sweep,
                                   const Sweep::Part &part,
                                   ArrayRef<int64_t> order,
                                   const Tiling &tiling, const Cpu &cpu) {
  auto isLarge = [&](const Sweep::Part &of) {
    return estimateBytes(graph, of) > static_cast<double>(cpu.l2Bytes);
  };
  Nest &nest = *part.node->nest;
  bool followsResult =
      llvm::is_sorted(llvm::filter_to_vector(order, [&](int64_t dim) {
        return sweep.getLast().node->extents[dim] != 1;
      }));

  MemoryHints hints;
  const Sweep::Part *largest = nullptr;
  for (const Sweep::Part &source : sweep.parts)
    if (source.isInput() &&
        llvm::is_contained(source.node->readers, part.number) &&
        (!largest ||
         estimateBytes(graph, source) > estimateBytes(graph, *largest)))
      largest = &source;
  if (largest && isLarge(*largest)) {
    // Between loads that are close together, the core looks ahead by itself.
    double opsForLine = countInstructions(graph, sweep, cpu) * kCacheLine /
                        estimateBytes(graph, *largest);
    if (opsForLine > Cpu::kOpsInFlightPerLine || !followsResult ||
        countStreams(nest) < cpu.busyStreams)
      hints.prefetch = getLead(*largest, order, tiling, cpu);
  }

  if (!part.isInMemory() || !isLarge(part))
    return hints;
  // A sweep that moves more than the cache holds would flush it anyway.
  if (cpu.streams && !leavesLinesOpen(graph, sweep, part, cpu))
    hints.stream = cpu.sharedCacheBytes;
  // A copy that scatters has many lines under way as it is, unless it streams.
  bool scatters =
      sweep.getMembers().size() == 1 && !nest.computes && !followsResult;
  if (cpu.claims && (!scatters || cpu.streams))
    hints.claim = Cpu::kPrefetchBytes;
  return hints;
}
