// Stands in for a system without huge pages, and prints what it is asked.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

int madvise(void *addr, size_t len, int advice) {
  if (advice == MADV_HUGEPAGE)
    printf("%zu bytes, %zu past a huge page\n", len,
           (size_t)((uintptr_t)addr % (2 << 20)));
  return -1;
}
