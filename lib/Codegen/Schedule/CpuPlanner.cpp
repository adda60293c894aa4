//===- CpuPlanner.cpp - Sweeps for a CPU ----------------------------------===//
//
// A sweep is planned from the outside in:
//
// 1. The loop order, the tile and the step (CpuTiles.h, or CpuProducts.h).
// 2. How the tile adapts to dynamic sizes.
// 3. For each stage, its vectors (Vectors.h) and prefetches (CpuMemoryHints.h).
//
// Only the first bears on the estimate, which is asked for far more often.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Scratch.h"
#include "Codegen/Schedule/CpuMemoryHints.h"
#include "Codegen/Schedule/CpuProducts.h"
#include "Codegen/Schedule/CpuTiles.h"
#include "Codegen/Schedule/PlannedStage.h"
#include "Codegen/Schedule/Planner.h"
#include "Codegen/Schedule/Vectors.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::vox;

/// Dynamic sizes are planned for as large, since tiles can grow to suit small
/// ones. Channels are few, until they turn out otherwise.
static constexpr int64_t kBatch = 2, kSpatial = 1024, kChannels = 4;

namespace {
/// The loops of a sweep.
struct SweepLoops {
  SmallVector<int64_t> order;
  Tiling tiling;
  CpuCost::Estimate estimate;
};

class CpuPlanner final : public Planner {
public:
  CpuPlanner(StageGraph &graph, const Cpu &cpu, bool useThreads)
      : graph(graph), indices(graph.indices), cpu(cpu), useThreads(useThreads) {
    graph.guessSizes(kBatch, kSpatial, kChannels);
  }

  double estimate(ArrayRef<Sweep::Member> members) override;
  void plan(ArrayRef<Sweep::Member> members,
            SmallVectorImpl<Attribute> &schedule) override;

private:
  /// The loops leave the dimensions that are `whole` as they are.
  SweepLoops chooseLoops(ArrayRef<Sweep::Member> members,
                         llvm::SmallBitVector whole);
  /// For members of which one is a product. Nothing if they can't share a
  /// sweep.
  std::optional<SweepLoops> chooseProductLoops(ArrayRef<Sweep::Member> members);
  bool hasProduct(ArrayRef<Sweep::Member> members) const {
    return llvm::any_of(members, [&](const Sweep::Member &member) {
      return graph[member.stage].product;
    });
  }
  kernel::SweepAttr describe(ArrayRef<Sweep::Member> members, SweepLoops loops,
                             int64_t limit);
  SmallVector<int64_t> adaptToSizes(const Indices &extents,
                                    SweepLoops &loops) const;
  kernel::PlaceAttr place(const Sweep &sweep, const Sweep::Part &part,
                          const SweepLoops &loops,
                          const BoxedStage &stage) const;
  kernel::SweepAttr planShortRows(ArrayRef<Sweep::Member> members,
                                  const SweepLoops &usual);
  llvm::SmallBitVector getChannels(ArrayRef<Sweep::Member> members) const;

  StageGraph &graph;
  IndexContext &indices;
  const Cpu &cpu;
  bool useThreads;
};
} // namespace

/// Whole channels let a run of vectors go on into the next pixel.
llvm::SmallBitVector
CpuPlanner::getChannels(ArrayRef<Sweep::Member> members) const {
  const Indices &extents = graph[members.back().stage].extents;
  llvm::SmallBitVector channels(extents.size());
  if (!extents.empty() && !extents.back().getConstant() &&
      indices.estimate(extents.back()) <= kChannels)
    channels.set(extents.size() - 1);
  return channels;
}

