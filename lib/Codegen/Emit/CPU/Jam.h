//===- Jam.h - Neighbouring lines in one loop -----------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_JAM_H
#define VOX_LIB_CODEGEN_EMIT_CPU_JAM_H

#include "Codegen/Emit/BodyEmitter.h"

namespace mlir::vox {

/// Emits the loop along the dimension that `vectors` jams across. `body` has
/// bound all others outside the run. Lines at a border go to `emitLine`.
void emitJammedLines(IndexBuilder &b, const Job &job, const Run &run,
                     kernel::VectorsAttr vectors, const BodyEmitter &body,
                     function_ref<void(const BodyEmitter &)> emitLine);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_JAM_H
