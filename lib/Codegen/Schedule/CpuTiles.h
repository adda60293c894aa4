//===- CpuTiles.h - The search for a sweep's tiles and steps --------------===//
//
// A step is whole along the inner dimensions, cut along one, and a single
// position along the outer ones. Where windows overlap along an outer one, it
// is walked in steps, so that rings keep what they share. For a stack of 3-D
// windows, a step is about a row, and a tile is a strip through all planes:
//
//          n   d   h    w
//   tile   1   -   32   -     the rings of planes stay in the L2 cache
//   step   -   1   1    -     the rings of rows stay in the L1 cache
//
// The search is a coordinate descent on CpuCost. It finds the best step for the
// strips at hand, then the best width of each strip for that step, and does
// both once more.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_CPUTILES_H
#define VOX_LIB_CODEGEN_SCHEDULE_CPUTILES_H

#include "Codegen/Schedule/CpuCost.h"

namespace mlir::vox {

/// The loop order, outermost first, that suits the last stage of a sweep.
SmallVector<int64_t> chooseLoopOrder(Nest &last);

/// The tiling that `cost` likes best, of those that cut only along `dims`,
/// which are in loop order. It cuts each of them whose extent is dynamic.
Tiling chooseTiling(const CpuCost &cost, ArrayRef<int64_t> dims,
                    ArrayRef<Index> extents);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_CPUTILES_H
