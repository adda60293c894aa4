//===- ReductionLevels.h - Which ops come after a large reduction ---------===//
//
// Nothing that needs a mean can start before all of its terms have been read.
// So a large reduction separates the ops before it from those after it: they
// can't share a sweep, and what both need has left the cache in between. The
// level of an op counts the large reductions, one after another, that come
// before it:
//
//   d = a - b             level 0
//   m = mean(d)           level 0
//   v = mean((d - m)^2)   level 1
//   z = (d - m) / v       level 2
//
// Fusion, recomputation and merging all compare levels.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_FORM_REDUCTIONLEVELS_H
#define VOX_LIB_CODEGEN_FORM_REDUCTIONLEVELS_H

#include "Codegen/Analysis/EqualSizes.h"
#include "Codegen/Form/GatherGroup.h"

namespace mlir::vox {

/// What a reduction of more elements has read is no longer in the cache.
constexpr double kLargeReduction = 1 << 15;
/// In instructions: a store to memory, with its load.
constexpr double kCostOfStoring = 96;

/// The levels at which an op can run.
struct ReductionLevels {
  /// As soon as its inputs are there.
  unsigned earliest = 0;
  /// Just before its first reader.
  unsigned latest = 0;
};

DenseMap<Operation *, ReductionLevels>
computeReductionLevels(const GatherGroup &group, const EqualSizes &equal);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_FORM_REDUCTIONLEVELS_H
