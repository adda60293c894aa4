//===- GpuMarches.cpp - The choice of a march -----------------------------===//
//
// The search goes over the dimension to march along, the last dimensions that a
// tile takes whole, and the sides of the tile along the three before those.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Schedule/GpuMarches.h"
#include "Codegen/Schedule/Machine.h"
#include "Codegen/Schedule/MarchCost.h"

using namespace mlir;
using namespace mlir::vox;

/// With up to so many dynamic channels, width and channels are one run. The
/// version for more is planned for `kManyChannels`.
static constexpr int64_t kFewChannels = 8, kManyChannels = 32;
/// The elements of a tile that are worth trying.
static constexpr int64_t kMaxTile = 4096;
/// A tile may take several volumes of a batch if they have fewer elements.
static constexpr double kSmallVolume = 1024;
/// Along a shorter run, a warp would read a few bytes from many places.
static constexpr double kShortestLine = 16;
/// What dynamic sizes are taken to give: so many blocks, of so many steps.
static constexpr double kManyBlocks = 2048, kManySteps = 32;

namespace {
struct Choice {
  double cost = std::numeric_limits<double>::infinity();
  kernel::SweepAttr schedule = nullptr;
};

class TileSearch {
public:
  TileSearch(const StageGraph &graph, const March &march, const MarchCost &cost,
             bool hasChannels, Choice &best)
      : graph(graph), march(march), sweep(*march.sweep), cost(cost),
        hasChannels(hasChannels), best(best) {}

  void run();

private:
  double guess(unsigned dim) const;
  SmallVector<int64_t> getSides(unsigned dim) const;
  void search(ArrayRef<unsigned> dims, double elements);
  /// The blocks, and the steps of them all, with those that fill rings.
  std::pair<double, double> countSteps() const;
  /// Returns whether the tile fits.
  bool measure();
  kernel::SweepAttr getSchedule(const MarchCost::Step &step,
                                int64_t resident) const;

  const StageGraph &graph;
  const March &march;
  const Sweep &sweep;
  const MarchCost &cost;
  /// Whether the last dimension is a dynamic number of channels.
  bool hasChannels;
  Choice &best;
  March::Tile tile;
  /// The time of the trips to memory.
  double traffic = 0;
};
} // namespace

double TileSearch::guess(unsigned dim) const {
  if (hasChannels && dim + 1 == sweep.getRank())
    return march.channels ? 1 : kManyChannels;
  return std::max(graph.indices.estimate(sweep.getLast().node->extents[dim]),
                  1.0);
}

SmallVector<int64_t> TileSearch::getSides(unsigned dim) const {
  constexpr int64_t kMaxSide = 1024, kLanes = 4;
  std::optional<int64_t> extent =
      sweep.getLast().node->extents[dim].getConstant();
  llvm::SetVector<int64_t, SmallVector<int64_t>> sides;
  // With a halo, it is the stages before that should fill whole warps.
  for (int64_t side = 1; side <= std::min<double>(kMaxSide, 2 * guess(dim) - 1);
       side += cost.overlaps(dim) ? 1 + side / 8 : side) {
    int64_t even = extent ? llvm::divideCeilSigned(
                                *extent, llvm::divideCeilSigned(*extent, side))
                          : side;
    if (extent || even < 2 * kLanes || even % 2 == 0)
      sides.insert(even);
    if (even > kLanes)
      sides.insert(static_cast<int64_t>(llvm::alignTo(even, kLanes)));
  }
  if (tile.filled == dim)
    sides.remove_if([](int64_t side) { return side < kFewChannels; });
  SmallVector<int64_t> sorted = sides.takeVector();
  llvm::sort(sorted);
  return sorted;
}

