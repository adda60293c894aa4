//===- Allocations.cpp - The driver's memory, pools and copies ------------===//

#include "Runtime/Emulator/Api.h"

#include <cstring>

using namespace mlir::vox::emulator;

namespace {
struct Pool {
  int device;
  uint64_t threshold = 0;
};

/// A graph keeps its addresses for as long as it lives.
struct GraphMemory {
  explicit GraphMemory(uint64_t address) : address(address) {}
  GraphMemory(const GraphMemory &) = delete;
  ~GraphMemory() { release(address); }
  uint64_t address;
};
} // namespace

static Error copy(void *to, const void *from, size_t bytes) {
  if (!to || !from)
    return InvalidValue;
  std::memcpy(to, from, bytes);
  return Success;
}

static int allocateNow(uint64_t *memory, size_t bytes, bool isManaged) {
  return inContext([&] {
    if (Error error = bytes ? checkSafeUnderCapture() : InvalidValue)
      return error;
    *memory = allocate(bytes, isManaged);
    return *memory ? Success : OutOfMemory;
  });
}

/// In a graph, the memory is there from its allocation to its release.
static Error allocateInGraph(uint64_t address, void *stream) {
  setMapped(address, false);
  return submit(stream, [memory = std::make_shared<GraphMemory>(address)] {
    return setMapped(memory->address, true) ? Success : InvalidValue;
  });
}

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
extern "C" {

int cuMemAlloc_v2(uint64_t *memory, size_t bytes) {
  return allocateNow(memory, bytes, /*isManaged=*/false);
}

int cuMemAllocManaged(uint64_t *memory, size_t bytes, unsigned) {
  return allocateNow(memory, bytes, /*isManaged=*/true);
}

int cuMemFree_v2(uint64_t memory) {
  return inContext([&] {
    if (Error error = checkSafeUnderCapture())
      return error;
    return release(memory) ? Success : InvalidValue;
  });
}

int cuMemPoolCreate(void **pool, const VoxPoolProperties *properties) {
  if (properties->allocationType != VoxPinned ||
      properties->locationType != VoxOnDevice || properties->device < 0 ||
      properties->device >= kDevices)
    return InvalidValue;
  std::scoped_lock lock(mutex);
  if (Error error = checkSafeUnderCapture())
    return error;
  *pool = new Pool{properties->device};
  return ++census.livePools, Success;
}

int cuMemPoolSetAttribute(void *pool, int attribute, void *value) {
  if (attribute != VoxReleaseThreshold)
    return InvalidValue;
  static_cast<Pool *>(pool)->threshold = *static_cast<uint64_t *>(value);
  return Success;
}

int cuMemPoolDestroy(void *pool) {
  std::scoped_lock lock(mutex);
  delete static_cast<Pool *>(pool);
  return --census.livePools, Success;
}

int cuMemAllocAsync(uint64_t *memory, size_t bytes, void *stream) {
  Pool standard{};
  int error = cuCtxGetDevice(&standard.device);
  return error ? error
               : cuMemAllocFromPoolAsync(memory, bytes, &standard, stream);
}

int cuMemAllocFromPoolAsync(uint64_t *memory, size_t bytes, void *pool,
                            void *stream) {
  if (bytes == 0 || !pool)
    return InvalidValue;
  return inContext([&] {
    // A kernel can't reach another device's pool.
    auto [device, threshold] = *static_cast<Pool *>(pool);
    if (device != getCurrentContext()->device)
      return InvalidValue;
    census.unkeptAllocations += bytes > threshold;
    *memory = allocate(bytes, /*isManaged=*/false);
    if (!*memory)
      return OutOfMemory;
    return isCapturing(stream) ? allocateInGraph(*memory, stream) : Success;
  });
}

int cuMemFreeAsync(uint64_t memory, void *stream) {
  std::scoped_lock lock(mutex);
  Context *context = getCurrentContext();
  if (!context)
    return InvalidContext;
  if (isCapturing(stream))
    return submit(stream, [=] {
      return setMapped(memory, false) ? Success : InvalidValue;
    });
  // Even after a fault, so that tests can tell that a failed call leaks none.
  return release(memory) ? context->fault : InvalidValue;
}

// As on a card, a graph reads and writes the host's memory when it is launched.

int cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t bytes,
                         void *stream) {
  return inContext([&] {
    return submit(stream, [=] {
      census.counts.uploadedBytes += bytes;
      return copy(translate(to, bytes), from, bytes);
    });
  });
}

int cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t bytes, void *stream) {
  return inContext([&] {
    return submit(stream, [=] {
      census.counts.downloadedBytes += bytes;
      return copy(to, translate(from, bytes), bytes);
    });
  });
}

int cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t bytes,
                         void *stream) {
  return inContext([&] {
    return submit(stream, [=] {
      return copy(translate(to, bytes), translate(from, bytes), bytes);
    });
  });
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
