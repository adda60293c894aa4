//===- Launcher.h - Kernels, and the threads that run them ----------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_LAUNCHER_H
#define VOX_LIB_CODEGEN_EMIT_GPU_LAUNCHER_H

#include "Codegen/Analysis/Buffer.h"
#include "Codegen/Emit/IndexBuilder.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::vox {

/// Tensors below this size are indexed in 32 bits, with room to spare.
constexpr int64_t kNarrowLimit = (int64_t{1} << 31) - (1 << 16);

/// Threads take every `size`-th item from the `member`-th on.
struct Team {
  Index member, size;
};

/// Calls `body` with each of `count` items that falls to a member of `team`.
void emitShare(IndexBuilder &b, const Team &team, const Index &count,
               Interval range, function_ref<void(const Index &)> body);

/// A buffer of `size` elements, `offset` bytes into the block's shared memory.
Buffer viewSharedMemory(IndexBuilder &b, int64_t offset, int64_t size,
                        Type element);

class Launcher {
public:
  Launcher(IndexBuilder &b, SymbolTable &kernels) : b(b), kernels(kernels) {}
  ~Launcher();

  /// `body` gets the thread's place in its block, and the block's in the grid.
  /// A core has registers for so many `resident` blocks. Without that, ptxas
  /// spills to fit more.
  void launch(const Index &blocks, int64_t sharedBytes,
              function_ref<void(const Team &, const Team &)> body,
              int64_t resident = 2);

private:
  IndexBuilder &b;
  SymbolTable &kernels;
  /// Symbols are found by a value's address, which a later kernel must not
  /// reuse. So these are erased last.
  SmallVector<gpu::LaunchOp> outlined;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_LAUNCHER_H
