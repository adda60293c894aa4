//===- MarchCost.cpp - What a step of a march takes -----------------------===//

#include "Codegen/Schedule/MarchCost.h"
#include "Codegen/Analysis/Elements.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::vox;

static constexpr int64_t kMaxLanes = 4, kMaxJam = 4;

static double multiplyAll(ArrayRef<int64_t> sizes) {
  return llvm::accumulate(sizes, 1.0, [](double all, int64_t size) {
    return all * static_cast<double>(size);
  });
}

/// The most lanes that each run of a tensor starts at a multiple of.
static int64_t countAlignedLanes(ArrayRef<Index> extents) {
  Index line = 1;
  for (const Index &extent : llvm::reverse(extents))
    if (std::optional<int64_t> size = line.getConstant();
        size > 0 && *size < kMaxLanes && kMaxLanes % *size == 0)
      line = line * extent;
  int64_t lanes = kMaxLanes;
  while (!line.isMultipleOf(lanes))
    lanes /= 2;
  return lanes;
}

/// The instructions that an element takes in each step. What depends on no
/// load, such as the count of a window's taps, is mostly computed before the
/// first.
static double countArithmetic(const Nest &nest) {
  constexpr double kOpsPerFunction = 10;
  llvm::SetVector<Operation *> readers;
  for (const Nest::Access &access : nest.accesses)
    readers.insert(access.op);
  double count = 0;
  for (size_t i = 0; i < readers.size(); ++i) {
    Operation *op = readers[i];
    readers.insert_range(op->getUsers());
    if (op->hasTrait<OpTrait::IsTerminator>() && op->getParentOp() != nest.op)
      readers.insert(op->getParentOp());
    if (nest.getAccess(op) || op->getNumResults() == 0 ||
        op->getNumRegions() > 0)
      continue;
    bool isFunction =
        isa<arith::DivFOp>(op) || (isa<math::MathDialect>(op->getDialect()) &&
                                   !isa<math::AbsFOp, math::FmaOp>(op));
    double tripCount = isFunction ? kOpsPerFunction : 1;
    for (const auto &[loop, variable] : nest.loops)
      tripCount *=
          loop->isAncestor(op) ? nest.indices.estimate(variable.extent) : 1;
    count += tripCount;
  }
  return count;
}

/// The factor by which bank conflicts slow a warp's access to shared memory.
/// Its threads meet in the same banks where the warp goes on from one row of
/// the box to another, unless the rows are a multiple of the 32 banks.
static double countConflicts(const March::Grid &grid, March::ItemShape shape) {
  constexpr int64_t kBanks = 32;
  // A stage of rank 0 is one element, which all threads read at once.
  int64_t line = grid.strides.empty() ? 1 : grid.strides[shape.across];
  if (shape.jam == 1)
    for (auto [size, stride] :
         llvm::reverse(llvm::zip(grid.sizes, grid.strides)))
      line = size > 1 ? stride : line;
  if (line % kBanks == 0 || line == 1)
    return 1;
  return 1 + std::min(static_cast<double>(kBanks) / static_cast<double>(line),
                      static_cast<double>(shape.jam)) /
                 2;
}

/// Grows `axes` to hold what `read` reads too, if that moves alike.
static bool unite(SmallVectorImpl<Footprint> &axes,
                  const StageGraph::Read &read) {
  for (auto [axis, other] : llvm::zip_equal(axes, read.axes))
    if (axis.slopes != other->slopes ||
        !(axis.offsets.low - other->offsets.low).getConstant())
      return false;
  for (auto [axis, other] : llvm::zip_equal(axes, read.axes)) {
    Span &span = axis.offsets;
    if ((span.low - other->offsets.low).getConstant() > 0)
      span.low = other->offsets.low;
    if ((other->offsets.high - span.high).getConstant() > 0)
      span.high = other->offsets.high;
  }
  return true;
}

