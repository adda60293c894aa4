//===- Tiling.h - The order and the size of a kernel's tiles --------------===//

#ifndef VOX_LIB_CODEGEN_CPU_TILING_H
#define VOX_LIB_CODEGEN_CPU_TILING_H

#include "Codegen/CPU/Kernel.h"
#include "Codegen/Common/IndexBuilder.h"

namespace mlir::vox {

/// A stage that keeps its rows from one tile to the next.
struct Ring {
  unsigned dim;
  /// The rows that it holds, a power of two.
  int64_t capacity;
  /// The rows at the start of a tile's box that the tile before has computed.
  int64_t overlap;
};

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

/// Plans tiles for a root of size `extents`, none of them zero, and makes
/// enough of them for `workers`. It builds nothing if all of those are
/// constant.
Tiling planTiling(IndexBuilder &b, const Kernel &kernel, const Indices &extents,
                  const Index &workers);

/// What a kernel would cost at typical sizes.
struct KernelEstimate {
  /// Instructions for each element of the root, stages included.
  double costPerElement = 0;
  int64_t scratchBytes = 0;
  /// A stage that is better stored whole, if there is one, and why.
  Operation *unfitStage = nullptr;
  StringRef reason;
};

KernelEstimate estimateKernel(IndexBuilder &b, const Kernel &kernel);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_CPU_TILING_H
