//===- Print.h - How vox-run prints a result ------------------------------===//

#ifndef VOX_LIB_TOOLS_PRINT_H
#define VOX_LIB_TOOLS_PRINT_H

#include "Tools/Tensor.h"

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::vox {

/// Prints every element of `tensor`, as an attribute that MLIR can parse:
///
///   dense<[1, 2, 3]> : tensor<3xi32>
void printElements(raw_ostream &os, const Tensor &tensor,
                   RankedTensorType type);

/// Prints the elements at both ends of `tensor`, and statistics of them all.
/// The statistics leave out NaNs. `tensor` must be longer than its two ends.
///
///   tensor<2000xf32>, 2000 elements
///     [0, 1, 2, ..., 1997, 1998, 1999]
///     min 0, max 1999, mean 999.5, NaNs 0
void printSummary(raw_ostream &os, const Tensor &tensor, RankedTensorType type);

} // namespace mlir::vox

#endif // VOX_LIB_TOOLS_PRINT_H
