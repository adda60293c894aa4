//===- Recompute.cpp - Windows again, instead of stored volumes -----------===//
//
// This is rematerialization. The gradient of `log(mean(ssim(a, b)))` needs the
// five moments of each window, but can't start until the mean is known. Keeping
// them means writing and reading five volumes. Computing them again reads only
// `a` and `b`. So the readers at a later level (ReductionLevels.h) get their
// own copy of such ops, if that moves fewer bytes and its arithmetic takes less
// time than the stores would.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Elements.h"
#include "Codegen/Form/Gather.h"
#include "Codegen/Form/GatherGroup.h"
#include "Codegen/Form/ReductionLevels.h"
#include "Codegen/Passes.h"

#include "mlir/Analysis/TopologicalSortUtils.h"

#include <map>

namespace mlir::vox {
#define GEN_PASS_DEF_RECOMPUTEPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

namespace {
class Recomputer {
public:
  explicit Recomputer(const GatherGroup &group)
      : group(group), equal(group.front()),
        levels(computeReductionLevels(group, equal)) {}

  /// `number` counts the ops in gather form, to tell them apart.
  void run(int64_t &number);

private:
  double getVolume(Value tensor) const {
    IndexContext indices(&equal);
    return indices.estimate(product(getExtents(indices, tensor)));
  }
  double getBytes(Value tensor) const {
    return getVolume(tensor) * static_cast<double>(getElementSize(tensor));
  }
  bool canRepeat(Operation *op) const;
  llvm::SetVector<Operation *> choose(ArrayRef<OpOperand *> reads) const;

  const GatherGroup &group;
  EqualSizes equal;
  DenseMap<Operation *, ReductionLevels> levels;
};
} // namespace

bool Recomputer::canRepeat(Operation *op) const {
  if (!levels.contains(op) || isStored(cast<linalg::GenericOp>(op)) ||
      getVolume(op->getResult(0)) <= kLargeReduction)
    return false;
  IndexContext indices(&equal);
  return !Nest(indices, op).hasLongLoop();
}

/// The ops that compute what `reads` read, if running them again pays.
llvm::SetVector<Operation *>
Recomputer::choose(ArrayRef<OpOperand *> reads) const {
  constexpr size_t kMaxOps = 512;
  llvm::SetVector<Operation *> ops;
  for (OpOperand *read : reads)
    ops.insert(read->get().getDefiningOp());
  double keptBytes = 0, budget = 0;
  for (Operation *op : ops)
    for (Value result : op->getResults()) {
      keptBytes += getBytes(result);
      budget += getVolume(result) * kCostOfStoring;
    }

  DenseSet<Value> sources;
  bool hasWindow = false;
  for (size_t i = 0; i < ops.size(); ++i) {
    IndexContext indices(&equal);
    Nest nest(indices, ops[i]);
    hasWindow |= nest.findSlidingWindow().has_value();
    budget -= getVolume(ops[i]->getResult(0)) * nest.getCost();
    for (const Nest::Access &access : nest.accesses)
      if (Operation *producer = access.source.getDefiningOp();
          canRepeat(producer))
        ops.insert(producer);
      else if (sources.insert(access.source).second)
        keptBytes -= getBytes(access.source);
    if (budget < 0 || keptBytes <= 0 || i == kMaxOps)
      return {};
  }
  // Fusion weighs the rest, one op at a time.
  return hasWindow ? topologicalSort(ops) : llvm::SetVector<Operation *>();
}

void Recomputer::run(int64_t &number) {
  std::map<unsigned, SmallVector<OpOperand *>> lateReads;
  for (linalg::GenericOp op : group)
    for (OpOperand &use : op->getUses())
      if (unsigned late = levels.lookup(getReader(use)).latest;
          late > levels[op].latest && canRepeat(op))
        lateReads[late].push_back(&use);

  for (auto &[late, reads] : lateReads) {
    IRMapping copies;
    for (Operation *op : choose(reads)) {
      OpBuilder builder(op);
      builder.clone(*op, copies)
          ->setAttr(kGatherAttr, builder.getIndexAttr(number++));
    }
    for (OpOperand *read : reads)
      read->set(copies.lookupOrDefault(read->get()));
  }
}

namespace {
struct Recompute final : vox::impl::RecomputePassBase<Recompute> {
  void runOnOperation() override {
    int64_t number = numberGathers(getOperation());
    for (const GatherGroup &group : sinkIntoGroups(getOperation()))
      Recomputer(group).run(number);
  }
};
} // namespace
