//===- GpuPlanner.cpp - Sweeps for a GPU ----------------------------------===//
//
// A sweep is planned both as a march (GpuMarches.h) and as plain tiles, and the
// cheaper wins. With plain tiles, a thread block computes each stage of its
// tile, halo included, into shared memory. The tile starts as one element and
// is doubled along one side at a time: first until its rows are long enough to
// be coalesced, and then along the side that repeats the least of the halos.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/LoopReductions.h"
#include "Codegen/Analysis/SharedMemory.h"
#include "Codegen/Schedule/GpuMarches.h"
#include "Codegen/Schedule/PlannedStage.h"
#include "Codegen/Schedule/Planner.h"
#include "Codegen/Schedule/Vectors.h"

using namespace mlir;
using namespace mlir::vox;

/// A row of a tile is at least this long, so that warps read whole lines.
static constexpr double kRowElements = 64;
/// Elements of all stages that keep a block's threads busy, and that are
/// plenty.
static constexpr double kMinWork = 4 * Gpu::kBlockThreads,
                        kMaxWork = 64 * Gpu::kBlockThreads;

/// Unlike a march, a tile works out each element's addresses and guards anew,
/// and its windows share no loads.
static constexpr double kTilePenalty = 3;
static constexpr double kNever = std::numeric_limits<double>::infinity();

namespace {
struct Tile {
  Indices tile;
  /// Past any limit if the tile has no place in shared memory.
  int64_t sharedBytes;
  /// The elements of a tile's stages, their instructions, and the tiles.
  double work = 0, cost = 0, blocks = 1;
};

class GpuPlanner final : public Planner {
public:
  explicit GpuPlanner(StageGraph &graph)
      : graph(graph), indices(graph.indices) {
    graph.guessSizes(/*batch=*/1, IndexContext::kTypicalSize, /*channels=*/8);
    for (unsigned stage : llvm::seq(graph.getNumStages())) {
      Nest &nest = *graph[stage].nest;
      inWarps.push_back(llvm::any_of(nest.loops, [&](const auto &loop) {
        return suitsWarp(nest, cast<scf::ForOp>(loop.first));
      }));
    }
  }

  double estimate(ArrayRef<Sweep::Member> members) override;
  void plan(ArrayRef<Sweep::Member> members,
            SmallVectorImpl<Attribute> &schedule) override;

private:
  Sweep getSweep(ArrayRef<Sweep::Member> members);
  /// Infinite if there is no tile that fits.
  double estimateTiles(ArrayRef<Sweep::Member> members);
  struct Choice {
    double cost;
    /// None for tiles.
    std::optional<PlannedMarch> march = std::nullopt;
  };
  Choice choose(ArrayRef<Sweep::Member> members);
  kernel::SweepAttr planTiles(ArrayRef<Sweep::Member> members);
  kernel::SweepAttr planProduct(unsigned stage) const;
  Tile measure(const Sweep &sweep, const Indices &tile) const;
  Tile chooseTile(const Sweep &sweep) const;
  double guess(const Index &size) const {
    return std::max(indices.estimate(size), 1.0);
  }

  StageGraph &graph;
  IndexContext &indices;
  /// For each stage: whether each element takes a warp.
  SmallVector<bool> inWarps;
};
} // namespace

/// A single stage needs no tiles.
Sweep GpuPlanner::getSweep(ArrayRef<Sweep::Member> members) {
  const Indices &extents = graph[members.back().stage].extents;
  llvm::SmallBitVector dims(extents.size());
  for (auto [dim, extent] : llvm::enumerate(extents))
    dims[dim] = members.size() > 1 && extent != 1;
  return getWidestSweep(graph, members, dims, /*takesSteps=*/false);
}

Tile GpuPlanner::measure(const Sweep &sweep, const Indices &tile) const {
  auto shared = SharedMemory::plan(sweep, tile, Gpu::kAccessBytes);
  Tile measured{tile, shared ? shared->bytes : INT64_MAX};
  for (const Sweep::Part &part : sweep.getMembers()) {
    double elements = 1;
    for (const Sweep::Axis &axis : part.axes)
      elements *= guess(axis.count(axis.needed, tile));
    measured.work += elements;
    // Threads that have nothing to do wait for the others.
    double atOnce = Gpu::kBlockThreads;
    if (inWarps[part.number])
      atOnce /= Gpu::kWarpThreads;
    // A single stage is shared among all blocks.
    if (sweep.getMembers().size() == 1)
      atOnce *= Gpu::kEnoughBlocks;
    elements = std::max(elements, atOnce);
    measured.cost += elements * (part.node->nest->getCost() + 1);
  }
  for (auto [extent, size] :
       llvm::zip_equal(sweep.getLast().node->extents, tile))
    measured.blocks *= std::ceil(guess(extent) / guess(size));
  return measured;
}

/// Doubles one side of the tile at a time.
Tile GpuPlanner::chooseTile(const Sweep &sweep) const {
  const Indices &extents = sweep.getLast().node->extents;
  Indices smallest = extents;
  for (unsigned dim : sweep.moving.set_bits())
    smallest[dim] = 1;
  Tile best = measure(sweep, smallest);
  auto grow = [&](size_t dim) -> std::optional<Tile> {
    Indices tile = best.tile;
    if (sweep.moving[dim])
      tile[dim] = static_cast<int64_t>(
          std::min(2 * guess(tile[dim]), guess(extents[dim])));
    if (tile == best.tile)
      return std::nullopt;
    Tile grown = measure(sweep, tile);
    if (grown.sharedBytes > Gpu::kSharedBytes)
      return std::nullopt;
    return grown;
  };
  auto leavesCoresIdle = [&](const Tile &grown) {
    return best.work >= kMinWork && grown.blocks < Gpu::kEnoughBlocks;
  };

  for (size_t dim : llvm::reverse(llvm::seq(extents.size())))
    while (std::optional<Tile> grown = grow(dim)) {
      if (guess(product(best.tile)) >= kRowElements || leavesCoresIdle(*grown))
        break;
      best = *grown;
    }
  // Then whichever side repeats the least work, and the inner one of equals.
  while (best.work < kMaxWork) {
    std::optional<Tile> next;
    for (size_t dim : llvm::reverse(llvm::seq(extents.size())))
      if (std::optional<Tile> grown = grow(dim))
        if (!next || grown->cost * grown->blocks < next->cost * next->blocks)
          next = grown;
    if (!next || leavesCoresIdle(*next))
      break;
    best = *next;
  }
  return best;
}