/// Finds the dimensions that are the taps of overlapping patches, as `k` is in
/// `y[d, k] = x[d + k]`. If both `d` and `k` moved, the source's axis couldn't
/// slide. With `k` left whole, the taps are a halo like any other.
static llvm::SmallBitVector findTaps(const IndexContext &indices,
                                     const Sweep &sweep) {
  llvm::SmallBitVector taps(sweep.getRank());
  auto getExtent = [&](size_t dim) {
    return indices.estimate(sweep.getLast().node->extents[dim]);
  };
  for (const Sweep::Part &part : sweep.parts)
    for (const Sweep::Axis &axis : part.axes)
      for (auto [window, stride] : llvm::enumerate(axis.slopes))
        for (auto [tap, dilation] : llvm::enumerate(axis.slopes))
          if (window < tap && stride > 0 && dilation > 0 && part.hasScratch() &&
              sweep.getLast().node->extents[tap].getConstant() &&
              static_cast<double>(stride) <
                  getExtent(tap) * static_cast<double>(dilation))
            taps.set(tap);
  return taps;
}

SweepLoops CpuPlanner::chooseLoops(ArrayRef<Sweep::Member> members,
                                   llvm::SmallBitVector whole) {
  const StageGraph::Node &last = graph[members.back().stage];
  for (auto [dim, extent] : llvm::enumerate(last.extents))
    whole[dim] = whole[dim] || extent.getConstant().value_or(2) <= 1;
  std::optional<Sweep> sweep;
  sweep.emplace(getWidestSweep(graph, members, ~whole, /*takesSteps=*/true));
  if (llvm::SmallBitVector taps = findTaps(indices, *sweep); taps.any())
    sweep.emplace(
        getWidestSweep(graph, members, ~(whole | taps), /*takesSteps=*/true));

  SmallVector<int64_t> order = chooseLoopOrder(*last.nest);
  CpuCost cost(indices, *sweep, order, cpu);
  Tiling tiling =
      chooseTiling(cost,
                   llvm::filter_to_vector(
                       order, [&](int64_t dim) { return sweep->moving[dim]; }),
                   last.extents);
  return {order, tiling, cost.estimate(tiling)};
}

/// A product comes first, and all the others follow from it.
std::optional<SweepLoops>
CpuPlanner::chooseProductLoops(ArrayRef<Sweep::Member> members) {
  llvm::SmallDenseSet<unsigned> readers;
  for (const Sweep::Member &member : members) {
    bool isFirst = &member == members.begin();
    if (isFirst != graph[member.stage].product.has_value() ||
        (!isFirst && !readers.contains(member.stage)))
      return std::nullopt;
    readers.insert_range(graph[member.stage].readers);
  }
  const Indices &extents = graph[members.back().stage].extents;
  llvm::SmallBitVector dims(extents.size());
  for (auto [dim, extent] : llvm::enumerate(extents))
    dims[dim] = extent.getConstant().value_or(2) > 1;
  std::optional<Tiling> tiling = chooseProductTiling(
      indices, getWidestSweep(graph, members, dims, /*takesSteps=*/false), cpu);
  if (!tiling)
    return std::nullopt;
  CpuCost::Estimate estimate;
  estimate.work = estimateProduct(indices, graph[members.front().stage], cpu);
  return SweepLoops{llvm::to_vector(llvm::seq<int64_t>(extents.size())),
                    *tiling, estimate};
}

double CpuPlanner::estimate(ArrayRef<Sweep::Member> members) {
  if (graph.getNumStages() == 1)
    return 0;
  if (hasProduct(members)) {
    // The multiplications take the same time in any sweep.
    if (members.size() > 1)
      return chooseProductLoops(members)
                 ? estimate(members.drop_front())
                 : std::numeric_limits<double>::infinity();
    // Each block of terms reads and writes the sums, and a reader comes later.
    constexpr double kTrips = 4;
    unsigned stage = members.front().stage;
    return Cpu::kCyclesPerSweep + kTrips * graph.estimateVolume(stage) *
                                      static_cast<double>(graph[stage].bytes) *
                                      Cpu::kCyclesPerMemoryByte;
  }
  CpuCost::Estimate best = chooseLoops(members, getChannels(members)).estimate;
  return best.scratchBytes > Cpu::kMaxScratchBytes
             ? std::numeric_limits<double>::infinity()
             : best.time;
}

