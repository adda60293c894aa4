//===- Residence.c - What a library keeps in a CUDA context ---------------===//

#include "Runtime/Residence.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/// Each program defines its images, and the library that runs them.
extern const char __vox_cuda_image[], __vox_cuda_gather_image[],
    __vox_cuda_driver[];

enum { Buckets = 251, MaxDevices = 64 };

typedef struct Copy {
  const void *constant;
  uint64_t bytes, memory;
  struct Copy *next;
} Copy;

struct Residence {
  /// A handle can be reused after its context is gone, but not an id.
  uint64_t id;
  void *handle;
  int device;
  /// Whether the context is the device's primary one. Then it is retained, or
  /// the end of a call could reset it.
  bool isPrimary;
  void *modules[ImageCount];
  Copy *copies[Buckets];
  Residence *next;
};

VoxDriver __vox_cuda_api;

/// The lock guards all of these.
static atomic_flag lock = ATOMIC_FLAG_INIT;
static bool hasDriver;
static Residence *residences;
/// A device's default pool unmaps its free memory whenever the caller waits,
/// and its settings are the caller's. So a library has its own for each device.
static void *pools[MaxDevices];
static atomic_int callsUnderWay;

static void acquire(void) {
  while (atomic_flag_test_and_set(&lock))
    sched_yield();
}

/// Returns the thread's earlier mode. Only the relaxed one lets a thread load,
/// allocate or wait while a graph is being captured.
static int setCaptureMode(int mode) {
  __vox_cuda_api.cuThreadExchangeStreamCaptureMode(&mode);
  return mode;
}

bool __vox_cuda_check(VoxContext *context, const char *function, int error) {
  if (!error || context->hasFailed)
    return !error;
  return FAIL(context, "error: %s failed: %s (CUDA error %lld)", function,
              describeError(&__vox_cuda_api, error), (long long)error);
}

static bool loadAndInitialize(VoxContext *context) {
  const char *problem = loadDriver(&__vox_cuda_api, __vox_cuda_driver);
  if (problem)
    return FAIL(context, "error: there is no usable CUDA driver: %s", problem);
  int error = __vox_cuda_api.cuInit(0);
  return !error || FAIL(context, "error: there is no usable GPU: %s",
                        describeError(&__vox_cuda_api, error));
}

bool __vox_cuda_start_driver(VoxContext *context) {
  acquire();
  bool isStarted = hasDriver = hasDriver || loadAndInitialize(context);
  atomic_flag_clear(&lock);
  return isStarted;
}

/// Doesn't start a primary context that nobody uses.
static bool retainIfPrimary(void *handle, int device) {
  unsigned flags = 0;
  int isActive = 0;
  void *primary = NULL;
  if (__vox_cuda_api.cuDevicePrimaryCtxGetState(device, &flags, &isActive) ||
      !isActive || __vox_cuda_api.cuDevicePrimaryCtxRetain(&primary, device))
    return false;
  if (primary != handle)
    __vox_cuda_api.cuDevicePrimaryCtxRelease(device);
  return primary == handle;
}

static Residence *addResidence(VoxContext *context, void *handle, uint64_t id) {
  int device = 0;
  if (!CALL(cuCtxGetDevice, &device) ||
      !(device < MaxDevices ||
        FAIL(context, "error: only the first %lld GPUs can be used",
             (long long)MaxDevices)))
    return NULL;
  Residence *residence = malloc(sizeof(Residence));
  if (!(residence || FAIL(context, "error: out of memory")))
    return NULL;
  *residence = (Residence){.id = id,
                           .handle = handle,
                           .device = device,
                           .isPrimary = retainIfPrimary(handle, device),
                           .next = residences};
  return residences = residence;
}

Residence *__vox_cuda_check_in(VoxContext *context) {
  void *handle = NULL;
  uint64_t id = 0;
  if (!CALL(cuCtxGetCurrent, &handle) || !CALL(cuCtxGetId, handle, &id))
    return NULL;
  acquire();
  Residence *residence = residences;
  while (residence && residence->id != id)
    residence = residence->next;
  if (!residence)
    residence = addResidence(context, handle, id);
  callsUnderWay += residence != NULL;
  atomic_flag_clear(&lock);
  return residence;
}

void __vox_cuda_check_out(void) { --callsUnderWay; }

static void *loadModule(VoxContext *context, const char *image) {
  char log[ErrorSize] = "";
  int options[] = {VoxJitErrorLog, VoxJitErrorLogSize};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a size so.
  void *values[] = {log, (void *)(sizeof(log) - 1)}, *module = NULL;
  int mode = setCaptureMode(VoxRelaxedCapture);
  int error =
      __vox_cuda_api.cuModuleLoadDataEx(&module, image, 2, options, values);
  setCaptureMode(mode);
  if (!error)
    return module;
  for (char *end = log; (end = strchr(end, '\n'));)
    *end = ' ';
  (void)FAIL(context, "error: the kernels don't load: %s (CUDA error %lld)%s%s",
             describeError(&__vox_cuda_api, error), (long long)error,
             *log ? ": " : "", log);
  return NULL;
}

