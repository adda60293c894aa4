//===- Options.h - What to compile, and for what --------------------------===//

#ifndef VOX_COMPILER_OPTIONS_H
#define VOX_COMPILER_OPTIONS_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mlir::vox {

enum class Backend : uint8_t { Cpu, Reference, Cuda, CudaEmulated };

inline bool isCuda(Backend backend) {
  return backend == Backend::Cuda || backend == Backend::CudaEmulated;
}

enum class OutputKind : uint8_t { SharedLibrary, Object, LLVM, Assembly, Ptx };

struct VjpOptions {
  /// The arguments that get gradients. Empty for all floats.
  std::vector<unsigned> wrt;
  /// Whether the entry's results come before the gradients.
  bool withResults = false;
};

/// The tools' --function, --arg-shapes and --vjp.
struct EntryOptions {
  /// Empty for the only public function, else @main.
  std::string function;
  /// A list such as "2x8x8,?x4".
  std::optional<std::string> argShapes;
  std::optional<VjpOptions> vjp;
};

struct CompileOptions {
  Backend backend = Backend::Cpu;
  /// Empty for this host.
  std::string triple, cpu;
  std::string gpuArch = "sm_75";
  bool useThreads = true;
  /// Whether each pass over memory gets a remark.
  bool explain = false;
  /// Whether MLIR's flags for printing and timing passes are registered.
  bool hasPassFlags = false;
  /// What the exported symbols start with.
  std::string prefix = "vox_";
};

/// Where compiled code is kept from one process to the next.
struct CacheOptions {
  /// Empty for no cache. It is made if it is missing, and ignored if anyone but
  /// this user owns it or may write to it.
  std::string folder;
  /// Past this, what was used longest ago is removed.
  uint64_t maxBytes = uint64_t{256} << 20;
};

} // namespace mlir::vox

#endif // VOX_COMPILER_OPTIONS_H
