//===- Tiling.h - The order and the size of a kernel's tiles --------------===//

#ifndef VOX_LIB_CODEGEN_CPU_TILING_H
#define VOX_LIB_CODEGEN_CPU_TILING_H

#include "Codegen/Common/Scheduler.h"

namespace mlir::vox {

struct Tiling {
  /// The dimensions of the root, outermost loop first.
  SmallVector<unsigned> order;
  /// The dimension along which one tile follows another, if windows overlap.
  std::optional<unsigned> sliding;
  Indices size;
  /// For each stage, its ring if it has one, and the shape of its buffer.
  SmallVector<std::optional<Ring>> rings;
  SmallVector<Indices, 0> buffers;
};

/// The fewest elements of `shaped` that fill whole cache lines.
int64_t getLineElements(Value shaped);

/// Plans tiles for a root of size `extents`, none of them zero, and makes
/// enough of them for `workers`. It builds nothing if all of those are
/// constant.
Tiling planTiling(IndexBuilder &b, const Kernel &kernel, const Indices &extents,
                  const Index &workers);

KernelEstimate estimateKernel(IndexBuilder &b, const Kernel &kernel);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_CPU_TILING_H
