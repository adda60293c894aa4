//===- GpuMarches.h - The choice of a march -------------------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_GPUMARCHES_H
#define VOX_LIB_CODEGEN_SCHEDULE_GPUMARCHES_H

#include "Codegen/Analysis/Sweep.h"

namespace mlir::vox {

struct PlannedMarch {
  /// In instructions of one thread, with the trips to memory.
  double cost;
  /// If the number of channels is dynamic, a version for a few comes first.
  SmallVector<kernel::SweepAttr, 2> versions;
};

/// Nothing unless `members` have overlapping windows or end in partial results,
/// and a march of theirs fits a block.
std::optional<PlannedMarch> planMarch(StageGraph &graph,
                                      ArrayRef<Sweep::Member> members);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_GPUMARCHES_H