/// Looks for windows in a read of bytes or through a reflected border, which
/// has no Footprint.
void MarchCost::addIrregular(size_t reader, const Nest::Access &access,
                             Reads &group) {
  const March::StageInfo &stage = march.stages[reader];
  const Nest &nest = *stage.part->node->nest;
  // Such loads are single elements, and a warp's should be adjacent.
  if (access.position.size() == 1)
    maxLanes[stage.root] = 1;
  for (const Index &index : access.position) {
    Nest::Dependencies atoms = nest.getDependencies(index);
    auto isUsed = [&](const Nest::Variable &variable) {
      return variable.isAmong(atoms);
    };
    // `clamp(i + k)` steps as `i + k` does. What hides several dimensions, as
    // `(i * 8 + j + k) / n` does, could step anyhow.
    int64_t hiddenSlope = llvm::count_if(nest.dims, isUsed) == 1 ? 1 : 0;
    auto getSlope = [&](const Nest::Variable &variable) -> int64_t {
      if (!isUsed(variable))
        return 0;
      return std::max(std::abs(index.getCoefficient(*variable.index.getAtom())),
                      hiddenSlope);
    };
    for (const Nest::Variable &tap : access.loops)
      for (auto [i, dim] : llvm::enumerate(nest.dims)) {
        int64_t stride = getSlope(dim), dilation = getSlope(tap);
        int64_t taps = *tap.extent.getConstant();
        if (stride == 0 || dilation == 0 || stride % dilation != 0 ||
            stride / dilation >= taps)
          continue;
        markOverlap(stage.part->axes[i]);
        if (stage.sliding == i)
          group.freshShare = static_cast<double>(stride) /
                             static_cast<double>(dilation * taps);
      }
  }
}

void MarchCost::markOverlap(const Sweep::Axis &axis) {
  for (auto [dim, slope] : llvm::enumerate(axis.slopes))
    if (slope != 0)
      overlapping.set(dim);
}

void MarchCost::addReads(size_t reader) {
  const March::StageInfo &stage = march.stages[reader];
  const StageGraph::Node &node = *stage.part->node;
  SmallVector<Reads, 0> &all = reads[reader];
  for (auto [i, access] : llvm::enumerate(node.nest->accesses)) {
    const StageGraph::Read &read = node.reads[i];
    const StageGraph::Node *source = &graph[read.source];
    bool isRegular =
        llvm::all_of(read.axes, [](const std::optional<Footprint> &axis) {
          return axis.has_value();
        });
    // The branches of a border become one load.
    bool isBranch = !isRegular && access.isGuarded;
    Reads *group = llvm::find_if(all, [&](Reads &other) {
      return other.node == source &&
             (isBranch ? other.axes.empty() && !other.stage
                       : isRegular && other.axes.size() == read.axes.size() &&
                             unite(other.axes, read));
    });
    if (group == all.end()) {
      group = &all.emplace_back(Reads{source, march.find(read.source)});
      for (const std::optional<Footprint> &footprint : read.axes)
        if (isRegular)
          group->axes.push_back(*footprint);
    }
    group->values.insert(access.source);
    double tripCount = 1;
    for (const Nest::Variable &loop : access.loops)
      tripCount *= graph.indices.estimate(loop.extent);
    group->loads =
        isBranch ? std::max(group->loads, tripCount) : group->loads + tripCount;
    if (!isRegular && !group->stage)
      addIrregular(reader, access, *group);
  }

  for (Reads &group : all)
    for (auto [i, footprint] : llvm::enumerate(group.axes)) {
      int64_t width = (footprint.offsets.high - footprint.offsets.low + 1)
                          .getConstant()
                          .value_or(1);
      group.widths.push_back(width);
      for (auto [slope, axis] :
           llvm::zip_equal(footprint.slopes, stage.part->axes))
        if (slope != 0 && width > std::abs(slope))
          markOverlap(axis);
      if (!group.stage && group.axes.size() > 1)
        maxLanes[stage.root] = std::min(maxLanes[stage.root],
                                        countAlignedLanes(group.node->extents));
      if (!group.stage || group.stage->sliding != i)
        continue;
      const Sweep::Axis &axis = group.stage->part->axes[i];
      Span mine = footprint.follow(
          [&](unsigned dim) { return stage.part->axes[dim].fresh; });
      Index behind = axis.slopes[march.dim] > 0 ? axis.fresh.low - mine.low
                                                : mine.high - axis.fresh.high;
      group.lag = std::max<int64_t>(behind.getConstant().value_or(0), 0);
    }
}

