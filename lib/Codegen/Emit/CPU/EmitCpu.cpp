//===- EmitCpu.cpp - Sweeps as loops over tiles and steps -----------------===//
//
// Threads share items. An item is a tile or, where a tile is walked in steps,
// one of its outermost steps. A worker that goes on where it left off finds its
// rings full, and any other start warms them up first.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/CPU/StepEmitter.h"
#include "Codegen/Emit/CPU/Threads.h"
#include "Codegen/LLVM/TargetMachine.h"
#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::vox {
#define GEN_PASS_DEF_EMITCPUPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

namespace {
class SweepEmitter {
public:
  SweepEmitter(IndexBuilder &b, const SweepJob &job)
      : b(b), indices(b.indices), job(job), extents(job.extents),
        tileSize(extents), stepSize(extents) {}

  void emit(SymbolTable &symbols);

private:
  void resolveSizes();
  /// The positions of an item along `dim`.
  const Index &getItemSize(unsigned dim) const {
    return !stepDims.empty() && dim == stepDims.front() ? stepSize[dim]
                                                        : tileSize[dim];
  }
  int64_t countWarmUpSteps(unsigned dim) const;
  /// Sets `box` to the `index`-th piece of `size` along `dim` of `whole`.
  void cut(Box &box, const Box &whole, unsigned dim, const Index &index,
           const Index &size);
  void emitShare(const Share &share);
  void emitInnerSteps(ArrayRef<unsigned> dims, const Box &tile, Box step,
                      const Indices &first);

  IndexBuilder &b;
  IndexContext &indices;
  const SweepJob &job;
  const Indices &extents;
  Indices tileSize, stepSize;
  /// The loops, outermost first. The first of `stepDims` is an item's last.
  SmallVector<unsigned> itemDims, stepDims;
  Indices itemCounts;
  std::optional<StepEmitter> stages;
};
} // namespace

void SweepEmitter::resolveSizes() {
  kernel::SweepAttr schedule = job.schedule;
  Index inner = 1;
  for (int64_t dim : llvm::reverse(schedule.getOrder())) {
    const Index &extent = extents[dim];
    int64_t tile = schedule.getTile()[dim], step = schedule.getStep()[dim];
    int64_t fill = schedule.getFill().empty() ? 0 : schedule.getFill()[dim];
    if (job.sweep.moving[dim] && tile != 0) {
      Index size = tile;
      if (fill != 0) {
        // Equal tiles of up to twice the size beat a short one at the end.
        Index least = b.max(indices.floorDiv(fill, b.max(inner, 1)), tile);
        Index count = b.pin(b.max(indices.floorDiv(extent, least), 1));
        size = b.pin(indices.ceilDiv(extent, count * tile), {1}) * tile;
      }
      tileSize[dim] = size == 1 ? size : b.min(size, b.max(extent, 1));
    }
    stepSize[dim] = job.sweep.stepped[dim] ? step : tileSize[dim];
    inner = inner * tileSize[dim];
  }

  for (int64_t dim : schedule.getOrder()) {
    if (job.sweep.stepped[dim])
      stepDims.push_back(dim);
    bool isShared = !stepDims.empty() && stepDims.front() == dim;
    if (isShared)
      tileSize[dim] = extents[dim];
    else if (tileSize[dim] != extents[dim])
      itemDims.push_back(dim);
  }
  if (!stepDims.empty())
    itemDims.push_back(stepDims.front());
  for (unsigned dim : itemDims)
    itemCounts.push_back(
        b.pin(indices.ceilDiv(extents[dim], getItemSize(dim)), {1}));
}

int64_t SweepEmitter::countWarmUpSteps(unsigned dim) const {
  return llvm::divideCeilSigned(job.sweep.getWarmUp(dim),
                                *stepSize[dim].getConstant());
}

void SweepEmitter::cut(Box &box, const Box &whole, unsigned dim,
                       const Index &index, const Index &size) {
  bool isFull = indices.mod(whole.size[dim], size) == 0;
  Index rest = whole.size[dim] - index * size;
  box.low[dim] = whole.low[dim] + index * size;
  box.size[dim] = isFull ? size : b.pin(b.min(size, rest), {1});
}

void SweepEmitter::emitInnerSteps(ArrayRef<unsigned> dims, const Box &tile,
                                  Box step, const Indices &first) {
  if (dims.empty())
    return stages->emitStep(tile, step, first);
  unsigned dim = dims.front();
  b.emitLoop(-countWarmUpSteps(dim),
             indices.ceilDiv(tile.size[dim], stepSize[dim]), 1,
             [&](const Index &index) {
               cut(step, tile, dim, index, stepSize[dim]);
               emitInnerSteps(dims.drop_front(), tile, step, first);
             });
}

/// Takes a stretch of the items as lines along their last dimension.
void SweepEmitter::emitShare(const Share &share) {
  Box whole{Indices(extents.size()), extents}, tile = whole;
  if (itemDims.empty())
    return stages->emitStep(tile, tile, tile.low);
  unsigned along = itemDims.back();
  const Index &length = itemCounts.back();

  auto emitLine = [&](const Index &line) {
    Indices position =
        indices.delinearize(line, ArrayRef(itemCounts).drop_back());
    for (auto [dim, index, count] : llvm::zip(itemDims, position, itemCounts))
      cut(tile, whole, dim,
          b.pin(index, {0, indices.getInterval(count - 1).high}),
          tileSize[dim]);
    Index begin = b.max(share.begin - line * length, 0);
    Index end = b.min(share.end - line * length, length);
    if (stepDims.empty())
      return b.emitLoop(begin, end, 1, [&](const Index &index) {
        cut(tile, whole, along, index, tileSize[along]);
        stages->emitStep(tile, tile, tile.low);
      });

    Index start = b.max(share.start - line * length, 0);
    Indices first = tile.low;
    first[along] = start * stepSize[along];
    Index warmUp =
        b.select(b.areNonNegative(start - begin), countWarmUpSteps(along), 0);
    b.emitLoop(begin - warmUp, end, 1, [&](const Index &index) {
      Box step = tile;
      cut(step, whole, along, index, stepSize[along]);
      emitInnerSteps(ArrayRef(stepDims).drop_front(), tile, step, first);
    });
  };
  b.emitLoop(indices.floorDiv(share.begin, length),
             indices.ceilDiv(share.end, length), 1, emitLine);
}

void SweepEmitter::emit(SymbolTable &symbols) {
  resolveSizes();
  Index items = b.pin(product(itemCounts));
  Index workers =
      b.min(countWorkers(b, product(extents), job.schedule.getGrain()), items);
  stages.emplace(b, symbols, job, tileSize, stepSize, workers);
  emitWorkers(b, symbols, workers, items, [&](const Share &share) {
    stages->beginWorker(share.worker);
    emitShare(share);
    stages->endWorker();
  });
  stages->emitDealloc();
}

namespace {
struct EmitCpu final : vox::impl::EmitCpuPassBase<EmitCpu> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    bool isBigEndian = !getTriple(triple).isLittleEndian();
    auto emit = [&](IndexBuilder &b, const SweepJob &job) {
      b.isBigEndian = isBigEndian;
      SweepEmitter(b, job).emit(symbols);
      return success();
    };
    if (failed(emitKernels(getOperation(), /*isOnDevice=*/false, emit)))
      signalPassFailure();
  }
};
} // namespace
