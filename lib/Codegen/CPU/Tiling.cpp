//===- Tiling.cpp - The order and the size of a kernel's tiles ------------===//
//
// A tile is about one row. That keeps the stages in the L1 cache, and lets the
// hardware prefetch the next row of the input while the stages are at work.
//
//===----------------------------------------------------------------------===//

#include "Codegen/CPU/Tiling.h"

#include <numeric>

using namespace mlir;
using namespace mlir::vox;

/// Less than this isn't worth a turn of the tile loop.
static constexpr int64_t kMinTileBytes = 2 << 10;
static constexpr int64_t kL1TileBytes = 32 << 10;
/// Cutting a row costs more than spilling into the L2 cache, up to here.
static constexpr int64_t kMaxRowBytes = 256 << 10;
/// Limits on the smallest tile, past which a stage is stored whole.
static constexpr double kMaxScratchBytes = 1 << 20, kMaxTileCost = 1 << 18;
/// So many tiles split evenly over any number of cores.
static constexpr double kPlentyOfTiles = 512;
static constexpr int64_t kTilesPerWorker = 8;

int64_t vox::getLineElements(Value shaped) {
  return kCacheLine / std::gcd(kCacheLine, getElementSize(shaped));
}

static SmallVector<unsigned> getNaturalOrder(const Nest &root) {
  return llvm::to_vector(llvm::seq<unsigned>(root.dims.size()));
}

/// Returns the loop order in which `access` goes through its source from start
/// to end, if it uses each dimension once and reads no element twice.
static std::optional<SmallVector<unsigned>>
getSourceOrder(const Nest &root, const Nest::Access &access) {
  SmallVector<unsigned> order;
  for (unsigned dim : getNaturalOrder(root))
    if (root.dims[dim].extent == 1)
      order.push_back(dim);
  for (const Index &index : access.position) {
    SmallVector<std::pair<int64_t, unsigned>> steps;
    for (auto [dim, variable] : llvm::enumerate(root.dims))
      if (std::optional<Atom> atom = variable.index.getAtom())
        if (int64_t step = index.getCoefficient(*atom); step > 0)
          steps.emplace_back(step, dim);
    llvm::sort(steps, std::greater());
    for (auto [outer, inner] :
         llvm::zip(steps, llvm::drop_begin(steps, !steps.empty())))
      if (!root.indices.isNonNegative(
              root.dims[inner.second].extent * -inner.first + outer.first))
        return std::nullopt;
    llvm::append_range(order, llvm::make_second_range(steps));
  }
  if (order.size() != root.dims.size() ||
      !std::is_permutation(order.begin(), order.end(),
                           getNaturalOrder(root).begin()))
    return std::nullopt;
  return order;
}

/// Scattered reads stall and scattered writes don't, as long as they fill whole
/// cache lines. So loops follow the source where they can.
static SmallVector<unsigned> chooseOrder(Nest &root) {
  for (const Nest::Access &access : root.accesses) {
    std::optional<SmallVector<unsigned>> order = getSourceOrder(root, access);
    if (!order)
      continue;
    Index bytes = getElementSize(root.getResult());
    auto next = order->rbegin();
    for (unsigned dim : llvm::reverse(llvm::seq<unsigned>(root.dims.size()))) {
      if (root.dims[dim].extent == 1)
        continue;
      if (*next++ != dim)
        break;
      bytes = bytes * root.dims[dim].extent;
    }
    if (root.indices.estimate(bytes) >= kCacheLine)
      return *order;
  }
  return getNaturalOrder(root);
}

/// Finds the rings that tiles of `tiling.size` need, and the buffers' shapes.
static void planBuffers(const Kernel &kernel, Tiling &tiling) {
  tiling.buffers = kernel.getSizes(tiling.size);
  tiling.rings.assign(kernel.stages.size(), std::nullopt);
  if (!tiling.sliding)
    return;
  auto moves = [](const Index &slope) { return slope != 0; };
  for (auto [slopes, buffer, ring] : llvm::zip_equal(
           kernel.getSlopes(*tiling.sliding), tiling.buffers, tiling.rings)) {
    if (llvm::count_if(slopes, moves) != 1)
      continue;
    auto dim =
        static_cast<unsigned>(llvm::find_if(slopes, moves) - slopes.begin());
    std::optional<int64_t> rows = buffer[dim].getConstant();
    Index overlap = buffer[dim] - slopes[dim] * tiling.size[*tiling.sliding];
    if (!rows || overlap.getConstant() <= 0)
      continue;
    ring = {dim, static_cast<int64_t>(llvm::PowerOf2Ceil(*rows)),
            *overlap.getConstant(),
            product(ArrayRef(buffer).drop_front(dim + 1))};
    buffer[dim] = ring->capacity;
  }
}

