//===- Cuda.c - What the host code of a GPU program calls -----------------===//
//
// All work goes into the caller's stream, and only a download waits for it.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Context.h"
#include "Runtime/Driver.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/// Each program defines its kernels, Device/Gather.c's, and the library that
/// runs them.
extern const char __vox_cuda_image[], __vox_cuda_gather_image[],
    __vox_cuda_driver[];

/// An image, as loaded into one context.
typedef struct Module {
  /// A handle can be reused after its context is gone, but not an id.
  uint64_t contextId;
  const char *image;
  void *handle;
} Module;

typedef struct Allocation {
  uint64_t memory;
  struct Allocation *next;
} Allocation;

typedef struct CudaCall {
  /// Whether the call made the device's primary context current.
  bool isRetained, isPushed;
  int device;
  void *module;
  Allocation *allocations;
} CudaCall;

/// The lock guards the loading of the driver and of modules.
static atomic_flag lock = ATOMIC_FLAG_INIT;
static VoxDriver driver;
static bool hasDriver;
/// The latest contexts, far more than a process has at once. A list on the heap
/// would leak when the library is unloaded.
enum { kMaxModules = 256 };
static Module modules[kMaxModules];
static size_t modulesLoaded;

static void acquire(void) {
  while (atomic_flag_test_and_set(&lock))
    sched_yield();
}

/// Keeps the first error of a call.
static bool check(VoxContext *context, const char *function, int error) {
  if (!error || context->hasFailed)
    return !error;
  return FAIL(context, "error: %s failed: %s (CUDA error %lld)", function,
              describeError(&driver, error), (long long)error);
}

