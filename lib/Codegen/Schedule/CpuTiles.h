//===- CpuTiles.h - The search for a sweep's tiles and steps --------------===//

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
