//===- Launcher.h - GPU functions, and the threads that run them ----------===//
//
// A GPU function is built in place, as the body of a `gpu.launch`, so that it
// can use any value of the host's. It is then outlined, and what it has used
// become its parameters. Grids and thread blocks have one dimension.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_LAUNCHER_H
#define VOX_LIB_CODEGEN_EMIT_GPU_LAUNCHER_H

#include "Codegen/Analysis/Buffer.h"
#include "Codegen/Emit/IndexBuilder.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::vox {

/// Tensors below this size are indexed in 32 bits, with room to spare.
constexpr int64_t kNarrowLimit = (int64_t{1} << 31) - (1 << 16);

/// One of `count` threads, warps or thread blocks that share some work.
struct ProcInfo {
  Index id, count;
};

/// Emits `for (i = procs.id; i < count; i += procs.count) body(i)`, in which
/// neighbouring threads take neighbouring `i`. There is no loop if each is
/// known to get exactly one. Every `i` is known to lie in `range`.
void emitGridStrideLoop(IndexBuilder &ib, const ProcInfo &procs,
                        const Index &count, Interval range,
                        function_ref<void(const Index &)> body);

/// A buffer of `size` elements, `offset` bytes into the block's shared memory.
Buffer viewSharedMemory(IndexBuilder &ib, int64_t offset, int64_t size,
                        Type element);

class Launcher {
public:
  Launcher(IndexBuilder &ib, SymbolTable &functions)
      : ib(ib), functions(functions) {}
  ~Launcher();

  /// Launches `blocks` thread blocks, or fewer if that could pass CUDA's limit,
  /// so `body` has to loop over them. It gets the thread's place in its block,
  /// and the block's in the grid. ptxas is told to leave registers for
  /// `resident` blocks on each multiprocessor. Without that, it would spill to
  /// fit more.
  void launch(const Index &blocks, int64_t sharedBytes,
              function_ref<void(const ProcInfo &, const ProcInfo &)> body,
              int64_t resident = 2);

private:
  IndexBuilder &ib;
  SymbolTable &functions;
  /// An IndexContext finds a symbol by the address of its value. If these were
  /// erased early, a later value could get such an address and be taken for
  /// that symbol.
  SmallVector<gpu::LaunchOp> outlined;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_LAUNCHER_H
