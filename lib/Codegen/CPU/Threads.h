//===- Threads.h - Sharing a kernel among threads -------------------------===//

#ifndef VOX_LIB_CODEGEN_CPU_THREADS_H
#define VOX_LIB_CODEGEN_CPU_THREADS_H

#include "Codegen/Common/IndexBuilder.h"

#include "mlir/IR/SymbolTable.h"

namespace mlir::vox {

/// The threads that `elements` are worth, at `cost` instructions each.
Index countWorkers(IndexBuilder &b, const Index &elements, double cost);

/// The tiles in [begin, end). Those in [start, begin) came just before them,
/// for the same worker.
struct Share {
  Index worker, start, begin, end;
};

/// Emits `work` so that up to `workers` threads share the tiles: the runtime's
/// in a module with entries, and otherwise OpenMP's. The work may go into a new
/// function of `symbols`.
void emitWorkers(IndexBuilder &b, SymbolTable &symbols, const Index &workers,
                 const Index &tiles, function_ref<void(const Share &)> work);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_CPU_THREADS_H
