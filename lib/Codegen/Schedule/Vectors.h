//===- Vectors.h - The choice of a stage's innermost loop -----------------===//
//
// The result is the field `vectors` of a schedule. Both machines start from the
// same choice of a run (RunChoice.h).
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_VECTORS_H
#define VOX_LIB_CODEGEN_SCHEDULE_VECTORS_H

#include "Codegen/Analysis/BoxedStage.h"
#include "Codegen/Schedule/Machine.h"
#include "Dialect/Kernel/Kernel.h"

namespace mlir::vox {

/// The versions of the innermost loop of `stage`: any for a few dynamic
/// channels, and then the general one.
SmallVector<kernel::VectorsAttr> chooseCpuVectors(const BoxedStage &stage,
                                                  const Cpu &cpu);

/// The items of a sweep without steps. With `isWhole`, the box is all of the
/// stage, and not a thread block's tile.
SmallVector<kernel::VectorsAttr> chooseGpuVectors(const BoxedStage &stage,
                                                  bool isWhole);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_VECTORS_H