/// Returns the schedule's `fill`. A tile of 16 rows that was planned for rows
/// of 1024 is far too small if they turn out to have 32. So where dynamic sizes
/// lie inside a dimension, the schedule gives the elements that the tile was
/// planned to hold, and `loops` keeps only a least size.
SmallVector<int64_t> CpuPlanner::adaptToSizes(const Indices &extents,
                                              SweepLoops &loops) const {
  constexpr int64_t kLeastSize = 16;
  constexpr double kMaxFill = 1 << 30;
  SmallVector<int64_t> fill(extents.size());
  double inner = 1;
  bool isInnerDynamic = false, isInStep = true;
  for (int64_t dim : llvm::reverse(loops.order)) {
    int64_t &tile = loops.tiling.tile[dim];
    bool isDynamic = !extents[dim].getConstant();
    inner *= tile != 0 ? static_cast<double>(tile)
                       : std::max(indices.estimate(extents[dim]), 1.0);
    // Tiles outside the steps would add nothing but scratch by growing.
    if (tile != 0 && (isInnerDynamic || (isDynamic && tile > kLeastSize)) &&
        (isInStep || loops.tiling.step[dim] != 0)) {
      fill[dim] = static_cast<int64_t>(std::min(inner, kMaxFill));
      tile = std::min(tile, kLeastSize);
    }
    isInnerDynamic |= isDynamic;
    isInStep &= loops.tiling.step[dim] == 0;
  }
  if (llvm::all_of(fill, [](int64_t elements) { return elements == 0; }))
    fill.clear();
  return fill;
}

kernel::PlaceAttr CpuPlanner::place(const Sweep &sweep, const Sweep::Part &part,
                                    const SweepLoops &loops,
                                    const BoxedStage &stage) const {
  kernel::Storage store = *part.store;
  if (store == kernel::Storage::Ring &&
      llvm::none_of(part.axes, [](const Sweep::Axis &axis) {
        return axis.sliding && axis.getOverlap() > 0;
      }))
    store = kernel::Storage::Step;
  MLIRContext *context = graph.op->getContext();
  const std::optional<Product> &product = part.node->product;
  if (product || graph.op.getRare())
    return kernel::PlaceAttr::get(context, part.number, store, 0, 0, 0, {},
                                  product ? chooseBlocks(*product, cpu)
                                          : nullptr);
  MemoryHints hints =
      chooseMemoryHints(graph, sweep, part, loops.order, loops.tiling, cpu);
  return kernel::PlaceAttr::get(
      context, part.number, store, hints.prefetch, hints.claim, hints.stream,
      chooseCpuVectors(stage, cpu), /*blocks=*/nullptr);
}

