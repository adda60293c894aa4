//===- Jam.cpp - Neighbouring lines in one loop ---------------------------===//
//
// A window across lines spends its time on loads from a distant cache. Four
// windows of 7 read 28 lines one at a time, and 10 together:
//
//   line    0  1  2  3  4  5  6  7  8  9
//   sum 0   +  +  +  +  +  +  +
//   sum 1      +  +  +  +  +  +  +
//   sum 2         +  +  +  +  +  +  +
//   sum 3            +  +  +  +  +  +  +
//
// Each sum keeps the order of its terms, and so its bits.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/CPU/Jam.h"

using namespace mlir;
using namespace mlir::vox;

/// Moves each op of `block` up to its last operand. All sums then take a line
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

static void emitTurn(IndexBuilder &b, std::vector<BodyEmitter> lines,
                     const Index &start, int64_t lanes) {
  BodyEmitter::SharedLoads loads{b.getInsertionBlock()};
  SmallVector<SmallVector<Value>> results;
  for (BodyEmitter &line : lines) {
    line.sharedLoads = &loads;
    results.push_back(line.computeLanes(start, lanes, Zone::Clear));
  }
  moveUpToOperands(*loads.block);
  for (auto [line, elements] : llvm::zip_equal(lines, results))
    line.storeResults(elements, /*mayStream=*/false);
}

void vox::emitJammedLines(IndexBuilder &b, const Job &job, const Run &run,
                          kernel::VectorsAttr vectors, const BodyEmitter &body,
                          function_ref<void(const BodyEmitter &)> emitLine) {
  int64_t dim = vectors.getAcross(), count = vectors.getJam();
  int64_t lanes = vectors.getLanes();
  const Index &low = job.box.low[dim], &size = job.box.size[dim];
  Index length = run.getLength(job);
  auto getLine = [&](const Index &index) {
    BodyEmitter line = body;
    line.bind(dim, low + index);
    return line;
  };

  auto emitTogether = [&](const Index &first) {
    std::vector<BodyEmitter> lines;
    for (int64_t i : llvm::seq(count))
      lines.emplace_back(getLine(first + i)).hoistInvariants();
    b.emitHoistingLoop(0, b.indices.ceilDiv(length, lanes),
                       [&](const Index &turn) {
                         emitTurn(b, std::move(lines),
                                  b.getTurnStart(turn, lanes, length), lanes);
                       });
  };
  auto areClear = [&](const Index &first) {
    Indices bounds{length - lanes, size - first - count};
    for (int64_t i : llvm::seq(count)) {
      BodyEmitter::Interior interior =
          getLine(b.min(first + i, size - 1)).findInterior();
      llvm::append_range(bounds, interior.uniform);
      bounds.append(
          {interior.begin * -1, interior.end - job.box.size[run.dims.front()]});
    }
    return b.areNonNegative(bounds);
  };

  b.emitLoop(0, b.indices.ceilDiv(size, count), 1, [&](const Index &group) {
    Index first = group * count;
    Index end = b.min(first + count, size);
    b.emitIf(
        areClear(first), [&] { emitTogether(first); },
        [&] {
          b.emitHoistingLoop(first, end, [&](const Index &index) {
            emitLine(getLine(index));
          });
        });
  });
}