double GpuPlanner::estimateTiles(ArrayRef<Sweep::Member> members) {
  if (Sweep::dropPartials(graph, members).size() < members.size())
    return kNever;
  Sweep sweep = getSweep(members);
  Tile best = chooseTile(sweep);
  if (best.sharedBytes > Gpu::kMaxSharedBytes)
    return kNever;
  // Fewer blocks than the card has room for take as long as that many.
  double blocks =
      members.size() > 1 ? std::max(best.blocks, Gpu::kEnoughBlocks) : 1;
  // The first cache is taken to serve half of the loads that are repeated.
  double cached = 0;
  for (const Sweep::Part &part : sweep.parts)
    for (const Sweep::Member &member : members)
      if (part.isInput())
        cached += graph.estimateLoads(member.stage, *part.node) *
                  static_cast<double>(part.node->bytes) /
                  static_cast<double>(2 * part.node->values.size());
  return Gpu::overlap({kTilePenalty * best.cost * blocks,
                       cached * Gpu::kOpsPerCachedByte}) +
         estimateTraffic(graph, sweep) * Gpu::kOpsPerMemoryByte;
}

GpuPlanner::Choice GpuPlanner::choose(ArrayRef<Sweep::Member> members) {
  std::optional<PlannedMarch> march = planMarch(graph, members);
  double tiles = estimateTiles(members);
  if (!march)
    return {tiles};
  // Tiles have no model of waiting, so they have to win by far.
  tiles *= 2;
  return tiles < march->cost ? Choice{tiles} : Choice{march->cost, march};
}

double GpuPlanner::estimate(ArrayRef<Sweep::Member> members) {
  if (members.size() > 1 &&
      (!Sweep::canFoldTerms(graph, members) ||
       llvm::any_of(members, [&](const Sweep::Member &member) {
         return graph[member.stage].product.has_value();
       })))
    return kNever;
  return Gpu::kOpsPerLaunch + choose(members).cost;
}

void GpuPlanner::plan(ArrayRef<Sweep::Member> members,
                      SmallVectorImpl<Attribute> &schedule) {
  if (graph[members.back().stage].product)
    schedule.push_back(planProduct(members.back().stage));
  else if (std::optional<PlannedMarch> march = choose(members).march)
    llvm::append_range(schedule, march->versions);
  else
    schedule.push_back(planTiles(members));
}

/// A sweep whose blocks take `tile`, and no steps.
static kernel::SweepAttr getSweepAttr(ArrayRef<int64_t> tile,
                                      ArrayRef<kernel::PlaceAttr> places) {
  return kernel::SweepAttr::get(
      places.front().getContext(),
      llvm::to_vector(llvm::seq<int64_t>(tile.size())), tile,
      SmallVector<int64_t>(tile.size()), /*fill=*/{}, /*limit=*/0, /*grain=*/0,
      /*resident=*/0, places);
}

kernel::SweepAttr GpuPlanner::planProduct(unsigned stage) const {
  MLIRContext *context = graph.op->getContext();
  auto blocks =
      kernel::BlocksAttr::get(context, Gpu::kProductRows, Gpu::kProductLanes,
                              Gpu::kProductDepth, /*fused=*/true);
  return getSweepAttr(SmallVector<int64_t>(graph[stage].extents.size()),
                      kernel::PlaceAttr::get(context, stage,
                                             kernel::Storage::Memory,
                                             /*prefetch=*/0, /*claim=*/0,
                                             /*stream=*/0, {}, blocks));
}

kernel::SweepAttr GpuPlanner::planTiles(ArrayRef<Sweep::Member> members) {
  Sweep sweep = getSweep(members);
  Indices tile = chooseTile(sweep).tile;
  Buffers buffers = getPlannedMemory(indices, sweep);
  SmallVector<kernel::PlaceAttr> places;
  MLIRContext *context = graph.op->getContext();
  for (const Sweep::Part &part : sweep.getMembers()) {
    Box box{Indices(part.axes.size()), part.count(&Sweep::Axis::needed, tile)};
    for (Value result : part.node->values)
      if (part.hasScratch())
        buffers[result] = Buffer::getRowMajor(box.size);
    places.push_back(kernel::PlaceAttr::get(
        context, part.number,
        part.isInMemory() ? kernel::Storage::Memory : kernel::Storage::Step,
        /*prefetch=*/0, /*claim=*/0, /*stream=*/0,
        graph.op.getRare() ? SmallVector<kernel::VectorsAttr>()
                           : chooseGpuVectors({*part.node->nest, box, buffers},
                                              /*isWhole=*/members.size() == 1),
        /*blocks=*/nullptr));
  }
  SmallVector<int64_t> sizes(tile.size());
  for (unsigned dim : sweep.moving.set_bits())
    sizes[dim] = *tile[dim].getConstant();
  return getSweepAttr(sizes, places);
}

std::unique_ptr<Planner> vox::createGpuPlanner(StageGraph &graph) {
  return std::make_unique<GpuPlanner>(graph);
}
