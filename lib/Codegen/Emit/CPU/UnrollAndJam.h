//===- UnrollAndJam.h - Neighbouring lines in one loop --------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_UNROLLANDJAM_H
#define VOX_LIB_CODEGEN_EMIT_CPU_UNROLLANDJAM_H

#include "Codegen/Emit/BodyEmitter.h"
#include "Dialect/Kernel/Kernel.h"

namespace mlir::vox {

/// Emits the loop along the dimension that `vectors` jams across. `body` has
/// bound all others outside the run. Lines at a border go to `emitRun`.
void emitJammedRuns(IndexBuilder &ib, const BoxedStage &stage,
                    const VectorRun &run, kernel::VectorsAttr vectors,
                    const BodyEmitter &body,
                    function_ref<void(const BodyEmitter &)> emitRun);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_UNROLLANDJAM_H
