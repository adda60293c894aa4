//===- BlockTiling.h - The tile that a block computes -----------*- C++ -*-===//

#ifndef VOX_CODEGEN_GPU_BLOCKTILING_H
#define VOX_CODEGEN_GPU_BLOCKTILING_H

#include "Codegen/Common/Scheduler.h"

namespace mlir::vox {

constexpr int64_t kBlockThreads = 256;
/// The widest access of a thread.
constexpr int64_t kAccessBytes = 16;

/// For a kernel with stages. All sizes are constants.
struct BlockTiling {
  Indices size;
  /// The shape of each stage's box, and where it starts in shared memory.
  SmallVector<Indices, 0> boxes;
  SmallVector<int64_t> offsets;
  int64_t sharedBytes = 0;
};

BlockTiling planBlocks(const Kernel &kernel);
KernelEstimate estimateBlocks(IndexBuilder &b, const Kernel &kernel);

} // namespace mlir::vox

#endif // VOX_CODEGEN_GPU_BLOCKTILING_H
