// Compares Runtime/Driver.h with CUDA's own header.
#include "Runtime/Driver.h"

#include <cuda.h>

#include <string_view>
#include <type_traits>

template <typename... Ours, typename... Theirs>
constexpr bool arePassedAlike(int (*)(Ours...), CUresult (*)(Theirs...)) {
  return ((sizeof(Ours) == sizeof(Theirs) &&
           std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>) &&
          ...);
}

// cuda.h renames a function to the symbol of its current version.
#define QUOTE(name) #name
#define CHECK(name, suffix, parameters)                                        \
  static_assert(std::string_view(QUOTE(name)) == #name #suffix);               \
  static_assert(arePassedAlike(static_cast<int(*) parameters>(nullptr), name));
VOX_DRIVER_FUNCTIONS(CHECK)

static_assert(sizeof(VoxPoolProperties) == sizeof(CUmemPoolProps));
static_assert(offsetof(VoxPoolProperties, device) ==
              offsetof(CUmemPoolProps, location.id));
static_assert(+VoxPinned == CU_MEM_ALLOCATION_TYPE_PINNED &&
              +VoxOnDevice == CU_MEM_LOCATION_TYPE_DEVICE &&
              +VoxReleaseThreshold == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
static_assert(+VoxNonBlocking == CU_STREAM_NON_BLOCKING &&
              +VoxNotCapturing == CU_STREAM_CAPTURE_STATUS_NONE &&
              +VoxRelaxedCapture == CU_STREAM_CAPTURE_MODE_RELAXED);
static_assert(+VoxJitErrorLog == CU_JIT_ERROR_LOG_BUFFER &&
              +VoxJitErrorLogSize == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
