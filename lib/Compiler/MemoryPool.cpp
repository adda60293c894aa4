//===- MemoryPool.cpp - Large blocks, kept from call to call --------------===//

#include "Compiler/MemoryPool.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <mutex>
#include <pthread.h>

extern "C" {
#include "Runtime/Pages.h"
}

using namespace mlir;
using namespace mlir::vox;

static constexpr size_t kMaxIdleBytes = 512 << 20, kMaxIdleBlocks = 32;

namespace {
/// Stands in front of each block.
struct alignas(64) Header {
  size_t bytes;
};

class MemoryPool {
public:
  /// It is never destroyed, since threads may outlive the destructors.
  static MemoryPool &get() {
    static MemoryPool *pool = [] {
      auto unlock = [] { get().mutex.unlock(); };
      pthread_atfork([] { get().mutex.lock(); }, unlock, unlock);
      return new MemoryPool;
    }();
    return *pool;
  }

  /// The latest idle block that fits with little to spare, or null.
  Header *take(size_t bytes) {
    std::scoped_lock lock(mutex);
    auto *found = llvm::find_if(idle, [&](Header *block) {
      return block->bytes >= bytes && block->bytes - bytes <= bytes / 4;
    });
    if (found == idle.end())
      return nullptr;
    Header *block = *found;
    idle.erase(found);
    idleBytes -= block->bytes;
    return block;
  }

  void give(Header *block) {
    std::scoped_lock lock(mutex);
    idle.insert(idle.begin(), block);
    idleBytes += block->bytes;
    shrink(kMaxIdleBytes);
  }

  void drain() {
    std::scoped_lock lock(mutex);
    shrink(0);
  }

private:
  void shrink(size_t bytes) {
    while (idleBytes > bytes || idle.size() > kMaxIdleBlocks) {
      idleBytes -= idle.back()->bytes;
      std::free(idle.pop_back_val());
    }
  }

  std::mutex mutex;
  /// The latest first.
  llvm::SmallVector<Header *, kMaxIdleBlocks + 1> idle;
  size_t idleBytes = 0;
};
} // namespace

static Header *allocate(size_t bytes) {
  void *memory = nullptr;
  if (bytes > PTRDIFF_MAX ||
      posix_memalign(&memory, alignof(Header), sizeof(Header) + bytes))
    return nullptr;
  if (bytes >= HugePageSize)
    __vox_ask_for_huge_pages(static_cast<char *>(memory), bytes);
  return new (memory) Header{bytes};
}

void *vox::allocatePooled(size_t bytes) {
  Header *block =
      bytes < kMinPooledBytes ? nullptr : MemoryPool::get().take(bytes);
  if (!block)
    block = allocate(bytes);
  if (!block) {
    drainPool();
    block = allocate(bytes);
  }
  return block ? block + 1 : nullptr;
}

void vox::freePooled(void *memory) {
  if (!memory)
    return;
  Header *block = static_cast<Header *>(memory) - 1;
  if (block->bytes < kMinPooledBytes || block->bytes > kMaxIdleBytes)
    return std::free(block);
  MemoryPool::get().give(block);
}

void vox::drainPool() { MemoryPool::get().drain(); }
