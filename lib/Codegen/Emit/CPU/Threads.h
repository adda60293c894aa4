//===- Threads.h - Sharing a sweep among threads --------------------------===//
//
// A sweep's tasks are numbered, and its code becomes an outlined function that
// does a range of them. The runtime's threads each start with one range, and
// steal from each other when they run out. A sweep that is too small to be
// worth a second thread stays inline, with no call at all.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_THREADS_H
#define VOX_LIB_CODEGEN_EMIT_CPU_THREADS_H

#include "Codegen/Emit/IndexBuilder.h"

#include "mlir/IR/SymbolTable.h"

namespace mlir::vox {

/// One thread for each `grain` of `elements`, as far as there are any.
Index countWorkers(IndexBuilder &ib, const Index &elements, int64_t grain);

/// The tasks in [begin, end). The same worker has just done those in [start,
/// begin), so its rings hold what they left.
struct TaskRange {
  Index worker, start, begin, end;
};

/// Emits `work` so that up to `workers` threads share `tasks`. They are the
/// runtime's threads in a module with entries, and otherwise OpenMP's. The work
/// may go into a new function of `symbols`.
void emitWorkers(IndexBuilder &ib, SymbolTable &symbols, const Index &workers,
                 const Index &tasks,
                 function_ref<void(const TaskRange &)> work);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_THREADS_H
