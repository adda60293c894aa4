//===- Threads.h - Sharing a kernel among threads -------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_THREADS_H
#define VOX_LIB_CODEGEN_EMIT_CPU_THREADS_H

#include "Codegen/Emit/IndexBuilder.h"

#include "mlir/IR/SymbolTable.h"

namespace mlir::vox {

/// One thread for each `grain` of `elements`, as far as there are any.
Index countWorkers(IndexBuilder &ib, const Index &elements, int64_t grain);

/// The tiles in [begin, end). Those in [start, begin) came just before them,
/// for the same worker.
struct TaskRange {
  Index worker, start, begin, end;
};

/// Emits `work` so that up to `workers` threads share the tiles: the runtime's
/// in a module with entries, and otherwise OpenMP's. The work may go into a new
/// function of `symbols`.
void emitWorkers(IndexBuilder &ib, SymbolTable &symbols, const Index &workers,
                 const Index &tasks,
                 function_ref<void(const TaskRange &)> work);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_THREADS_H
