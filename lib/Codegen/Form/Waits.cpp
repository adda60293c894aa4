//===- Waits.cpp - Which ops come after a large reduction -----------------===//

#include "Codegen/Form/Waits.h"

using namespace mlir;
using namespace mlir::vox;

DenseMap<Operation *, Waits> vox::countWaits(const Group &group,
                                             const EqualSizes &equal) {
  DenseMap<Operation *, Waits> waits;
  // The waits of an op's readers, and the terms of its elements since then.
  DenseMap<Operation *, std::pair<unsigned, double>> after;
  for (linalg::GenericOp op : group) {
    IndexContext indices(&equal);
    Nest nest(indices, op);
    std::pair<unsigned, double> state{0, 1};
    for (const Nest::Access &access : nest.accesses)
      state = std::max(state, after.lookup(access.source.getDefiningOp()));
    waits[op].least = state.first;
    for (auto &[loop, variable] : nest.loops)
      state.second *=
          nest.isShort(loop) ? 1 : indices.estimate(variable.extent);
    after[op] = state.second > kLargeReduction ? std::pair(state.first + 1, 1.0)
                                               : state;
  }

  for (linalg::GenericOp op : llvm::reverse(group)) {
    unsigned least = waits[op].least, most = UINT_MAX;
    for (OpOperand &use : op->getUses())
      most = std::min(most, waits.lookup(getReader(use)).most);
    bool isDue = op->use_empty() || after[op].first > least;
    waits[op].most = isDue ? least : std::max(most, least);
  }
  return waits;
}
