//===- MemoryPool.h - Large blocks, kept from call to call ----------------===//
//
// malloc hands a large block back to the system when it is freed. The next call
// then takes a fault for each page, which can cost more than its kernels.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_COMPILER_MEMORYPOOL_H
#define VOX_LIB_COMPILER_MEMORYPOOL_H

#include <cstddef>

namespace mlir::vox {

/// Smaller blocks are left to malloc, which reuses those by itself.
constexpr size_t kMinPooledBytes = 128 << 10;

/// Like malloc and free. A block starts on a cache line.
void *allocatePooled(size_t bytes);
void freePooled(void *memory);

/// Frees the blocks that are waiting to be used again.
void drainPool();

} // namespace mlir::vox

#endif // VOX_LIB_COMPILER_MEMORYPOOL_H
