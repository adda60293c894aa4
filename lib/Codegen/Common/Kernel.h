//===- Kernel.h - A result and the stages that feed it --------------------===//
//
// A stage is an intermediate tensor that is never stored whole. Each tile of
// the kernel's result computes the part that it needs into a small buffer.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_COMMON_KERNEL_H
#define VOX_LIB_CODEGEN_COMMON_KERNEL_H

#include "Codegen/Common/Nest.h"

namespace mlir::vox {

/// The positions from `low`, `size` of them along each dimension.
struct Box {
  Indices low, size;
};

struct Stage {
  /// How one index of the stage follows from its reader's position.
  struct Axis {
    /// The multiple of each of the reader's dimensions. None is negative.
    SmallVector<int64_t> steps;
    Index offset;
    /// What the reader's loops add to the size.
    int64_t halo;
    /// Whether a box of the reader can ask for more than the stage has.
    bool mayOverrun;
  };

  std::unique_ptr<Nest> nest;
  /// The position of the reader among the kernel's stages.
  size_t reader = 0;
  SmallVector<Axis, 0> axes = {};
};

class Kernel {
public:
  /// Takes in all that can be a stage of `root`, except for `stored`.
  Kernel(IndexContext &indices, linalg::GenericOp root,
         const DenseSet<Operation *> &stored);

  Nest &getRoot() const { return *stages.front().nest; }

  /// The box of each stage that `tile` of the root needs. It isn't clamped.
  SmallVector<Box, 0> getBoxes(const Box &tile) const;
  /// The sizes of those boxes, for a tile of `size`.
  SmallVector<Indices, 0> getSizes(const Indices &size) const;
  /// How far each of those boxes moves when the tile moves by one along `dim`.
  SmallVector<Indices, 0> getSlopes(unsigned dim) const;

  /// The root comes first, and each stage after its reader.
  SmallVector<Stage, 0> stages;
};

/// The bytes of one element of the tensor or memref `shaped`.
int64_t getElementSize(Value shaped);
/// Whether elements lie in memory as they do in a vector, which packs i1 and
/// i4.
bool hasVectorLayout(Value shaped);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_COMMON_KERNEL_H
