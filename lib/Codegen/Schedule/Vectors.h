//===- Vectors.h - The choice of a stage's innermost loop -----------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_VECTORS_H
#define VOX_LIB_CODEGEN_SCHEDULE_VECTORS_H

#include "Codegen/Analysis/Sweep.h"
#include "Codegen/Analysis/VectorRun.h"
#include "Codegen/Schedule/Machine.h"

namespace mlir::vox {

/// The versions of the innermost loop of `stage`.
SmallVector<kernel::VectorsAttr> chooseCpuVectors(const BoxedStage &stage,
                                                  const Cpu &cpu);

/// `isWhole` if the box is all of the stage, and not a block's tile.
SmallVector<kernel::VectorsAttr> chooseGpuVectors(const BoxedStage &stage,
                                                  bool isWhole);

/// A job for choosing the vectors of `part`, in steps of up to `step`.
BoxedStage getPlannedStage(const Sweep::Part &part, const Indices &step,
                           const Buffers &buffers);
/// Where the parts of `sweep` lie, as far as they are in memory.
Buffers getPlannedMemory(IndexContext &indices, const Sweep &sweep);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_VECTORS_H
