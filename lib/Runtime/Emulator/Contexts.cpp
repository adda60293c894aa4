//===- Contexts.cpp - The driver's devices, contexts and errors -----------===//

#include "Runtime/Emulator/Api.h"

#include <array>
#include <atomic>

using namespace mlir::vox;
using namespace mlir::vox::emulator;

std::mutex emulator::mutex;
Census emulator::census;

static std::atomic<bool> isInitialized;
static std::array<Context, kDevices> primaries{
    {{0, 0, 0, Success}, {1, 1, 0, Success}}};
static thread_local std::array<Context *, 256> stack;
static thread_local size_t depth;

Context *emulator::getCurrentContext() {
  return depth ? stack[depth - 1] : nullptr;
}

static void reset(Context &context) {
  context.id += kDevices;
  context.fault = Success;
}

template <typename Body>
static int withPrimary(int device, Body body) {
  if (int error = cuDeviceGet(&device, device))
    return error;
  std::scoped_lock lock(mutex);
  return body(primaries[device]);
}

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
extern "C" {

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
      {InvalidPtx, "the module doesn't compile"},
      {InvalidHandle, "the module is not loaded in this context"},
      {IllegalState, "the stream is in the wrong state"},
      {NotFound, "there is no such kernel"},
      {IllegalAddress, "an access is outside device memory"},
      {ContextIsDestroyed, "the context has been released"},
      {IllegalInstruction, "a shuffle is not of the whole warp"},
      {MisalignedAddress, "an access is misaligned"},
      {LaunchFailed, "not all threads reach a barrier or a shuffle"},
      {CaptureUnsupported, "this is not permitted during a capture"},
      {CaptureInvalidated, "an earlier error has spoilt the capture"},
      {CaptureImplicit, "the default stream would wait for a capture"}};
  *text = nullptr;
  for (auto [known, description] : texts)
    *text = known == error ? description : *text;
  return *text ? Success : InvalidValue;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  if (!isInitialized)
    return NotInitialized;
  return ordinal >= 0 && ordinal < kDevices ? Success : InvalidDevice;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  return withPrimary(device, [&](Context &primary) {
    *context = &primary;
    return ++primary.references, Success;
  });
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  return withPrimary(device, [](Context &primary) {
    if (primary.references == 0)
      return InvalidContext;
    if (--primary.references == 0)
      reset(primary);
    return Success;
  });
}

int cuDevicePrimaryCtxReset_v2(int device) {
  return withPrimary(device,
                     [](Context &primary) { return reset(primary), Success; });
}

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *isActive) {
  return withPrimary(device, [&](Context &primary) {
    *flags = 0;
    *isActive = primary.references > 0;
    return Success;
  });
}

int cuCtxGetCurrent(void **context) {
  *context = getCurrentContext();
  return isInitialized ? Success : NotInitialized;
}

int cuCtxGetDevice(int *device) {
  if (!depth)
    return InvalidContext;
  *device = getCurrentContext()->device;
  return Success;
}

int cuCtxGetId(void *context, uint64_t *id) {
  if (!context)
    return InvalidContext;
  std::scoped_lock lock(mutex);
  *id = static_cast<Context *>(context)->id;
  return Success;
}

int cuCtxPushCurrent_v2(void *context) {
  if (!context || depth == stack.size())
    return InvalidContext;
  stack[depth++] = static_cast<Context *>(context);
  return Success;
}

int cuCtxPopCurrent_v2(void **context) {
  if (!depth)
    return InvalidContext;
  *context = stack[--depth];
  return Success;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
