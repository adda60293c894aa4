//===- Pages.c - Huge pages for large intermediates -----------------------===//
//
// malloc hands a large block back to the system when it is freed, so each call
// maps it anew. In pages of 4 KB, that takes longer than a kernel that fills
// them.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "Runtime/Pages.h"

#include <sys/mman.h>

void __vox_ask_for_huge_pages(char *memory, uint64_t size) {
  uint64_t skipped = -(uintptr_t)memory % HugePageSize;
  uint64_t pages = (size - skipped) / HugePageSize;
  // A refusal costs only time.
  (void)madvise(memory + skipped, pages * HugePageSize, MADV_HUGEPAGE);
}
