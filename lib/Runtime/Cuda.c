//===- Cuda.c - What the host code of a GPU program calls -----------------===//
//
// All work goes into the caller's stream, and only a download waits for it.
// None of that work reads the host's memory once the call has returned.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Residence.h"

#include <stdlib.h>
#include <string.h>

enum {
  BlockThreads = 256,
  /// A graph takes a node for each VoxParcel.
  MaxCapturedUpload = 1 << 20,
};

typedef struct Allocation {
  uint64_t memory;
  struct Allocation *next;
} Allocation;

typedef struct CudaCall {
  /// Whether the call made the device's primary context current.
  bool isRetained, isPushed;
  int device;
  Residence *residence;
  void *modules[ImageCount], *pool;
  Allocation *allocations;
} CudaCall;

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
VOX_SHARED static CudaCall *begin(VoxContext *context) {
  if (context->cuda)
    return context->cuda->residence ? context->cuda : NULL;
  CudaCall *cuda = __vox_cuda_start_driver(context)
                       ? __vox_allocate(context, sizeof(CudaCall), "error: ")
                       : NULL;
  if (!cuda)
    return NULL;
  *cuda = (CudaCall){0};
  context->cuda = cuda;
  if (enterContext(context, cuda))
    cuda->residence = __vox_cuda_check_in(context);
  return cuda->residence ? cuda : NULL;
}

VOX_SHARED static void launch(Image image, const char *name, int64_t blocks,
                              int64_t threads, int64_t sharedBytes,
                              void **parameters, VoxContext *context) {
  CudaCall *cuda = begin(context);
  if (!cuda)
    return;
  void **module = &cuda->modules[image], *function = NULL;
  if (!*module)
    *module = __vox_cuda_get_module(context, cuda->residence, image);
  if (*module && CALL(cuModuleGetFunction, &function, *module, name))
    CALL(cuLaunchKernel, function, (unsigned)blocks, 1, 1, (unsigned)threads, 1,
         1, (unsigned)sharedBytes, context->call->stream, parameters, NULL);
}

void __vox_cuda_launch(const char *name, int64_t blocks, int64_t threads,
                       int64_t sharedBytes, void **parameters,
                       VoxContext *context) {
  launch(ProgramImage, name, blocks, threads, sharedBytes, parameters, context);
}

VOX_SHARED void *__vox_cuda_constant(const void *constant, uint64_t bytes,
                                     VoxContext *context) {
  CudaCall *cuda = begin(context);
  uint64_t memory =
      cuda ? __vox_cuda_get_copy(context, cuda->residence, constant, bytes) : 0;
  return (void *)memory; // NOLINT(performance-no-int-to-ptr)
}

void *__vox_cuda_allocate(uint64_t bytes, VoxContext *context) {
  CudaCall *cuda = begin(context);
  if (cuda && !cuda->pool)
    cuda->pool = __vox_cuda_get_pool(context, cuda->residence);
  if (!cuda || !cuda->pool)
    return NULL;
  Allocation *allocation = malloc(sizeof(Allocation));
  // Even an empty buffer needs an address of its own.
  if (!(allocation || FAIL(context, "error: out of memory")) ||
      !CALL(cuMemAllocFromPoolAsync, &allocation->memory, bytes ? bytes : 1,
            cuda->pool, context->call->stream)) {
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

static bool isCapturing(VoxContext *context) {
  int status = VoxNotCapturing;
  CALL(cuStreamIsCapturing, context->call->stream, &status);
  return status != VoxNotCapturing;
}

/// A graph keeps only the address that a copy reads, but all the bytes of a
/// kernel's parameters.
VOX_RARE static void uploadInParcels(char *to, const char *from, uint64_t bytes,
                                     VoxContext *context) {
  if (bytes > MaxCapturedUpload)
    (void)FAIL(context,
               "error: this call can't be captured in a graph: it uploads %llu "
               "bytes at once, and the limit is %lld",
               (unsigned long long)bytes, (long long)MaxCapturedUpload);
  VoxParcel parcel = {0};
  for (; bytes && !context->hasFailed;
       to += parcel.size, from += parcel.size, bytes -= parcel.size) {
    parcel.size = bytes < sizeof(parcel.bytes) ? bytes : sizeof(parcel.bytes);
    memcpy(parcel.bytes, from, parcel.size);
    launch(RuntimeImage, "unpack", 1, BlockThreads, 0,
           (void *[]){(void *)&to, &parcel}, context);
  }
}

VOX_SHARED void __vox_cuda_upload(void *to, const void *from, uint64_t bytes,
                                  VoxContext *context) {
  if (!bytes || !begin(context))
    return;
  if (isCapturing(context)) {
    uploadInParcels(to, from, bytes, context);
    return;
  }
  // The driver reads pageable memory before it returns. The caller's may be
  // pinned, and would be read when the stream gets there.
  void *pageable =
      context->hasFailed ? NULL : __vox_allocate(context, bytes, "error: ");
  if (!pageable)
    return;
  CALL(cuMemcpyHtoDAsync, (uint64_t)to, memcpy(pageable, from, bytes), bytes,
       context->call->stream);
  __vox_free(context, pageable);
}

VOX_SHARED void __vox_cuda_download(void *to, const void *from, uint64_t bytes,
                                    VoxContext *context) {
  if (!bytes || !begin(context))
    return;
  if (isCapturing(context))
    (void)FAIL(context,
               "error: this call can't be captured in a graph: it waits for a "
               "value on the GPU, to check it or to go on from it");
  if (!context->hasFailed &&
      CALL(cuMemcpyDtoHAsync, to, (uint64_t)from, bytes, context->call->stream))
    CALL(cuStreamSynchronize, context->call->stream);
}

VOX_RARE void *__vox_cuda_move(VoxContext *context, const void *from,
                               uint64_t bytes, int64_t toDevice) {
  void *to = toDevice ? __vox_cuda_allocate(bytes, context)
                      : __vox_allocate(context, bytes, "error: ");
  if (to)
    (toDevice ? __vox_cuda_upload : __vox_cuda_download)(to, from, bytes,
                                                         context);
  return to;
}

void *__vox_cuda_gather(VoxContext *context, const char *first,
                        const VoxLayout *layout) {
  enum { MaxBlocks = 1 << 16 };
  void *to = __vox_cuda_allocate((uint64_t)(layout->words * layout->wordBytes),
                                 context);
  int64_t blocks = (layout->words - 1) / BlockThreads + 1;
  if (to)
    launch(RuntimeImage, "gather", blocks < MaxBlocks ? blocks : MaxBlocks,
           BlockThreads, 0,
           (void *[]){(void *)&to, (void *)&first, (void *)layout}, context);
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
  if (cuda->residence)
    __vox_cuda_check_out();
}
