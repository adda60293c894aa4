//===- NestEmitter.h - The loops over a box of a stage --------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_NESTEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_CPU_NESTEMITTER_H

#include "Codegen/Analysis/BoxedStage.h"
#include "Codegen/Emit/IndexBuilder.h"
#include "Dialect/Kernel/Kernel.h"

namespace mlir::vox {

/// Emits the loops that compute `stage`, whose box may be empty. The
/// innermost is the first of `versions` that applies, or else scalar.
void emitNest(IndexBuilder &ib, const BoxedStage &stage,
              ArrayRef<kernel::VectorsAttr> versions);

/// The elements that the last of those stores at a stretch.
Index getPieceLength(const BoxedStage &stage,
                     ArrayRef<kernel::VectorsAttr> versions);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_NESTEMITTER_H
