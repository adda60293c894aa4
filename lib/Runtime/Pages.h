//===- Pages.h - Huge pages for large blocks ------------------------------===//

#ifndef VOX_LIB_RUNTIME_PAGES_H
#define VOX_LIB_RUNTIME_PAGES_H

#include <stdint.h>

enum { HugePageSize = 2 << 20 };

/// For those that lie wholly inside a block of at least HugePageSize.
void __vox_ask_for_huge_pages(char *memory, uint64_t size);

#endif // VOX_LIB_RUNTIME_PAGES_H
