//===- ReductionLevels.h - Which ops come after a large reduction ---------===//

#ifndef VOX_LIB_CODEGEN_FORM_REDUCTIONLEVELS_H
#define VOX_LIB_CODEGEN_FORM_REDUCTIONLEVELS_H

#include "Codegen/Form/Gather.h"

namespace mlir::vox {

/// What a reduction of more elements has read is no longer in the cache.
constexpr double kLargeReduction = 1 << 15;
/// In instructions: a store to memory, with its load.
constexpr double kCostOfStoring = 96;

/// How many large reductions, one after another, are done before an op runs.
/// Ops that differ in that can't share a pass over memory.
struct ReductionLevels {
  /// Those that it needs.
  unsigned earliest = 0;
  /// Those that can go first without being held up.
  unsigned latest = 0;
};

DenseMap<Operation *, ReductionLevels>
computeReductionLevels(const GatherGroup &group, const EqualSizes &equal);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_FORM_REDUCTIONLEVELS_H
