//===- Driver.h - The part of CUDA's driver API that Vox uses ---*- C++ -*-===//
//
// Vox builds without CUDA's headers. test/Runtime/driver.test compares these
// declarations with theirs, where they are installed.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_RUNTIME_DRIVER_H
#define VOX_RUNTIME_DRIVER_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(modernize-*, readability-identifier-naming,
// bugprone-macro-parentheses)

#define VOX_CUDA_DRIVER "libcuda.so.1"
#define VOX_CUDA_EMULATOR "libVoxCudaEmulator.so"

/// CUmemPoolProps.
typedef struct {
  int allocationType, handleTypes, locationType, device;
  uint64_t reserved[9];
} VoxPoolProperties;

enum { // NOLINT(performance-enum-size): this header is C too.
  VoxPinned = 1,
  VoxOnDevice = 1,
  VoxReleaseThreshold = 4,
  VoxNonBlocking = 1,
  VoxNotCapturing = 0,
  VoxRelaxedCapture = 2,
  VoxJitErrorLog = 5,
  VoxJitErrorLogSize = 6,
};

/// X(name, the suffix of its symbol, parameters). Each returns a CUresult.
#define VOX_DRIVER_FUNCTIONS(X)                                                \
  X(cuInit, , (unsigned flags))                                                \
  X(cuGetErrorString, , (int error, const char **text))                        \
  X(cuDeviceGet, , (int *device, int ordinal))                                 \
  X(cuDevicePrimaryCtxRetain, , (void **context, int device))                  \
  X(cuDevicePrimaryCtxRelease, _v2, (int device))                              \
  X(cuDevicePrimaryCtxGetState, ,                                              \
    (int device, unsigned *flags, int *isActive))                              \
  X(cuCtxGetCurrent, , (void **context))                                       \
  X(cuCtxGetDevice, , (int *device))                                           \
  X(cuCtxGetId, , (void *context, uint64_t *id))                               \
  X(cuCtxPushCurrent, _v2, (void *context))                                    \
  X(cuCtxPopCurrent, _v2, (void **context))                                    \
  X(cuCtxSynchronize, , (void))                                                \
  X(cuModuleLoadDataEx, ,                                                      \
    (void **module, const void *image, unsigned count, int *options,           \
     void **values))                                                           \
  X(cuModuleUnload, , (void *module))                                          \
  X(cuModuleGetFunction, , (void **function, void *module, const char *name))  \
  X(cuLaunchKernel, ,                                                          \
    (void *function, unsigned gridX, unsigned gridY, unsigned gridZ,           \
     unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,  \
     void *stream, void **parameters, void **extra))                           \
  X(cuMemAlloc, _v2, (uint64_t *memory, size_t bytes))                         \
  X(cuMemFree, _v2, (uint64_t memory))                                         \
  X(cuMemPoolCreate, , (void **pool, const VoxPoolProperties *properties))     \
  X(cuMemPoolSetAttribute, , (void *pool, int attribute, void *value))         \
  X(cuMemPoolDestroy, , (void *pool))                                          \
  X(cuMemAllocFromPoolAsync, ,                                                 \
    (uint64_t *memory, size_t bytes, void *pool, void *stream))                \
  X(cuMemAllocAsync, , (uint64_t *memory, size_t bytes, void *stream))         \
  X(cuMemFreeAsync, , (uint64_t memory, void *stream))                         \
  X(cuMemcpyHtoDAsync, _v2,                                                    \
    (uint64_t to, const void *from, size_t bytes, void *stream))               \
  X(cuMemcpyDtoHAsync, _v2,                                                    \
    (void *to, uint64_t from, size_t bytes, void *stream))                     \
  X(cuStreamCreate, , (void **stream, unsigned flags))                         \
  X(cuStreamDestroy, _v2, (void *stream))                                      \
  X(cuStreamIsCapturing, , (void *stream, int *status))                        \
  X(cuThreadExchangeStreamCaptureMode, , (int *mode))                          \
  X(cuStreamSynchronize, , (void *stream))

typedef struct {
#define VOX_FIELD(name, suffix, parameters) int(*name) parameters;
  VOX_DRIVER_FUNCTIONS(VOX_FIELD)
#undef VOX_FIELD
} VoxDriver;

/// Returns NULL, or why `library` can't serve as the driver.
static inline const char *loadDriver(VoxDriver *driver, const char *library) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return dlerror();
#define VOX_LOAD(name, suffix, parameters)                                     \
  driver->name = (int(*) parameters)dlsym(handle, #name #suffix);              \
  if (!driver->name)                                                           \
    return "it lacks " #name ", so it is older than CUDA 12";
  VOX_DRIVER_FUNCTIONS(VOX_LOAD)
#undef VOX_LOAD
  return NULL;
}

static inline const char *describeError(const VoxDriver *driver, int error) {
  const char *text = NULL;
  return driver->cuGetErrorString(error, &text) ? "unknown error" : text;
}

// NOLINTEND(modernize-*, readability-identifier-naming,
// bugprone-macro-parentheses)

#endif // VOX_RUNTIME_DRIVER_H
