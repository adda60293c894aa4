//===- Residence.h - What a library keeps in a CUDA context -----*- C++ -*-===//

#ifndef VOX_RUNTIME_RESIDENCE_H
#define VOX_RUNTIME_RESIDENCE_H

#include "Runtime/Context.h"
#include "Runtime/Driver.h"

/// The kernels, constants and memory pool that calls in one context share. Each
/// is made when a call first needs it, and lasts until the library is unloaded.
typedef struct Residence Residence;

/// The program's kernels, and Device/Gather.c's.
typedef enum { ProgramImage, RuntimeImage, ImageCount } Image;

extern VoxDriver __vox_cuda_api;

/// Keeps the first error of a call.
bool __vox_cuda_check(VoxContext *context, const char *function, int error);

#define CALL(function, ...)                                                    \
  __vox_cuda_check(context, #function, __vox_cuda_api.function(__VA_ARGS__))

bool __vox_cuda_start_driver(VoxContext *context);

// These return NULL, or 0, after an error.

/// That of the current context. It stays until the call has checked out.
Residence *__vox_cuda_check_in(VoxContext *context);
void __vox_cuda_check_out(void);

void *__vox_cuda_get_module(VoxContext *context, Residence *residence,
                            Image image);
void *__vox_cuda_get_pool(VoxContext *context, const Residence *residence);
/// The device's copy of a constant of the host's.
uint64_t __vox_cuda_get_copy(VoxContext *context, Residence *residence,
                             const void *constant, uint64_t bytes);

#endif // VOX_RUNTIME_RESIDENCE_H
