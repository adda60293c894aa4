//===- Threads.h - Sharing work among threads -----------------------------===//
//
// There are two layers. __vox_share() in Threads.c divides some tiles among
// workers, and knows nothing of threads. It asks for one VoxTask per worker to
// be run, either by the host's parallel_for or by the library's own thread pool
// in Linux/Pool.c. The tiles don't depend on the number of workers, so neither
// do the results.
//
// `tiles` is the operand of vox_rt.share. It counts what the code generator
// calls tasks: whole tiles, or their outermost steps.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_RUNTIME_THREADS_H
#define VOX_LIB_RUNTIME_THREADS_H

#include "Runtime/Runtime.h"

#include <stdbool.h>

enum { MaxThreads = 1024 }; // NOLINT(performance-enum-size): this is C too.

/// A caller that predates the last fields may have left anything in them.
static inline bool __vox_is_lending(const VoxCall *call) {
  return call->size >= sizeof(VoxCall) && call->lends == VOX_LENDS_THREADS &&
         call->parallel_for;
}

/// Computes the tiles in [begin, end), with the scratch of `worker`. The tiles
/// in [start, begin) are the last that this worker computed.
typedef void OutlinedFunction(void *captures, int64_t worker, int64_t start,
                              int64_t begin, int64_t end);

/// The most workers that this call may have.
int64_t __vox_count_threads(VoxContext *context);
/// Returns when all of the tiles have been computed.
void __vox_share(OutlinedFunction *function, void *captures, int64_t tiles,
                 int64_t workers, VoxContext *context);

/// What this thread's affinity and its process's quota amount to.
int64_t __vox_count_cores(void);
/// Runs task 0 here, and each other task only if a helper gets to it meanwhile.
void __vox_run_with_helpers(int64_t count, VoxTask *task, void *job);

#endif // VOX_LIB_RUNTIME_THREADS_H