/// The bytes that a tile writes, and that its stages hold.
static Index getFootprint(const Kernel &kernel, Tiling tiling) {
  planBuffers(kernel, tiling);
  Index bytes;
  for (auto [stage, buffer] : llvm::zip_equal(kernel.stages, tiling.buffers))
    bytes = bytes + product(buffer) * getElementSize(stage.nest->getResult());
  return bytes;
}

/// Whether neighbours along `dim` of the root need the same part of a stage.
static bool overlaps(const Kernel &kernel, const Tiling &tiling, unsigned dim,
                     IndexContext &indices) {
  for (auto [slopes, sizes] :
       llvm::zip_equal(kernel.getSlopes(dim), kernel.getSizes(tiling.size)))
    for (auto [slope, size] : llvm::zip_equal(slopes, sizes))
      if (slope != 0 && indices.estimate(size - slope) > 0)
        return true;
  return false;
}

namespace {
/// Grows a tile from its innermost dimension outward.
struct Planner {
  Planner(IndexBuilder &b, const Kernel &kernel, const Indices &extents)
      : b(b), indices(b.indices), kernel(kernel), extents(extents) {
    tiling.order = chooseOrder(kernel.getRoot());
    tiling.size.assign(extents.size(), 1);
    dims = llvm::filter_to_vector(llvm::reverse(tiling.order), [&](unsigned d) {
      return kernel.getRoot().dims[d].extent != 1;
    });
    findOverlaps();
  }

  /// Of two dimensions with overlap, the inner one is the row and the outer one
  /// slides. A single one slides if each of its steps is a row.
  void findOverlaps() {
    Tiling whole = tiling;
    for (unsigned dim : dims) {
      if (overlaps(kernel, whole, dim, indices)) {
        Index stepBytes =
            getFootprint(kernel, whole) -
            product(whole.size) * getElementSize(kernel.getRoot().getResult());
        if (overlapping.size() == 1 ||
            (overlapping.empty() &&
             indices.estimate(stepBytes) >= kMinTileBytes))
          slide(dim, whole.size);
        overlapping.insert(dim);
      }
      whole.size[dim] = extents[dim];
    }
  }

  void slide(unsigned dim, const Indices &row) {
    if (tiling.sliding)
      tiling.size[*tiling.sliding] = 1;
    tiling.sliding = dim;
    double rowBytes = indices.estimate(
        product(row) * getElementSize(kernel.getRoot().getResult()));
    double rows = std::min(kMinTileBytes / std::max(rowBytes, 1.0),
                           indices.estimate(extents[dim]));
    tiling.size[dim] = std::max<int64_t>(static_cast<int64_t>(rows), 1);
  }

  /// The bytes that each step along `dim` adds to the tile.
  Index getGrowth(unsigned dim) {
    Tiling grown = tiling;
    grown.size[dim] = 2;
    return getFootprint(kernel, grown) - getFootprint(kernel, tiling);
  }

  /// Sizes along `dim` are multiples of this, so that tiles hold whole vectors.
  int64_t getGranule(unsigned dim, double growth) {
    Indices inner;
    for (unsigned other :
         ArrayRef(dims).take_until([&](unsigned d) { return d == dim; }))
      inner.push_back(tiling.size[other]);
    int64_t elements = product(inner).getConstant().value_or(kCacheLine);
    auto affordable = static_cast<uint64_t>(kMinTileBytes / growth);
    return std::min<int64_t>(
        kCacheLine / std::gcd(kCacheLine, elements),
        std::max<int64_t>(static_cast<int64_t>(llvm::bit_floor(affordable)),
                          inner.empty() ? 16 : 1));
  }