void *__vox_cuda_get_module(VoxContext *context, Residence *residence,
                            Image image) {
  acquire();
  if (!residence->modules[image])
    residence->modules[image] =
        loadModule(context, image == ProgramImage ? __vox_cuda_image
                                                  : __vox_cuda_gather_image);
  void *module = residence->modules[image];
  atomic_flag_clear(&lock);
  return module;
}

static void *createPool(VoxContext *context, int device) {
  VoxPoolProperties properties = {.allocationType = VoxPinned,
                                  .locationType = VoxOnDevice,
                                  .device = device};
  uint64_t threshold = UINT64_MAX;
  void *pool = NULL;
  int mode = setCaptureMode(VoxRelaxedCapture);
  if (CALL(cuMemPoolCreate, &pool, &properties) &&
      !CALL(cuMemPoolSetAttribute, pool, VoxReleaseThreshold, &threshold)) {
    __vox_cuda_api.cuMemPoolDestroy(pool);
    pool = NULL;
  }
  setCaptureMode(mode);
  return pool;
}

void *__vox_cuda_get_pool(VoxContext *context, const Residence *residence) {
  acquire();
  if (!pools[residence->device])
    pools[residence->device] = createPool(context, residence->device);
  void *pool = pools[residence->device];
  atomic_flag_clear(&lock);
  return pool;
}

/// The caller's stream may be under capture, and the next call may come in
/// another. So this has a stream of its own, and waits for it.
static bool uploadNow(VoxContext *context, const Copy *copy) {
  void *stream = NULL;
  if (!CALL(cuStreamCreate, &stream, VoxNonBlocking))
    return false;
  bool isDone = CALL(cuMemcpyHtoDAsync, copy->memory, copy->constant,
                     copy->bytes, stream) &&
                CALL(cuStreamSynchronize, stream);
  __vox_cuda_api.cuStreamDestroy(stream);
  return isDone;
}

static Copy *makeCopy(VoxContext *context, const void *constant,
                      uint64_t bytes) {
  Copy *copy = malloc(sizeof(Copy));
  if (!(copy || FAIL(context, "error: out of memory")))
    return NULL;
  *copy = (Copy){.constant = constant, .bytes = bytes};
  int mode = setCaptureMode(VoxRelaxedCapture);
  bool isAllocated = CALL(cuMemAlloc, &copy->memory, bytes ? bytes : 1);
  if (!isAllocated || (bytes && !uploadNow(context, copy))) {
    if (isAllocated)
      __vox_cuda_api.cuMemFree(copy->memory);
    free(copy);
    copy = NULL;
  }
  setCaptureMode(mode);
  return copy;
}

uint64_t __vox_cuda_get_copy(VoxContext *context, Residence *residence,
                             const void *constant, uint64_t bytes) {
  acquire();
  Copy **link = &residence->copies[(uintptr_t)constant % Buckets];
  // An empty constant may have the address of the next.
  while (*link && ((*link)->constant != constant || (*link)->bytes != bytes))
    link = &(*link)->next;
  if (!*link)
    *link = makeCopy(context, constant, bytes);
  uint64_t memory = *link ? (*link)->memory : 0;
  atomic_flag_clear(&lock);
  return memory;
}

/// The caller may have destroyed a context of its own, so only a current one is
/// touched. The others free what is in them when they go.
static bool reenter(const Residence *residence) {
  void *handle = residence->handle;
  uint64_t id = 0;
  if (!residence->isPrimary && __vox_cuda_api.cuCtxGetCurrent(&handle))
    return false;
  return handle && !__vox_cuda_api.cuCtxGetId(handle, &id) &&
         id == residence->id && !__vox_cuda_api.cuCtxPushCurrent(handle);
}

static void vacate(Residence *residence) {
  bool isEntered = reenter(residence);
  // Kernels may still be running.
  if (isEntered)
    __vox_cuda_api.cuCtxSynchronize();
  for (int image = 0; image < ImageCount; ++image)
    if (isEntered && residence->modules[image])
      __vox_cuda_api.cuModuleUnload(residence->modules[image]);
  for (int bucket = 0; bucket < Buckets; ++bucket)
    for (Copy *copy; (copy = residence->copies[bucket]); free(copy)) {
      residence->copies[bucket] = copy->next;
      if (isEntered)
        __vox_cuda_api.cuMemFree(copy->memory);
    }
  void *popped = NULL;
  if (isEntered)
    __vox_cuda_api.cuCtxPopCurrent(&popped);
  if (residence->isPrimary)
    __vox_cuda_api.cuDevicePrimaryCtxRelease(residence->device);
}

/// As a process exits, the driver may be gone, and then refuses each of these
/// calls. Other threads may be calling still, and then nothing is freed.
__attribute__((destructor)) static void unload(void) {
  if (atomic_flag_test_and_set(&lock))
    return;
  if (residences && callsUnderWay == 0) {
    int mode = setCaptureMode(VoxRelaxedCapture);
    // The driver keeps a pool until the work that uses it is done.
    for (int device = 0; device < MaxDevices; pools[device++] = NULL)
      if (pools[device])
        __vox_cuda_api.cuMemPoolDestroy(pools[device]);
    for (Residence *residence; (residence = residences); free(residence)) {
      residences = residence->next;
      vacate(residence);
    }
    setCaptureMode(mode);
  }
  atomic_flag_clear(&lock);
}
