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
