//===- Threads.h - Sharing a kernel among threads -------------------------===//

#ifndef VOX_LIB_CODEGEN_CPU_THREADS_H
#define VOX_LIB_CODEGEN_CPU_THREADS_H

#include "Codegen/Common/IndexBuilder.h"

#include "mlir/IR/SymbolTable.h"

namespace mlir::vox {

/// The threads that `elements` are worth, at `cost` instructions each.
Index countWorkers(IndexBuilder &b, const Index &elements, double cost);

/// Emits `work(worker)` for each of `workers`, in parallel. One worker runs on
/// the calling thread, and doesn't start OpenMP. The work may go into a new
/// function of `symbols`.
void emitWorkers(IndexBuilder &b, SymbolTable &symbols, const Index &workers,
                 function_ref<void(const Index &)> work);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_CPU_THREADS_H