kernel::SweepAttr TileSearch::getSchedule(const MarchCost::Step &step,
                                          int64_t resident) const {
  MLIRContext *context = graph.op->getContext();
  SmallVector<kernel::PlaceAttr> places;
  auto add = [&](unsigned stage, kernel::Storage store,
                 ArrayRef<kernel::VectorsAttr> vectors) {
    places.push_back(kernel::PlaceAttr::get(context, stage, store,
                                            /*prefetch=*/0, /*claim=*/0,
                                            /*stream=*/0, vectors, nullptr));
  };
  for (auto [stage, shape] : llvm::zip_equal(march.stages, step.shapes)) {
    SmallVector<int64_t> run;
    for (auto [axis, width] : llvm::enumerate(stage.widths))
      if (stage.sliding != axis && (shape.jam == 1 || axis != shape.across) &&
          (width != 1 || stage.part->axes[axis].moves()))
        run.assign(1, static_cast<int64_t>(axis));
    SmallVector<kernel::VectorsAttr> vectors;
    if (shape.lanes * shape.jam > 1)
      vectors.push_back(kernel::VectorsAttr::get(
          context, /*when=*/0, run, shape.lanes, shape.lanes, /*split=*/false,
          /*unroll=*/0, shape.jam == 1 ? 0 : shape.jam, shape.across));
    add(stage.part->number, *stage.part->store, vectors);
  }
  if (sweep.partials)
    add(sweep.parts.back().number, kernel::Storage::Memory, {});

  size_t rank = sweep.getRank();
  SmallVector<int64_t> sizes(rank), steps(rank), fill;
  for (unsigned dim : sweep.moving.set_bits())
    (dim == march.dim ? steps : sizes)[dim] = tile.sizes[dim];
  if (tile.filled) {
    fill.resize(rank);
    fill[*tile.filled] = std::exchange(sizes[*tile.filled], 1);
  }
  return kernel::SweepAttr::get(
      context, llvm::to_vector(llvm::seq<int64_t>(rank)), sizes, steps, fill,
      /*limit=*/march.channels ? kFewChannels + 1 : 0, /*grain=*/0, resident,
      places);
}

std::pair<double, double> TileSearch::countSteps() const {
  const Indices &extents = sweep.getLast().node->extents;
  double tiles = 1;
  for (unsigned dim : sweep.moving.set_bits()) {
    auto side = static_cast<double>(tile.sizes[dim]);
    // Of the last tile along a dynamic size, half is idle.
    bool isKnown = side == 1 || extents[dim].getConstant() ||
                   (hasChannels && dim + 1 == sweep.getRank());
    if (dim != march.dim)
      tiles *= isKnown ? std::ceil(guess(dim) / side) : guess(dim) / side + 0.5;
  }
  double steps = guess(march.dim);
  auto warmUp = static_cast<double>(march.getWarmUp());
  // What has dynamic sizes is taken to fill the card.
  if (!product(extents).getConstant())
    return {kManyBlocks, tiles * steps * (1 + warmUp / 2 / kManySteps)};
  // MarchEmitter::chooseLength makes this choice when the sizes are known.
  double pieces = 1;
  for (auto [blocks, shortest] : Gpu::kMarchingBlocks)
    pieces = std::max(
        pieces,
        std::min(std::ceil(static_cast<double>(blocks) / tiles),
                 std::floor(steps / (static_cast<double>(shortest) * warmUp))));
  // Only the stages with rings have work in the steps that fill them.
  return {tiles * pieces,
          tiles * pieces * (std::ceil(steps / pieces) + warmUp / 2)};
}

bool TileSearch::measure() {
  std::optional<MarchCost::Step> step = cost.measure(tile, /*channels=*/1);
  if (!step)
    return false;
  const Gpu::Occupancy *fit =
      llvm::find_if(Gpu::kOccupancies, [&](const Gpu::Occupancy &occupancy) {
        return step->registers <= occupancy.registers;
      });
  if (fit == std::end(Gpu::kOccupancies))
    return false;
  auto [blocks, steps] = countSteps();
  // A block by itself does one thing at a time. Bytes never hide all the rest.
  double alone = steps * (step->waits * Gpu::kOpsPerLatency + step->cost);
  double total =
      traffic + steps * step->bytes * Gpu::kOpsPerCachedByte +
      Gpu::overlap({steps * step->cost, steps * step->words * Gpu::kOpsPerWord,
                    (alone + traffic) / fit->blocks});
  // At the end, the cores wait for the last blocks.
  total *= 1 + Gpu::kEnoughBlocks / 4 * fit->blocks / blocks;
  if (total < best.cost)
    best = {total, getSchedule(*step, fit->promised)};
  return true;
}

