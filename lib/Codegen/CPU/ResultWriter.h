//===- ResultWriter.h - How a kernel's result gets to memory --------------===//
//
// A large result is streamed past the cache, which spares reading its lines
// first. Only whole, aligned lines can be streamed. Where a nest stores shorter
// pieces, or the result isn't aligned, each tile is collected in scratch first.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_CPU_RESULTWRITER_H
#define VOX_LIB_CODEGEN_CPU_RESULTWRITER_H

#include "Codegen/Common/Run.h"

namespace mlir::vox {

class ResultWriter {
public:
  /// `first` is the root's first tile, which is as large as any. Its nest
  /// stores `pieceBytes` at a stretch. This allocates the workers' scratch.
  ResultWriter(IndexBuilder &b, const Job &first, const Index &pieceBytes,
               const Index &workers);

  /// Calls `compute` with the buffer that `tile` is to be stored in.
  void emitTile(const Box &tile, const Index &worker,
                function_ref<void(const Buffer &)> compute);
  /// Makes a worker's stores visible to other threads.
  void emitFence();
  void emitDealloc();

private:
  void emitFlush(const Buffer &from, const Index &to, const Index &count);

  IndexBuilder &b;
  Buffer result;
  int64_t elementSize, vectorBytes;
  /// Set if tiles may be collected: an i1 that says whether they are.
  Value isCollected;
  Value scratch;
  Index share;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_CPU_RESULTWRITER_H
