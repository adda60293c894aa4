//===- GpuVectors.cpp - The items of a GPU's threads ----------------------===//

#include "Codegen/Analysis/LoopReductions.h"
#include "Codegen/Schedule/RunChoice.h"
#include "Codegen/Schedule/Vectors.h"

using namespace mlir;
using namespace mlir::vox;

using kernel::VectorsAttr;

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
  RunChoice best(stage, Gpu::kAccessBytes, /*canMask=*/false);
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
