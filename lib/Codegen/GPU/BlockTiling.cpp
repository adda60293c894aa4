//===- BlockTiling.cpp - The tile that a block of threads computes --------===//

#include "Codegen/GPU/BlockTiling.h"

using namespace mlir;
using namespace mlir::vox;

/// Every card has 48 KB for a block, and less lets more blocks share a core.
static constexpr int64_t kMaxSharedBytes = 48 << 10, kSharedBytes = 28 << 10;
/// A row of a tile is at least this long, so that warps read whole lines.
static constexpr double kRowElements = 64;
/// Elements of all stages that keep a block's threads busy, and that are
/// plenty.
static constexpr double kMinWork = 4 * kBlockThreads,
                        kMaxWork = 64 * kBlockThreads;
/// About two for each core of a large card.
static constexpr double kEnoughBlocks = 256;
/// Instructions past which a few blocks had better be many.
static constexpr double kMaxBlockCost = 1 << 18;

/// A dynamic last dimension is taken for channels, and a first for a batch.
static SmallVector<int64_t> guessExtents(const Nest &root) {
  SmallVector<int64_t> extents;
  for (const Nest::Variable &dim : root.dims) {
    int64_t guess = IndexContext::kTypicalSize;
    if (root.dims.size() > 2 && &dim == &root.dims.back())
      guess = 8;
    if (root.dims.size() > 4 && &dim == &root.dims.front())
      guess = 1;
    extents.push_back(
        std::max<int64_t>(dim.extent.getConstant().value_or(guess), 1));
  }
  return extents;
}

namespace {
struct Candidate : BlockTiling {
  Candidate(const Kernel &kernel, const Indices &tile,
            ArrayRef<int64_t> extents) {
    size = tile;
    boxes = kernel.getSizes(size);
    for (auto [stage, box] : llvm::zip_equal(kernel.stages, boxes)) {
      offsets.push_back(sharedBytes);
      work += getVolume(box);
      // The bound keeps the sum from overflowing, and is past any that fits.
      auto elements =
          static_cast<int64_t>(std::min<double>(getVolume(box), 1 << 20));
      if (&stage != &kernel.stages.front())
        sharedBytes += llvm::divideCeilSigned(
                           elements * getElementSize(stage.nest->getResult()),
                           kAccessBytes) *
                       kAccessBytes;
    }
    for (auto [extent, step] : llvm::zip_equal(extents, size))
      blocks *= static_cast<double>(
          llvm::divideCeilSigned(extent, *step.getConstant()));
  }

  /// The elements of a tile's stages, and the number of tiles.
  double work = 0, blocks = 1;
};
} // namespace

/// Doubles one side of the tile at a time.
static Candidate plan(const Kernel &kernel) {
  SmallVector<int64_t> extents = guessExtents(kernel.getRoot());
  Candidate best(kernel, Indices(extents.size(), 1), extents);
  auto grow = [&](size_t dim) -> std::optional<Candidate> {
    Indices size = best.size;
    size[dim] = std::min(*size[dim].getConstant() * 2, extents[dim]);
    Candidate grown(kernel, size, extents);
    if (size == best.size || grown.sharedBytes > kSharedBytes)
      return std::nullopt;
    return grown;
  };
  auto isBusy = [&] { return best.work >= kMinWork; };

  for (size_t dim : llvm::reverse(llvm::seq(extents.size())))
    while (std::optional<Candidate> grown = grow(dim)) {
      if (getVolume(best.size) >= kRowElements ||
          (isBusy() && grown->blocks < kEnoughBlocks))
        break;
      best = *grown;
    }
  // Then whichever side repeats the least work, and the inner one of equals.
  while (best.work < kMaxWork) {
    std::optional<Candidate> next;
    for (size_t dim : llvm::reverse(llvm::seq(extents.size())))
      if (std::optional<Candidate> grown = grow(dim))
        if (!next || grown->work * grown->blocks < next->work * next->blocks)
          next = grown;
    if (!next || (isBusy() && next->blocks < kEnoughBlocks))
      break;
    best = *next;
  }
  return best;
}

BlockTiling vox::planBlocks(const Kernel &kernel) {
  return static_cast<BlockTiling>(plan(kernel));
}

KernelEstimate vox::estimateBlocks(IndexBuilder &, const Kernel &kernel) {
  Candidate tiling = plan(kernel);
  SmallVector<Indices, 0> whole = kernel.getSizes(
      llvm::to_vector_of<Index, 0>(guessExtents(kernel.getRoot())));
  double needed = 0;
  for (auto [stage, sizes] : llvm::zip_equal(kernel.stages, whole))
    needed += getVolume(sizes) * (stage.nest->getCost() + 1);

  KernelEstimate estimate;
  estimate.scratchBytes = tiling.sharedBytes;
  tiling.offsets.push_back(tiling.sharedBytes);
  for (size_t i : llvm::seq<size_t>(1, kernel.stages.size())) {
    Nest &nest = *kernel.stages[i].nest;
    double cost = getVolume(tiling.boxes[i]) * (nest.getCost() + 1);
    if (tiling.offsets[i + 1] > kMaxSharedBytes)
      estimate.reason = "one tile would need too much of it";
    else if (cost > kMaxBlockCost && tiling.blocks < kEnoughBlocks)
      estimate.reason = "it would leave too few tiles to share among threads";
    else if (cost * tiling.blocks > 4 * needed)
      estimate.reason = "recomputing it would cost more";
    if (!estimate.reason.empty()) {
      estimate.unfitStage = nest.op;
      break;
    }
  }
  return estimate;
}
