//===- PlannedStage.h - A stage as it will be emitted ---------------------===//
//
// Vectors are chosen before any IR exists. These give a planner the boxes and
// strides that the emitter will have, with variables for what is known only at
// run time.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_PLANNEDSTAGE_H
#define VOX_LIB_CODEGEN_SCHEDULE_PLANNEDSTAGE_H

#include "Codegen/Analysis/BoxedStage.h"
#include "Codegen/Analysis/Sweep.h"

namespace mlir::vox {

/// The box that `part` computes in steps of up to `step`.
BoxedStage getPlannedStage(const Sweep::Part &part, const Indices &step,
                           const Buffers &buffers);

/// Where the parts of `sweep` lie, as far as they are in memory.
Buffers getPlannedMemory(IndexContext &indices, const Sweep &sweep);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_PLANNEDSTAGE_H
