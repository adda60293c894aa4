//===- Defaults.c - What stands in for the parts that a program lacks -----===//
//
// This file is linked last, and only what is still undefined is taken from it.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Context.h"
#include "Runtime/Threads.h"

// Without Threads.c, where no work is shared.

int64_t __vox_count_threads(VoxContext *context) {
  (void)context;
  return 1;
}

void __vox_share(OutlinedFunction *function, void *captures, int64_t tiles,
                 int64_t workers, VoxContext *context) {
  (void)workers, (void)context;
  function(captures, 0, 0, 0, tiles);
}

// Without Linux, where only a host's own pool brings threads.

int64_t __vox_count_cores(void) { return 1; }

void __vox_run_with_helpers(int64_t count, VoxTask *task, void *job) {
  (void)count;
  task(job, 0);
}

void __vox_ask_for_huge_pages(char *memory, uint64_t size) {
  (void)memory, (void)size;
}

uintptr_t __vox_find_stack_end(void) { return 0; }