#define CALL(function, ...)                                                    \
  check(context, #function, driver.function(__VA_ARGS__))

static bool startDriver(VoxContext *context) {
  if (hasDriver)
    return true;
  const char *problem = loadDriver(&driver, __vox_cuda_driver);
  if (problem)
    return FAIL(context, "error: there is no usable CUDA driver: %s", problem);
  int error = driver.cuInit(0);
  if (error)
    return FAIL(context, "error: there is no usable GPU: %s",
                describeError(&driver, error));
  return hasDriver = true;
}

/// Stays in the caller's context if that is on the tensors' device.
static bool enterContext(VoxContext *context, CudaCall *cuda) {
  void *current = NULL;
  int device = -1;
  if (!CALL(cuCtxGetCurrent, &current) ||
      (current && !CALL(cuCtxGetDevice, &device)))
    return false;
  if (current && context->deviceId < 0)
    return true;
  if (!CALL(cuDeviceGet, &cuda->device,
            context->deviceId < 0 ? 0 : (int)context->deviceId))
    return false;
  if (current && device == cuda->device)
    return true;
  cuda->isRetained = CALL(cuDevicePrimaryCtxRetain, &current, cuda->device);
  cuda->isPushed = cuda->isRetained && CALL(cuCtxPushCurrent, current);
  return cuda->isPushed;
}

/// Returns NULL after an error.
static CudaCall *begin(VoxContext *context) {
  if (context->cuda)
    return context->cuda;
  acquire();
  bool isStarted = startDriver(context);
  atomic_flag_clear(&lock);
  CudaCall *cuda =
      isStarted ? __vox_allocate(context, sizeof(CudaCall), "error: ") : NULL;
  if (!cuda)
    return NULL;
  *cuda = (CudaCall){0};
  context->cuda = cuda;
  return enterContext(context, cuda) ? cuda : NULL;
}

static void *findModule(VoxContext *context, const char *image) {
  void *current = NULL;
  uint64_t id = 0;
  if (!CALL(cuCtxGetCurrent, &current) || !CALL(cuCtxGetId, current, &id))
    return NULL;
  for (size_t i = 0; i < modulesLoaded && i < kMaxModules; ++i)
    if (modules[i].contextId == id && modules[i].image == image)
      return modules[i].handle;
  void *handle = NULL;
  if (!CALL(cuModuleLoadData, &handle, image))
    return NULL;
  modules[modulesLoaded++ % kMaxModules] = (Module){id, image, handle};
  return handle;
}

static void *loadModule(VoxContext *context, const char *image) {
  acquire();
  void *module = findModule(context, image);
  atomic_flag_clear(&lock);
  return module;
}

static void launch(void *module, const char *name, int64_t blocks,
                   int64_t threads, int64_t sharedBytes, void **parameters,
                   VoxContext *context) {
  void *function = NULL;
  if (module && CALL(cuModuleGetFunction, &function, module, name))
    CALL(cuLaunchKernel, function, (unsigned)blocks, 1, 1, (unsigned)threads, 1,
         1, (unsigned)sharedBytes, context->call->stream, parameters, NULL);
}

void __vox_cuda_launch(const char *name, int64_t blocks, int64_t threads,
                       int64_t sharedBytes, void **parameters,
                       VoxContext *context) {
  CudaCall *cuda = begin(context);
  if (!cuda)
    return;
  if (!cuda->module)
    cuda->module = loadModule(context, __vox_cuda_image);
  launch(cuda->module, name, blocks, threads, sharedBytes, parameters, context);
}

void *__vox_cuda_allocate(uint64_t bytes, VoxContext *context) {
  CudaCall *cuda = begin(context);
  Allocation *allocation = cuda ? malloc(sizeof(Allocation)) : NULL;
  // Even an empty buffer needs an address of its own.
  if (!cuda || !(allocation || FAIL(context, "error: out of memory")) ||
      !CALL(cuMemAllocAsync, &allocation->memory, bytes ? bytes : 1,
            context->call->stream)) {
    free(allocation);
    return NULL;
  }
  allocation->next = cuda->allocations;
  cuda->allocations = allocation;
  return (void *)allocation->memory; // NOLINT(performance-no-int-to-ptr)
}

static void release(VoxContext *context, Allocation **link) {
  Allocation *allocation = *link;
  *link = allocation->next;
  CALL(cuMemFreeAsync, allocation->memory, context->call->stream);
  free(allocation);
}

void __vox_cuda_free(void *memory, VoxContext *context) {
  Allocation **link = &context->cuda->allocations;
  while ((*link)->memory != (uint64_t)memory)
    link = &(*link)->next;
  release(context, link);
}

void __vox_cuda_upload(void *to, const void *from, uint64_t bytes,
                       VoxContext *context) {
  // The driver reads pageable memory before it returns. The caller's may be
  // pinned, and would be read when the stream gets there.
  void *pageable = bytes && begin(context)
                       ? __vox_allocate(context, bytes, "error: ")
                       : NULL;
  if (!pageable)
    return;
  CALL(cuMemcpyHtoDAsync, (uint64_t)to, memcpy(pageable, from, bytes), bytes,
       context->call->stream);
  __vox_free(context, pageable);
}

void __vox_cuda_download(void *to, const void *from, uint64_t bytes,
                         VoxContext *context) {
  if (bytes && begin(context) &&
      CALL(cuMemcpyDtoHAsync, to, (uint64_t)from, bytes, context->call->stream))
    CALL(cuStreamSynchronize, context->call->stream);
}

void *__vox_cuda_gather(VoxContext *context, const char *first,
                        const VoxLayout *layout) {
  enum { Threads = 256, MaxBlocks = 1 << 16 };
  void *to = __vox_cuda_allocate((uint64_t)(layout->words * layout->wordBytes),
                                 context);
  void *copy = to ? __vox_cuda_allocate(sizeof(VoxLayout), context) : NULL;
  if (!copy)
    return NULL;
  __vox_cuda_upload(copy, layout, sizeof(VoxLayout), context);
  int64_t blocks = (layout->words - 1) / Threads + 1;
  if (!context->hasFailed)
    launch(loadModule(context, __vox_cuda_gather_image), "gather",
           blocks < MaxBlocks ? blocks : MaxBlocks, Threads, 0,
           (void *[]){(void *)&to, (void *)&first, (void *)&copy}, context);
  return to;
}

void __vox_cuda_finish(VoxContext *context) {
  CudaCall *cuda = context->cuda;
  if (!cuda)
    return;
  while (cuda->allocations)
    release(context, &cuda->allocations);
  void *popped = NULL;
  if (cuda->isPushed)
    CALL(cuCtxPopCurrent, &popped);
  if (cuda->isRetained)
    CALL(cuDevicePrimaryCtxRelease, cuda->device);
}
