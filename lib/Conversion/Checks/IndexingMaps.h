//===- IndexingMaps.h - Checks of what a linalg op accesses ---------------===//

#ifndef VOX_LIB_CONVERSION_CHECKS_INDEXINGMAPS_H
#define VOX_LIB_CONVERSION_CHECKS_INDEXINGMAPS_H

#include "Utils/TensorBuilder.h"

namespace mlir::vox {

/// Requires the operands of `op` to agree on its loops, and to hold every index
/// that its maps give. Upstream's verifier tries only the first and the last
/// iteration, which misses the extremes of a map such as `d0 - d1` or `d0 mod
/// 4`.
LogicalResult checkIndexingMaps(TensorBuilder &b, linalg::LinalgOp op);

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_CHECKS_INDEXINGMAPS_H