MarchCost::MarchCost(const StageGraph &graph, const March &march)
    : graph(graph), march(march), reads(march.stages.size()),
      maxLanes(march.stages.size(), kMaxLanes),
      overlapping(march.sweep->getRank()) {
  for (auto [i, stage] : llvm::enumerate(march.stages)) {
    addReads(i);
    arithmetic.push_back(countArithmetic(*stage.part->node->nest));
    if (stage.part->isInMemory())
      maxLanes[i] =
          std::min(maxLanes[i], countAlignedLanes(stage.part->node->extents));
  }
}

/// The box that a box of `sizes` reads, with only what is new in each step.
March::Sizes MarchCost::follow(size_t reader, const Reads &group,
                               ArrayRef<int64_t> sizes) const {
  const March::StageInfo &stage = march.stages[reader];
  March::Sizes box = group.widths;
  for (auto [size, footprint] : llvm::zip_equal(box, group.axes)) {
    for (auto [slope, side] : llvm::zip_equal(footprint.slopes, sizes))
      size += std::abs(slope) * (side - 1);
    if (std::optional<unsigned> axis = stage.sliding;
        axis && footprint.slopes[*axis])
      size =
          std::min(size, std::abs(footprint.slopes[*axis] *
                                  stage.part->axes[*axis].slopes[march.dim]));
  }
  return box;
}

void MarchCost::addWork(size_t reader, const March::Grid &grid,
                        March::ItemShape shape, Work &work) const {
  constexpr double kWordBytes = 4;
  const March::StageInfo &stage = march.stages[reader];
  const StageGraph::Node &node = *stage.part->node;
  double elements = multiplyAll(grid.unit), cost = arithmetic[reader];
  auto lanes = static_cast<double>(shape.lanes);
  double conflicts = countConflicts(grid, shape);
  auto move = [&](double count, double bytes) {
    work.instructions += count / lanes;
    work.words += count * std::max(bytes / kWordBytes, 1 / lanes) * conflicts;
  };

  // Each access to memory has a test. With fixed sizes they share a pointer.
  auto address = [&](const StageGraph::Node &tensor, double count,
                     double values) {
    constexpr double kOpsPerTest = 2, kOpsPerAddress = 3;
    double accesses = count / lanes;
    bool isFixed =
        product(ArrayRef(tensor.extents).drop_front(!tensor.extents.empty()))
            .getConstant()
            .has_value();
    work.instructions +=
        accesses * (kOpsPerTest + (isFixed ? 0 : kOpsPerAddress));
    work.addresses +=
        accesses / values * (isFixed ? 0.5 : 1.5) + (isFixed ? 1 : 2) * values;
  };

  for (const Reads &group : reads[reader]) {
    auto values = static_cast<double>(group.values.size());
    auto bytes = static_cast<double>(getElementSize(*group.values.begin()));
    double fresh = group.loads * elements * group.freshShare;
    double held = group.loads * elements - fresh;
    if (!group.axes.empty()) {
      March::Sizes box = follow(reader, group, grid.unit);
      double planes = 0, older = static_cast<double>(group.lag);
      for (auto [size, width, footprint] :
           llvm::zip_equal(box, group.widths, group.axes)) {
        if (!stage.sliding || footprint.slopes[*stage.sliding] == 0)
          continue;
        planes = static_cast<double>(size);
        if (!group.stage)
          older = std::max<double>(static_cast<double>(width - size), 0);
      }
      fresh = std::min(fresh, multiplyAll(box) * values);
      // What is the same in each step is loaded before the first.
      if (planes == 0 && !group.stage) {
        work.carried += fresh;
        continue;
      }
      held = planes == 0 ? 0 : fresh / planes * older;
      // A wide load brings the rest of its lanes along.
      if (fresh > lanes * values && shape.lanes > 1)
        fresh =
            std::max(fresh, std::ceil(fresh / values / lanes) * lanes * values);
    }
    double words = std::max(bytes / kWordBytes, 1.0);
    work.carried += held * words;
    work.instructions += held * words;
    if (!group.stage || group.stage->isShared)
      move(fresh, bytes);
    // One source's taps are in registers, and the windows of those before it.
    work.passing = std::max(work.passing, fresh / values + elements * values);
    // With dynamic channels, each tap along the width has its own address.
    if (group.stage && group.stage->isShared && march.channels)
      work.addresses += group.loads / values;
    if (!group.stage) {
      work.prefetched += fresh * words;
      address(*group.node, fresh, values);
    }
  }
  work.instructions += elements * std::max(cost, 1.0);
  auto results = static_cast<double>(node.values.size());
  move((stage.isShared + stage.part->isInMemory()) * elements * results,
       static_cast<double>(node.bytes) / results);
  if (stage.part->isInMemory())
    address(node, elements * results, results);
}

