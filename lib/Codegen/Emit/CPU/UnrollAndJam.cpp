//===- UnrollAndJam.cpp - Neighbouring runs in one loop -------------------===//

#include "Codegen/Emit/CPU/UnrollAndJam.h"

using namespace mlir;
using namespace mlir::vox;

/// Moves each op of `block` up to its last operand. All sums then take a vector
/// as soon as it is loaded, which frees its register.
static void moveUpToOperands(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (op.getNumRegions() > 0 || !isMemoryEffectFree(&op))
      continue;
    Operation *last = nullptr;
    for (Value operand : op.getOperands())
      if (Operation *source = operand.getDefiningOp();
          source && source->getBlock() == &block &&
          (!last || last->isBeforeInBlock(source)))
        last = source;
    if (last && !op.hasTrait<OpTrait::IsTerminator>())
      op.moveAfter(last);
  }
}

static void emitIteration(IndexBuilder &ib, std::vector<BodyEmitter> bodies,
                          const Index &start, int64_t lanes) {
  BodyEmitter::SharedLoads loads{ib.getInsertionBlock()};
  SmallVector<SmallVector<Value>> results;
  for (BodyEmitter &one : bodies) {
    one.sharedLoads = &loads;
    results.push_back(one.computeLanes(start, lanes, KnownBounds::All));
  }
  moveUpToOperands(*loads.block);
  for (auto [one, elements] : llvm::zip_equal(bodies, results))
    one.storeResults(elements, /*mayStream=*/false);
}

void vox::emitJammedRuns(IndexBuilder &ib, const BoxedStage &stage,
                         const VectorRun &run, kernel::VectorsAttr vectors,
                         const BodyEmitter &body,
                         function_ref<void(const BodyEmitter &)> emitRun) {
  int64_t dim = vectors.getAcross(), count = vectors.getJam();
  int64_t lanes = vectors.getLanes();
  const Index &low = stage.box.low[dim], &size = stage.box.size[dim];
  Index length = run.getLength(stage);
  auto getBody = [&](const Index &index) {
    BodyEmitter one = body;
    one.bind(dim, low + index);
    return one;
  };

  auto emitTogether = [&](const Index &first) {
    std::vector<BodyEmitter> bodies;
    for (int64_t i : llvm::seq(count))
      bodies.emplace_back(getBody(first + i)).hoistInvariants();
    ib.emitHoistingLoop(
        0, ib.indices.ceilDiv(length, lanes), [&](const Index &iteration) {
          emitIteration(ib, std::move(bodies),
                        ib.getIterationStart(iteration, lanes, length), lanes);
        });
  };
  auto areInterior = [&](const Index &first) {
    Indices bounds{length - lanes, size - first - count};
    for (int64_t i : llvm::seq(count)) {
      BodyEmitter::Interior interior =
          getBody(ib.min(first + i, size - 1)).findInterior();
      llvm::append_range(bounds, interior.uniform);
      bounds.append({interior.begin * -1,
                     interior.end - stage.box.size[run.dims.front()]});
    }
    return ib.areNonNegative(bounds);
  };

  ib.emitLoop(0, ib.indices.ceilDiv(size, count), 1, [&](const Index &group) {
    Index first = group * count;
    Index end = ib.min(first + count, size);
    ib.emitIf(
        areInterior(first), [&] { emitTogether(first); },
        [&] {
          ib.emitHoistingLoop(
              first, end, [&](const Index &index) { emitRun(getBody(index)); });
        });
  });
}