/// Completes `loops` with the choices for each stage.
kernel::SweepAttr CpuPlanner::describe(ArrayRef<Sweep::Member> members,
                                       SweepLoops loops, int64_t limit) {
  const Indices &extents = graph[members.back().stage].extents;
  SmallVector<int64_t> fill = adaptToSizes(extents, loops);
  const Tiling &tiling = loops.tiling;
  llvm::SmallBitVector moving(extents.size()), stepped(extents.size());
  Indices tile = extents, step = extents;
  for (size_t dim : llvm::seq(extents.size())) {
    moving[dim] = !tiling.isWhole(dim);
    stepped[dim] = tiling.step[dim] != 0;
    bool isFixed = (fill.empty() || fill[dim] == 0) &&
                   (tiling.tile[dim] == 1 || extents[dim].getConstant());
    if (tiling.tile[dim] != 0)
      tile[dim] = isFixed ? tiling.tile[dim] : indices.createVariable({1});
    step[dim] = stepped[dim] ? tiling.step[dim] : tile[dim];
  }

  Sweep sweep(graph, members, moving, stepped);
  assert(sweep.unfit.none() && "the search cut a dimension that can't move");
  // Vectors depend on which elements are adjacent, so lay out the scratch as
  // the emitter will.
  Buffers buffers = getPlannedMemory(indices, sweep);
  SmallVector<kernel::PlaceAttr> places;
  for (const Sweep::Part &part : sweep.getMembers()) {
    if (part.hasScratch()) {
      Scratch scratch(
          indices, part, loops.order, tile, step, [&](const Index &size) {
            return size.getConstant() ? size : indices.createVariable({0});
          });
      for (Value result : part.node->values)
        buffers[result] = scratch.buffer;
    }
    places.push_back(
        place(sweep, part, loops, getPlannedStage(part, step, buffers)));
  }

  // A thread is worth starting for as many elements as take that long to
  // compute.
  double elements = std::max(indices.estimate(product(extents)), 1.0);
  double grain =
      Cpu::kCyclesPerThread * elements / std::max(loops.estimate.work, 1.0);
  return kernel::SweepAttr::get(
      graph.op->getContext(), loops.order, tiling.tile, tiling.step, fill,
      limit, useThreads ? static_cast<int64_t>(std::clamp(grain, 1.0, 1e9)) : 0,
      /*resident=*/0, places);
}

/// Rows of a dynamic length may turn out shorter than a vector. This version
/// keeps them whole, so that vectors go on from each into the next.
kernel::SweepAttr CpuPlanner::planShortRows(ArrayRef<Sweep::Member> members,
                                            const SweepLoops &usual) {
  const Indices &extents = graph[members.back().stage].extents;
  int64_t limit = cpu.vectorBytes / 2;
  llvm::SmallBitVector row(extents.size());
  std::optional<int64_t> cut;
  for (int64_t dim : llvm::reverse(usual.order)) {
    row.set(dim);
    if (!usual.tiling.isWhole(dim)) {
      cut = dim;
      break;
    }
  }
  llvm::SaveAndRestore outside(indices);
  double least = 1;
  for (unsigned dim : row.set_bits()) {
    least *= static_cast<double>(extents[dim].getConstant().value_or(1));
    indices.assumeAtMost(extents[dim], limit);
    indices.setTypical(extents[dim], 2);
  }
  if (!cut || extents[*cut].getConstant() ||
      2 * least > static_cast<double>(limit) || graph.op.getRare())
    return nullptr;

  SweepLoops loops = chooseLoops(members, row);
  for (size_t dim : llvm::seq(extents.size()))
    if (!row[dim] && loops.tiling.isWhole(dim) && extents[dim] != 1)
      return nullptr;
  kernel::SweepAttr sweep = describe(members, loops, limit);
  auto spansRows = [&](kernel::PlaceAttr place) {
    return place.getVectors().size() == 1 &&
           place.getVectors().front().getRun().size() >
               static_cast<size_t>(
                   llvm::count_if(row.set_bits(), [&](unsigned dim) {
                     return extents[dim] != 1;
                   }));
  };
  return llvm::all_of(sweep.getStages(), spansRows) ? sweep : nullptr;
}

void CpuPlanner::plan(ArrayRef<Sweep::Member> members,
                      SmallVectorImpl<Attribute> &schedule) {
  llvm::SaveAndRestore outside(indices);
  if (hasProduct(members))
    return schedule.push_back(
        describe(members, *chooseProductLoops(members), /*limit=*/0));
  SweepLoops loops = chooseLoops(members, getChannels(members));
  if (kernel::SweepAttr shortRows = planShortRows(members, loops))
    schedule.push_back(shortRows);
  schedule.push_back(describe(members, loops, /*limit=*/0));
}

std::unique_ptr<Planner>
vox::createCpuPlanner(StageGraph &graph, const Cpu &cpu, bool useThreads) {
  return std::make_unique<CpuPlanner>(graph, cpu, useThreads);
}