/// What a step of a stage moves through the second cache.
double MarchCost::countBytes(size_t root, const March::Grid &grid) const {
  // A row shares the sectors at its ends with other blocks.
  constexpr double kBytesPerRow = 16;
  auto count = [&](ArrayRef<int64_t> box, ArrayRef<Index> extents,
                   double bytes) {
    double rows = 1;
    bool isInRow = true;
    for (auto [size, extent] : llvm::reverse(llvm::zip_equal(box, extents))) {
      int64_t whole = extent.getConstant().value_or(
          extent == march.channels ? size : INT64_MAX);
      auto side = static_cast<double>(std::min(size, whole));
      (isInRow ? bytes : rows) *= side;
      isInRow &= size >= whole;
    }
    return rows * (bytes + kBytesPerRow);
  };
  double total = 0;
  for (auto [i, stage] : llvm::enumerate(march.stages)) {
    if (stage.root != root)
      continue;
    const StageGraph::Node &node = *stage.part->node;
    for (Value value : node.values)
      if (stage.part->isInMemory())
        total += count(grid.sizes, node.extents,
                       static_cast<double>(getElementSize(value)));
    for (const Reads &group : reads[i])
      for (Value value : group.values) {
        auto bytes = static_cast<double>(getElementSize(value));
        if (group.stage)
          continue;
        total += group.axes.empty() ? count(grid.sizes, node.extents, bytes)
                                    : count(follow(i, group, grid.sizes),
                                            group.node->extents, bytes);
      }
  }
  return total;
}

/// Whether the lanes of each item would be aligned, and its runs distinct.
bool MarchCost::suits(size_t root, const March::Tile &tile,
                      const March::Grid &grid, March::ItemShape shape) const {
  constexpr double kMaxItemCost = 2048;
  const March::StageInfo &stage = march.stages[root];
  double elements = multiplyAll(grid.unit);
  constexpr int64_t kShortestJammedLine = 8;
  if (elements > Gpu::kMaxItemElements ||
      (shape.jam > 1 && grid.strides[shape.across] < kShortestJammedLine) ||
      grid.items > Gpu::kMaxItemsPerThread * Gpu::kBlockThreads ||
      (shape.lanes * shape.jam > 1 &&
       elements * stage.part->node->nest->getCost() > kMaxItemCost))
    return false;
  int64_t lanes = 1;
  for (auto [i, axis] : llvm::enumerate(stage.part->axes)) {
    if (stage.sliding == i)
      continue;
    int64_t unit = grid.unit[i] / (i == shape.across ? shape.jam : 1);
    lanes *= unit;
    for (auto [dim, slope] : llvm::enumerate(axis.slopes))
      if (slope != 0 && unit > 1 &&
          (tile.filled == dim || slope * tile.sizes[dim] % unit != 0))
        return false;
  }
  return lanes == shape.lanes;
}