  Index chooseSize(size_t depth, int64_t budget, const Index &workers) {
    unsigned dim = dims[depth];
    const Index &extent = extents[dim];
    Index growth = getGrowth(dim), outer = 1;
    for (unsigned other : ArrayRef(dims).drop_front(depth + 1))
      outer = outer * indices.ceilDiv(extents[other], tiling.size[other]);

    // Whole channels let a run of vectors go on into the next pixel.
    bool isChannel =
        depth == 0 && dims.size() > 2 && !overlapping.contains(dim);
    if (extent.getConstant()
            ? indices.estimate(growth * extent, 1) <= kMinTileBytes / 2.0 &&
                  growth.getConstant()
            : isChannel && dims.size() > 4)
      return extent;

    Index pieces = b.pin(indices.ceilDiv(
        extent, b.max(b.pin(indices.floorDiv(budget, growth)), 1)));
    int64_t dynamicSize = depth == 0 ? IndexContext::kTypicalSize : 1;
    if (indices.estimate(pieces * outer, dynamicSize) < kPlentyOfTiles &&
        workers != 1)
      pieces = b.max(pieces, indices.ceilDiv(workers * kTilesPerWorker, outer));
    int64_t granule = getGranule(dim, std::max(indices.estimate(growth), 1.0));
    Index size =
        b.min(indices.ceilDiv(extent, pieces * granule) * granule, extent);
    size = b.pin(size);
    indices.assumeAtLeast(size, 1);
    return size;
  }

  Tiling plan(const Index &workers) {
    for (auto [depth, dim] : llvm::enumerate(dims)) {
      if (dim == tiling.sliding)
        break;
      int64_t budget = 2 * kMinTileBytes;
      if (tiling.sliding || depth == 0)
        budget = kMaxRowBytes;
      else if (kernel.stages.size() == 1 || overlapping.contains(dim))
        budget = kL1TileBytes;
      tiling.size[dim] = chooseSize(depth, budget, workers);
    }
    planBuffers(kernel, tiling);
    // Each row of a ring is loaded many times, best from whole cache lines.
    for (auto [stage, ring] : llvm::zip_equal(kernel.stages, tiling.rings))
      if (int64_t line = getLineElements(stage.nest->getResult()); ring)
        ring->stride = b.pin(indices.ceilDiv(ring->stride, line)) * line;
    return tiling;
  }

  IndexBuilder &b;
  IndexContext &indices;
  const Kernel &kernel;
  const Indices &extents;
  Tiling tiling;
  /// The dimensions that have a loop, innermost first.
  SmallVector<unsigned> dims;
  llvm::SmallDenseSet<unsigned> overlapping;
};
} // namespace

Tiling vox::planTiling(IndexBuilder &b, const Kernel &kernel,
                       const Indices &extents, const Index &workers) {
  return Planner(b, kernel, extents).plan(workers);
}

KernelEstimate vox::estimateKernel(IndexBuilder &b, const Kernel &kernel) {
  Indices extents;
  for (const Nest::Variable &dim : kernel.getRoot().dims)
    extents.push_back(std::max<int64_t>(
        dim.extent.getConstant().value_or(IndexContext::kTypicalSize), 1));
  Tiling tiling = planTiling(b, kernel, extents, 1);
  SmallVector<Indices, 0> whole = kernel.getSizes(extents);
  SmallVector<Indices, 0> computed = kernel.getSizes(tiling.size);
  double tiles = getVolume(extents) / getVolume(tiling.size);

  Planner smallest(b, kernel, extents);
  if (!smallest.dims.empty())
    smallest.tiling.size[smallest.dims.front()] =
        b.min(extents[smallest.dims.front()], 16);
  planBuffers(kernel, smallest.tiling);

  KernelEstimate estimate;
  double needed = 0, scratch = 0;
  for (auto [stage, sizes] : llvm::zip_equal(kernel.stages, whole))
    needed += getVolume(sizes) * (stage.nest->getCost() + 1);
  estimate.costPerElement = needed / getVolume(extents);

  for (size_t i : llvm::seq<size_t>(1, kernel.stages.size())) {
    Nest &nest = *kernel.stages[i].nest;
    auto bytes = static_cast<double>(getElementSize(nest.getResult()));
    double cost = nest.getCost() + 1, once = getVolume(whole[i]);
    if (const std::optional<Ring> &ring = tiling.rings[i])
      computed[i][ring->dim] = computed[i][ring->dim] - ring->overlap;
    double again = getVolume(computed[i]) * tiles - once;
    double least = getVolume(smallest.tiling.buffers[i]);
    scratch += least * bytes;

    if (scratch > kMaxScratchBytes)
      estimate.reason = "one tile would need too much of it";
    else if (!tiling.rings[i] && least * cost > kMaxTileCost)
      estimate.reason = "it would leave too few tiles to share among threads";
    else if (again > once && once * bytes <= kL1TileBytes)
      estimate.reason = "it is small, and many tiles read it";
    else if (again * cost > needed)
      estimate.reason = "recomputing it would cost more";
    if (!estimate.reason.empty()) {
      estimate.unfitStage = nest.op;
      break;
    }
    estimate.scratchBytes +=
        static_cast<int64_t>(getVolume(tiling.buffers[i]) * bytes);
  }
  return estimate;
}
