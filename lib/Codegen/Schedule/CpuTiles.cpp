//===- CpuTiles.cpp - The search for a sweep's tiles and steps ------------===//

#include "Codegen/Schedule/CpuTiles.h"
#include "Codegen/Analysis/Elements.h"

#include <numeric>

using namespace mlir;
using namespace mlir::vox;

static SmallVector<int64_t> getNaturalOrder(const Nest &last) {
  return llvm::to_vector(llvm::seq<int64_t>(last.dims.size()));
}

/// Returns the loop order in which `access` goes through its source from start
/// to end, if it uses each dimension once and reads no element twice.
static std::optional<SmallVector<int64_t>>
getSourceOrder(const Nest &last, const Nest::Access &access) {
  SmallVector<int64_t> order;
  for (int64_t dim : getNaturalOrder(last))
    if (last.dims[dim].extent == 1)
      order.push_back(dim);
  for (const Index &index : access.position) {
    SmallVector<std::pair<int64_t, unsigned>> slopes;
    for (auto [dim, variable] : llvm::enumerate(last.dims))
      if (int64_t slope = variable.getCoefficientIn(index); slope > 0)
        slopes.emplace_back(slope, dim);
    llvm::sort(slopes, std::greater());
    for (auto [outer, inner] :
         llvm::zip(slopes, llvm::drop_begin(slopes, !slopes.empty())))
      if (!last.indices.isNonNegative(
              last.dims[inner.second].extent * -inner.first + outer.first))
        return std::nullopt;
    llvm::append_range(order, llvm::make_second_range(slopes));
  }
  if (order.size() != last.dims.size() ||
      !std::is_permutation(order.begin(), order.end(),
                           getNaturalOrder(last).begin()))
    return std::nullopt;
  return order;
}

/// A scattered read stalls the core. A scattered write doesn't, as long as it
/// fills whole cache lines. So tiles follow the order of the source if the
/// result's pieces are still a line long, as they are when patches are cut from
/// a volume.
SmallVector<int64_t> vox::chooseLoopOrder(Nest &last) {
  for (const Nest::Access &access : last.accesses) {
    std::optional<SmallVector<int64_t>> order = getSourceOrder(last, access);
    if (!order)
      continue;
    Index bytes = getElementSize(last.getResults().front());
    auto next = order->rbegin();
    for (int64_t dim : llvm::reverse(llvm::seq<int64_t>(last.dims.size()))) {
      if (last.dims[dim].extent == 1)
        continue;
      if (*next++ != dim)
        break;
      bytes = bytes * last.dims[dim].extent;
    }
    if (last.indices.estimate(bytes) >= kCacheLine)
      return *order;
  }
  return getNaturalOrder(last);
}

namespace {
/// Improves one of its choices at a time.
class TilingSearch {
public:
  TilingSearch(const CpuCost &cost, ArrayRef<int64_t> dims,
               ArrayRef<Index> extents)
      : cost(cost), dims(dims), extents(extents) {}

  Tiling run();

private:
  struct Choice {
    /// The position among `dims` of the one that a step is cut along.
    size_t cut = 0;
    int64_t size = 1;
    /// Whether those pieces are steps of one tile, and not tiles.
    bool slides = false;
    /// The positions in the outermost step, if it is outside the cut.
    int64_t planes = 1;
    /// The tile along each dimension that takes steps, and along the innermost.
    SmallVector<int64_t> strips;
  };

  Tiling getTiling(const Choice &choice) const;
  void consider(const Choice &choice);
  /// Sizes that cut `dim` into about equal pieces, and are about powers of two.
  SmallVector<int64_t> getSizes(int64_t dim, int64_t granule) const;
  void improveStep();
  void improveStrips();

  const CpuCost &cost;
  ArrayRef<int64_t> dims;
  ArrayRef<Index> extents;
  Choice best;
  double bestTime = std::numeric_limits<double>::infinity();
};
} // namespace

/// So many elements fill whole vectors and cache lines.
static constexpr int64_t kGranule = 64;

Tiling TilingSearch::getTiling(const Choice &choice) const {
  Tiling tiling{choice.strips, SmallVector<int64_t>(extents.size())};
  bool hasSteps = false;
  for (auto [i, dim] : llvm::enumerate(dims)) {
    if (i > choice.cut) {
      tiling.tile[dim] =
          i + 1 == dims.size() && !cost.overlaps(dim) ? tiling.tile[dim] : 0;
      continue;
    }
    int64_t size = i == choice.cut ? choice.size : 1;
    if (!cost.overlaps(dim) || (i == choice.cut && !choice.slides)) {
      tiling.tile[dim] = size;
      continue;
    }
    tiling.step[dim] = size;
    if (!std::exchange(hasSteps, true)) {
      tiling.tile[dim] = 0;
      tiling.step[dim] = i == choice.cut ? size : choice.planes;
    } else if (tiling.tile[dim] == 0 && !extents[dim].getConstant()) {
      // A ring of planes needs a bound on their size.
      tiling.tile[dim] = static_cast<int64_t>(cost.extents[dim]);
    }
    tiling.tile[dim] = llvm::divideCeilSigned(tiling.tile[dim], size) * size;
  }
  for (int64_t dim : dims)
    if (extents[dim].getConstant().value_or(INT64_MAX) <= tiling.tile[dim])
      tiling.tile[dim] = 0;
  return tiling;
}

