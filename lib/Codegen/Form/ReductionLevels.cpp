//===- ReductionLevels.cpp - Which ops come after a large reduction -------===//

#include "Codegen/Form/ReductionLevels.h"
#include "Codegen/Analysis/Nest.h"

using namespace mlir;
using namespace mlir::vox;

DenseMap<Operation *, ReductionLevels>
vox::computeReductionLevels(const GatherGroup &group, const EqualSizes &equal) {
  DenseMap<Operation *, ReductionLevels> levels;
  // For each op: the earliest level of its readers, and the terms that have
  // gone into each of its elements since that level began. A reduction in
  // several stages thus counts as one.
  DenseMap<Operation *, std::pair<unsigned, double>> after;
  for (linalg::GenericOp op : group) {
    IndexContext indices(&equal);
    Nest nest(indices, op);
    std::pair<unsigned, double> state{0, 1};
    for (const Nest::Access &access : nest.accesses)
      state = std::max(state, after.lookup(access.source.getDefiningOp()));
    levels[op].earliest = state.first;
    for (auto &[loop, variable] : nest.loops)
      state.second *=
          nest.isShort(loop) ? 1 : indices.estimate(variable.extent);
    after[op] = state.second > kLargeReduction ? std::pair(state.first + 1, 1.0)
                                               : state;
  }

  for (linalg::GenericOp op : llvm::reverse(group)) {
    unsigned earliest = levels[op].earliest, latest = UINT_MAX;
    for (OpOperand &use : op->getUses())
      latest = std::min(latest, levels.lookup(getReader(use)).latest);
    bool isDue = op->use_empty() || after[op].first > earliest;
    levels[op].latest = isDue ? earliest : std::max(latest, earliest);
  }
  return levels;
}
