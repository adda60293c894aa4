//===- NestEmitter.h - The loops over a box of a stage --------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_NESTEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_CPU_NESTEMITTER_H

#include "Codegen/Analysis/Run.h"
#include "Codegen/Emit/IndexBuilder.h"

namespace mlir::vox {

/// Emits the loops that compute `job`, whose box may be empty. The
/// innermost is the first of `versions` that applies, or else scalar.
void emitNest(IndexBuilder &b, const Job &job,
              ArrayRef<kernel::VectorsAttr> versions);

/// The elements that the last of those stores at a stretch.
Index getPieceLength(const Job &job, ArrayRef<kernel::VectorsAttr> versions);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_NESTEMITTER_H
