//===- NestEmitter.h - The loops of a nest --------------------------------===//

#ifndef VOX_LIB_CODEGEN_CPU_NESTEMITTER_H
#define VOX_LIB_CODEGEN_CPU_NESTEMITTER_H

#include "Codegen/Common/Run.h"

namespace mlir::vox {

/// Emits loops in `order` that compute `job`, whose box may be empty.
void emitNest(IndexBuilder &b, const Job &job, ArrayRef<unsigned> order);

/// The bytes that those loops store at a stretch.
Index getPieceBytes(IndexBuilder &b, const Job &job, ArrayRef<unsigned> order);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_CPU_NESTEMITTER_H
