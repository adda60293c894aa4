//===- EmitCpu.cpp - Sweeps as loops over tiles and steps -----------------===//
//
// Threads share tasks. A task is a tile or, where a tile is walked in steps,
// one of its outermost steps. A worker is handed a range of them, and runs:
//
//   for each tile that the range touches:
//     for each of its outermost steps in the range, after any warm-up:
//       for each inner step, after the warm-up:
//         StepEmitter::emitStep()
//
// A worker that goes on where it left off finds its rings full, and skips the
// outer warm-up. So a tile can be shared by threads at any step, and costs
// nothing extra if it isn't.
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
  SweepEmitter(IndexBuilder &ib, const SweepPlan &plan)
      : ib(ib), indices(ib.indices), plan(plan), extents(plan.extents),
        tileSize(extents), stepSize(extents) {}

  void emit(SymbolTable &symbols);

private:
  void resolveSizes();
  /// The positions of a task along `dim`.
  const Index &getTaskSize(unsigned dim) const {
    return !stepDims.empty() && dim == stepDims.front() ? stepSize[dim]
                                                        : tileSize[dim];
  }
  int64_t countWarmUpSteps(unsigned dim) const;
  /// Sets `box` to the `index`-th piece of `size` along `dim` of `whole`.
  void cut(Box &box, const Box &whole, unsigned dim, const Index &index,
           const Index &size);
  void emitTasks(const TaskRange &range);
  void emitInnerSteps(ArrayRef<unsigned> dims, const Box &tile, Box step,
                      const Indices &first);

  IndexBuilder &ib;
  IndexContext &indices;
  const SweepPlan &plan;
  const Indices &extents;
  Indices tileSize, stepSize;
  /// The loops, outermost first. The first of `stepDims` is a task's last.
  SmallVector<unsigned> taskDims, stepDims;
  Indices taskCounts;
  std::optional<StepEmitter> stages;
};
} // namespace

/// Turns the schedule's sizes into those for the extents at hand, and counts
/// the tasks.
void SweepEmitter::resolveSizes() {
  kernel::SweepAttr schedule = plan.schedule;
  Index inner = 1;
  for (int64_t dim : llvm::reverse(schedule.getOrder())) {
    const Index &extent = extents[dim];
    int64_t tile = schedule.getTile()[dim], step = schedule.getStep()[dim];
    int64_t fill = schedule.getFill().empty() ? 0 : schedule.getFill()[dim];
    if (plan.sweep.moving[dim] && tile != 0) {
      Index size = tile;
      if (fill != 0) {
        // Equal tiles of up to twice the size beat a short one at the end.
        Index least = ib.max(indices.floorDiv(fill, ib.max(inner, 1)), tile);
        Index count =
            ib.materialize(ib.max(indices.floorDiv(extent, least), 1));
        size =
            ib.materialize(indices.ceilDiv(extent, count * tile), {1}) * tile;
      }
      tileSize[dim] = size == 1 ? size : ib.min(size, ib.max(extent, 1));
    }
    stepSize[dim] = plan.sweep.stepped[dim] ? step : tileSize[dim];
    inner = inner * tileSize[dim];
  }

  for (int64_t dim : schedule.getOrder()) {
    if (plan.sweep.stepped[dim])
      stepDims.push_back(dim);
    bool isShared = !stepDims.empty() && stepDims.front() == dim;
    if (isShared)
      tileSize[dim] = extents[dim];
    else if (tileSize[dim] != extents[dim])
      taskDims.push_back(dim);
  }
  if (!stepDims.empty())
    taskDims.push_back(stepDims.front());
  for (unsigned dim : taskDims)
    taskCounts.push_back(
        ib.materialize(indices.ceilDiv(extents[dim], getTaskSize(dim)), {1}));
}

int64_t SweepEmitter::countWarmUpSteps(unsigned dim) const {
  return llvm::divideCeilSigned(plan.sweep.getWarmUp(dim),
                                *stepSize[dim].getConstant());
}

void SweepEmitter::cut(Box &box, const Box &whole, unsigned dim,
                       const Index &index, const Index &size) {
  bool isFull = indices.mod(whole.size[dim], size) == 0;
  Index rest = whole.size[dim] - index * size;
  box.low[dim] = whole.low[dim] + index * size;
  box.size[dim] = isFull ? size : ib.materialize(ib.min(size, rest), {1});
}

void SweepEmitter::emitInnerSteps(ArrayRef<unsigned> dims, const Box &tile,
                                  Box step, const Indices &first) {
  if (dims.empty())
    return stages->emitStep(tile, step, first);
  unsigned dim = dims.front();
  ib.emitLoop(-countWarmUpSteps(dim),
              indices.ceilDiv(tile.size[dim], stepSize[dim]), 1,
              [&](const Index &index) {
                cut(step, tile, dim, index, stepSize[dim]);
                emitInnerSteps(dims.drop_front(), tile, step, first);
              });
}

/// Takes the tasks of `range` row by row, where a row goes along the last of
/// `taskDims`. That leaves the divisions outside the innermost loop.
void SweepEmitter::emitTasks(const TaskRange &range) {
  Box whole{Indices(extents.size()), extents}, tile = whole;
  if (taskDims.empty())
    return stages->emitStep(tile, tile, tile.low);
  unsigned along = taskDims.back();
  const Index &length = taskCounts.back();

  auto emitRow = [&](const Index &row) {
    Indices position =
        indices.delinearize(row, ArrayRef(taskCounts).drop_back());
    for (auto [dim, index, count] : llvm::zip(taskDims, position, taskCounts))
      cut(tile, whole, dim,
          ib.materialize(index, {0, indices.getInterval(count - 1).high}),
          tileSize[dim]);
    Index begin = ib.max(range.begin - row * length, 0);
    Index end = ib.min(range.end - row * length, length);
    if (stepDims.empty())
      return ib.emitLoop(begin, end, 1, [&](const Index &index) {
        cut(tile, whole, along, index, tileSize[along]);
        stages->emitStep(tile, tile, tile.low);
      });

    Index start = ib.max(range.start - row * length, 0);
    Indices first = tile.low;
    first[along] = start * stepSize[along];
    Index warmUp =
        ib.select(ib.areNonNegative(start - begin), countWarmUpSteps(along), 0);
    ib.emitLoop(begin - warmUp, end, 1, [&](const Index &index) {
      Box step = tile;
      cut(step, whole, along, index, stepSize[along]);
      emitInnerSteps(ArrayRef(stepDims).drop_front(), tile, step, first);
    });
  };
  ib.emitLoop(indices.floorDiv(range.begin, length),
              indices.ceilDiv(range.end, length), 1, emitRow);
}

void SweepEmitter::emit(SymbolTable &symbols) {
  resolveSizes();
  Index tasks = ib.materialize(product(taskCounts));
  Index workers = ib.min(
      countWorkers(ib, product(extents), plan.schedule.getGrain()), tasks);
  stages.emplace(ib, symbols, plan, tileSize, stepSize, workers);
  emitWorkers(ib, symbols, workers, tasks, [&](const TaskRange &range) {
    stages->beginWorker(range.worker);
    emitTasks(range);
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
    auto emit = [&](IndexBuilder &ib, const SweepPlan &plan) {
      ib.isBigEndian = isBigEndian;
      SweepEmitter(ib, plan).emit(symbols);
      return success();
    };
    if (failed(emitKernels(getOperation(), /*isOnDevice=*/false, emit)))
      signalPassFailure();
  }
};
} // namespace