void TilingSearch::consider(const Choice &choice) {
  // Simpler choices come first, so a later one has to win by 1%.
  CpuCost::Estimate estimate = cost.estimate(getTiling(choice));
  double time = estimate.time *
                std::max(estimate.scratchBytes / Cpu::kMaxScratchBytes, 1.0);
  if (time < 0.99 * bestTime) {
    bestTime = time;
    best = choice;
  }
}

SmallVector<int64_t> TilingSearch::getSizes(int64_t dim,
                                            int64_t granule) const {
  constexpr int64_t kMaxSize = 1 << 16;
  auto extent = static_cast<int64_t>(std::min(cost.extents[dim], 1e15));
  SmallVector<int64_t> sizes;
  for (int64_t size = 1; size < std::min(extent, kMaxSize); size *= 2) {
    int64_t even =
        llvm::divideCeilSigned(extent, llvm::divideCeilSigned(extent, size));
    if (size >= granule)
      even = llvm::divideCeilSigned(even, granule) * granule;
    if (!llvm::is_contained(sizes, even))
      sizes.push_back(even);
  }
  if (extent <= kMaxSize)
    sizes.push_back(extent);
  std::reverse(sizes.begin(), sizes.end());
  return sizes;
}

void TilingSearch::improveStep() {
  constexpr double kMaxStepElements = 1 << 18, kShortRow = 64;
  Choice choice = best;
  for (size_t cut : llvm::reverse(llvm::seq(dims.size()))) {
    int64_t dim = dims[cut];
    double inner = cost.countInside(dims.take_front(cut + 1));
    choice.cut = cut;
    bool hasOuterSteps = llvm::any_of(dims.take_front(cut), [&](int64_t outer) {
      return cost.overlaps(outer);
    });
    int64_t maxPlanes = hasOuterSteps ? Cpu::kMaxJammedRuns : 1;
    int64_t granule =
        kGranule /
        std::gcd(kGranule, static_cast<int64_t>(std::min(inner, 1e15)));
    SmallVector<int64_t> sizes = getSizes(dim, std::min<int64_t>(granule, 16));
    // Small steps come first, and so win ties: they let the processor overlap
    // the reads of one with the work on the last.
    for (int64_t size : llvm::reverse(sizes)) {
      if (size > 1 && inner * static_cast<double>(size) > kMaxStepElements)
        continue;
      // This is the same as a size of 1 along the next dimension.
      if (cut > 0 && extents[dim] == size)
        continue;
      choice.size = size;
      // Short rows get no ring, since its slots aren't adjacent, and a run
      // couldn't go on from one row into the next.
      for (bool slides : {true, false}) {
        choice.slides = slides;
        if (slides && (!cost.overlaps(dim) || inner < kShortRow ||
                       cost.isLastOfScratch(dim)))
          continue;
        for (choice.planes = 1; choice.planes <= maxPlanes; choice.planes *= 2)
          consider(choice);
      }
    }
    if (!extents[dim].getConstant() ||
        inner * cost.extents[dim] > kMaxStepElements)
      break;
  }
  // A long step widens its strip, which may be all that it gains. Shorter steps
  // get that width too in the next round.
  if (int64_t &strip = best.strips[dims[best.cut]]; best.slides && strip != 0)
    strip = std::max(strip, best.size);
}

void TilingSearch::improveStrips() {
  for (auto [i, dim] : llvm::enumerate(dims)) {
    bool isChannel = i > best.cut && i + 1 == dims.size();
    if (!isChannel && getTiling(best).step[dim] == 0)
      continue;
    Choice choice = best;
    int64_t granule = isChannel ? kGranule : i == best.cut ? best.size : 1;
    for (int64_t size : getSizes(dim, granule)) {
      choice.strips[dim] = size;
      if (size >= granule)
        consider(choice);
    }
  }
}

Tiling TilingSearch::run() {
  best.strips.resize(extents.size());
  // Strips and steps decide together what fits a cache, so start with both
  // thin.
  constexpr int64_t kThinStrip = 16;
  for (int64_t dim : dims)
    best.strips[dim] = cost.overlaps(dim) ? kThinStrip : 0;
  for (int round = 0; round < 2 && !dims.empty(); ++round) {
    improveStep();
    improveStrips();
  }
  return getTiling(best);
}

Tiling vox::chooseTiling(const CpuCost &cost, ArrayRef<int64_t> dims,
                         ArrayRef<Index> extents) {
  return TilingSearch(cost, dims, extents).run();
}
