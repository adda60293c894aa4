//===- Reductions.h - Combining partial results ---------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_REDUCTIONS_H
#define VOX_LIB_CODEGEN_EMIT_REDUCTIONS_H

#include "Codegen/Emit/IndexBuilder.h"

namespace mlir::vox {

/// Applies the op of `combiner` to other operands.
Value combine(IndexBuilder &b, Operation *combiner, Value x, Value y);
Value getNeutral(IndexBuilder &b, Operation *combiner, int64_t lanes = 1);

/// Combines the `partial` of all threads of a warp, for each of them. The order
/// is a fixed tree: threads 16 apart first, and neighbours last.
Value reduceInWarp(IndexBuilder &b, Operation *combiner, Value partial);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_REDUCTIONS_H