std::optional<MarchCost::Step> MarchCost::measure(const March::Tile &tile,
                                                  int64_t channels) const {
  // To start an item and a step, and what an idle thread adds to a busy one.
  constexpr double kOpsPerItem = 12, kOpsPerStep = 16, kIdleShare = 0.25;
  constexpr double kBarrierWait = 0.08, kPrefetchedWait = 0.7;
  constexpr double kRegistersPerItem = 2;
  Step step{kOpsPerStep * Gpu::kBlockThreads};
  step.shapes.resize(march.stages.size());
  SmallVector<March::Grid, 0> grids(march.stages.size());
  double scratch = 0;
  for (size_t root : llvm::reverse(llvm::seq(march.stages.size()))) {
    const March::StageInfo &stage = march.stages[root];
    if (stage.root != root) {
      grids[root] = grids[stage.root];
      continue;
    }
    double least = std::numeric_limits<double>::infinity();
    Work best;
    auto consider = [&](March::ItemShape shape) {
      March::Grid grid = march.getGrid(stage, tile, shape, channels);
      if (!suits(root, tile, grid, shape))
        return;
      Work work{kOpsPerItem};
      for (auto [i, other] : llvm::enumerate(march.stages))
        if (other.root == root)
          addWork(i, grid, shape, work);
      auto busy =
          static_cast<double>(llvm::alignTo(grid.items, Gpu::kWarpThreads));
      auto all =
          static_cast<double>(llvm::alignTo(grid.items, Gpu::kBlockThreads));
      work.instructions *= busy;
      work.words *= busy;
      double cost = (work.instructions + work.words * Gpu::kOpsPerWord / 2) *
                        (1 + (all / busy - 1) * kIdleShare) +
                    all * (work.carried + work.addresses);
      if (cost >= least ||
          (tile.mostChannels > 1 &&
           !suits(root, tile, march.getLargestGrid(stage, tile, shape), shape)))
        return;
      least = cost;
      best = work;
      step.shapes[root] = shape;
    };
    for (int64_t lanes = 1; lanes <= maxLanes[root]; lanes *= 2) {
      consider({lanes});
      for (auto [axis, width] : llvm::enumerate(stage.widths))
        for (int64_t jam = 2; jam <= kMaxJam && stage.sliding != axis &&
                              (width > 1 || stage.part->axes[axis].moves());
             jam *= 2)
          consider({lanes, jam, static_cast<unsigned>(axis)});
    }
    if (std::isinf(least))
      return std::nullopt;

    grids[root] = march.getLargestGrid(stage, tile, step.shapes[root]);
    auto rounds = static_cast<double>(
        llvm::divideCeil(grids[root].items, Gpu::kBlockThreads));
    bool prefetches = rounds * best.prefetched <= Gpu::kPrefetchedRegisters;
    step.registers +=
        rounds * (best.carried + best.addresses + kRegistersPerItem +
                  (prefetches ? best.prefetched : 0));
    scratch = std::max(scratch, best.passing / 2);
    step.cost += best.instructions;
    step.words += best.words;
    step.bytes += countBytes(
        root, march.getGrid(stage, tile, step.shapes[root], channels));
    // A barrier is a short wait too.
    step.waits += kBarrierWait;
    if (best.prefetched > 0)
      step.waits += prefetches ? kPrefetchedWait : 1;
  }
  step.registers += scratch;
  if (march.layOut(grids).bytes > Gpu::kMarchingBytes)
    return std::nullopt;
  return step;
}
