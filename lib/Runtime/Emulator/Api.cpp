//===- Api.cpp - CUDA's driver API, on the CPU ----------------------------===//
//
// There are two devices, with one context each, and all work is done at once.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Driver.h"
#include "Runtime/Emulator/Emulator.h"

#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>
#include <vector>

using namespace mlir::vox::emulator;
using Clock = std::chrono::steady_clock;

static std::mutex mutex;
static std::atomic<bool> isInitialized;
/// A context points at the number of its device.
static std::array<int, 2> devices{0, 1};
static thread_local std::vector<void *> contexts;
static int64_t modulesLoaded, launches, synchronizations;
static void *lastStream;
static Counts counted;
static bool isCounting;

/// Runs what needs a current context.
template <typename Body>
static int inContext(Body body) {
  std::scoped_lock lock(mutex);
  return contexts.empty() ? InvalidContext : body();
}

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
extern "C" {

#define VOX_DECLARE(name, suffix, parameters) int name##suffix parameters;
VOX_DRIVER_FUNCTIONS(VOX_DECLARE)
#undef VOX_DECLARE

int cuInit(unsigned flags) {
  isInitialized = true;
  return flags ? InvalidValue : Success;
}

int cuGetErrorString(int error, const char **text) {
  static constexpr std::pair<Error, const char *> texts[] = {
      {InvalidValue, "invalid argument"},
      {OutOfMemory, "out of memory"},
      {NotInitialized, "the driver is not initialized"},
      {InvalidDevice, "there is no such device"},
      {InvalidContext, "no context is current"},
      {NotFound, "there is no such kernel"},
      {IllegalAddress, "an access is outside device memory"},
      {MisalignedAddress, "an access is misaligned"},
      {IllegalInstruction, "a shuffle is not of the whole warp"},
      {LaunchFailed, "not all threads reach a barrier or a shuffle"}};
  *text = nullptr;
  for (auto [known, description] : texts)
    *text = known == error ? description : *text;
  return *text ? Success : InvalidValue;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  if (!isInitialized)
    return NotInitialized;
  return static_cast<size_t>(ordinal) < devices.size() ? Success
                                                       : InvalidDevice;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  int error = cuDeviceGet(&device, device);
  *context = error ? nullptr : &devices[device];
  return error;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  return cuDeviceGet(&device, device);
}

int cuCtxGetCurrent(void **context) {
  *context = contexts.empty() ? nullptr : contexts.back();
  return isInitialized ? Success : NotInitialized;
}

int cuCtxGetDevice(int *device) {
  return inContext(
      [&] { return *device = *static_cast<int *>(contexts.back()), Success; });
}

int cuCtxGetId(void *context, uint64_t *id) {
  *id = reinterpret_cast<uint64_t>(context);
  return context ? Success : InvalidContext;
}

int cuCtxPushCurrent_v2(void *context) {
  if (!context)
    return InvalidContext;
  contexts.push_back(context);
  return Success;
}

int cuCtxPopCurrent_v2(void **context) {
  return inContext([&] {
    *context = contexts.back();
    contexts.pop_back();
    return Success;
  });
}

int cuModuleLoadData(void **module, const void *image) {
  *module = const_cast<void *>(image);
  return inContext([] { return ++modulesLoaded, Success; });
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
  auto *kernel = static_cast<Kernel *>(module);
  while (kernel->name && std::strcmp(kernel->name, name) != 0)
    ++kernel;
  *function = kernel;
  return kernel->name ? Success : NotFound;
}

int cuLaunchKernel(void *function, unsigned gridX, unsigned gridY,
                   unsigned gridZ, unsigned blockX, unsigned blockY,
                   unsigned blockZ, unsigned sharedBytes, void *stream,
                   void **parameters, void **) {
  if (gridX == 0 || gridX > INT32_MAX || blockX == 0 || blockX > kMaxThreads ||
      sharedBytes > 48 << 10 || gridY != 1 || gridZ != 1 || blockY != 1 ||
      blockZ != 1)
    return InvalidValue;
  return inContext([&] {
    ++launches;
    ++counted.launches;
    lastStream = stream;
    return launch(*static_cast<Kernel *>(function), gridX, blockX, sharedBytes,
                  parameters, isCounting ? &counted : nullptr);
  });
}

int cuMemAllocAsync(uint64_t *memory, size_t bytes, void *) {
  if (bytes == 0)
    return InvalidValue;
  return inContext([&] {
    *memory = allocate(bytes);
    return *memory ? Success : OutOfMemory;
  });
}

int cuMemFreeAsync(uint64_t memory, void *) {
  return inContext([&] { return release(memory) ? Success : InvalidValue; });
}

static Error copy(void *to, const void *from, size_t bytes) {
  if (!to || !from)
    return InvalidValue;
  std::memcpy(to, from, bytes);
  return Success;
}

int cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t bytes, void *) {
  return inContext([&] {
    counted.uploadedBytes += bytes;
    return copy(translate(to, bytes), from, bytes);
  });
}

int cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t bytes, void *) {
  return inContext([&] {
    counted.downloadedBytes += bytes;
    return copy(to, translate(from, bytes), bytes);
  });
}

int cuStreamSynchronize(void *) {
  return inContext([] { return ++synchronizations, ++counted.waits, Success; });
}

// The GPU bundle times with these.

int cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t bytes, void *) {
  return inContext([&] {
    return copy(translate(to, bytes), translate(from, bytes), bytes);
  });
}

int cuEventCreate(Clock::time_point **event, unsigned) {
  *event = new Clock::time_point;
  return Success;
}

int cuEventDestroy_v2(Clock::time_point *event) {
  delete event;
  return Success;
}

int cuEventRecord(Clock::time_point *event, void *) {
  *event = Clock::now();
  return Success;
}

int cuEventElapsedTime(float *milliseconds, const Clock::time_point *start,
                       const Clock::time_point *end) {
  *milliseconds =
      std::chrono::duration<float, std::milli>(*end - *start).count();
  return Success;
}

/// For tests: live allocations, and modules, launches and waits so far.
void voxEmulatorCount(std::array<int64_t, 4> *counts) {
  std::scoped_lock lock(mutex);
  *counts = {countAllocations(), modulesLoaded, launches, synchronizations};
}

void voxEmulatorStartCounting() {
  std::scoped_lock lock(mutex);
  counted = {};
  isCounting = true;
}

void voxEmulatorStopCounting(Counts *counts) {
  std::scoped_lock lock(mutex);
  *counts = counted;
  isCounting = false;
}

/// For tests: the stream of the latest launch.
void *voxEmulatorLastStream() {
  std::scoped_lock lock(mutex);
  return lastStream;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
