//===- SharedMemory.h - The stages of a tile on a GPU ---------------------===//
//
// In a sweep without steps, a thread block computes all that its tile needs of
// each stage, halo included, into shared memory. Those boxes lie one after
// another, each in row-major order. A march has a layout of its own (March.h).
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_SHAREDMEMORY_H
#define VOX_LIB_CODEGEN_ANALYSIS_SHAREDMEMORY_H

#include "Codegen/Analysis/Sweep.h"

namespace mlir::vox {

struct SharedMemory {
  /// Lays out the stages of `sweep` for a tile of the sizes `tile`, each at a
  /// multiple of `alignment` bytes. Returns nothing if the box of such a stage
  /// has a dynamic size, or if the stage is stored in memory too.
  static std::optional<SharedMemory>
  plan(const Sweep &sweep, const Indices &tile, int64_t alignment);

  /// Where each result of a stage starts, in bytes.
  DenseMap<Value, int64_t> offsets;
  int64_t bytes = 0;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_SHAREDMEMORY_H