void TileSearch::search(ArrayRef<unsigned> dims, double elements) {
  SmallVector<int64_t> sides = getSides(dims.back());
  llvm::erase_if(sides, [&](int64_t side) {
    return elements * static_cast<double>(side) > kMaxTile;
  });
  for (int64_t side : sides) {
    tile.sizes[dims.back()] = side;
    double more = elements * static_cast<double>(side);
    // Short rows and idle threads are for tensors that are no larger.
    double least = dims.size() == 1 ? Gpu::kBlockThreads : kShortestLine;
    if (more < least && side != sides.back())
      continue;
    if (dims.size() > 1)
      search(dims.drop_back(), more);
    else if (!measure())
      break;
  }
  // Rings and halos can be so large that only a small tile fits.
  for (int64_t side : llvm::reverse(sides)) {
    tile.sizes[dims.back()] = side;
    if (dims.size() > 1 || best.schedule || measure())
      break;
  }
}

void TileSearch::run() {
  constexpr size_t kSearchedDims = 3;
  tile.sizes.assign(sweep.getRank(), 1);
  traffic = estimateTraffic(graph, sweep) * Gpu::kOpsPerMemoryByte;
  if (hasChannels)
    traffic *= guess(sweep.getRank() - 1) /
               graph.indices.estimate(sweep.getLast().node->extents.back());
  SmallVector<unsigned> dims;
  double elements = 1;
  for (unsigned dim : llvm::seq(sweep.getRank()))
    if (!sweep.moving[dim])
      elements *= guess(dim);
    else if (dim != march.dim)
      dims.push_back(dim);
  if (march.channels) {
    tile.mostChannels = kFewChannels;
    tile.filled = dims.empty() ? std::nullopt : std::optional(dims.back());
  }
  // Nothing is gained by several volumes of a batch, unless they are small.
  while (dims.size() > kSearchedDims ||
         (dims.size() > 1 && !cost.overlaps(dims.front()) &&
          llvm::accumulate(llvm::drop_begin(dims), elements,
                           [&](double all, unsigned dim) {
                             return all * guess(dim);
                           }) >= kSmallVolume))
    dims.erase(dims.begin());
  if (dims.empty())
    measure();
  else
    search(dims, elements);
}

std::optional<PlannedMarch> vox::planMarch(StageGraph &graph,
                                           ArrayRef<Sweep::Member> members) {
  ArrayRef<Sweep::Member> plain = Sweep::dropPartials(graph, members);
  const Indices &extents = graph[plain.back().stage].extents;
  if (graph.op.getRare() || llvm::any_of(plain, [&](Sweep::Member member) {
        return !March::isPlain(*graph[member.stage].nest);
      }))
    return std::nullopt;
  llvm::SmallBitVector all(extents.size());
  for (auto [dim, extent] : llvm::enumerate(extents))
    all[dim] = extent != 1;

  Choice usual, few;
  for (unsigned dim : all.set_bits()) {
    if (graph.indices.estimate(product(ArrayRef(extents).drop_front(dim + 1))) <
        kShortestLine)
      break;
    llvm::SmallBitVector stepped(extents.size());
    stepped.set(dim);
    bool hasChannels = false;
    for (llvm::SmallBitVector moving = all; moving.test(dim);
         moving.reset(moving.find_last())) {
      Sweep sweep(graph, members, moving, stepped);
      std::optional<March> march =
          sweep.unfit.none() ? March::analyze(sweep, dim) : std::nullopt;
      if (!march)
        continue;
      MarchCost cost(graph, *march);
      if (moving == all) {
        if (!sweep.partials && !cost.overlaps(dim))
          break;
        hasChannels = !extents.back().getConstant() && extents.size() > 2 &&
                      !cost.overlaps(extents.size() - 1);
      }
      if (march->channels && (!hasChannels || (all ^ moving).count() != 1))
        break;
      // The last pass over the slots takes each for the tiles of all steps.
      if (sweep.partials && sweep.partials->extents[dim] != 1)
        break;
      TileSearch(graph, *march, cost, hasChannels,
                 march->channels ? few : usual)
          .run();
    }
  }
  if (!usual.schedule)
    return std::nullopt;
  PlannedMarch planned{usual.cost, {usual.schedule}};
  if (few.schedule)
    planned.versions.insert(planned.versions.begin(), few.schedule);
  // Other sweeps are costed for the graph's own guess of the channels.
  if (few.schedule)
    planned.cost *= graph.indices.estimate(extents.back()) / kManyChannels;
  return planned;
}
