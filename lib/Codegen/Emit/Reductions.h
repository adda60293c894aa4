//===- Reductions.h - Combining partial results ---------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_REDUCTIONS_H
#define VOX_LIB_CODEGEN_EMIT_REDUCTIONS_H

#include "Codegen/Emit/IndexBuilder.h"

namespace mlir::vox {

/// The neutral element of `combiner`, in each of `lanes`.
Value getNeutral(IndexBuilder &ib, Operation *combiner, int64_t lanes = 1);

/// Combines the `partial` of all threads of a warp, for each of them. The order
/// is a fixed tree: threads 16 apart first, and neighbours last.
Value reduceInWarp(IndexBuilder &ib, Operation *combiner, Value partial);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_REDUCTIONS_H
