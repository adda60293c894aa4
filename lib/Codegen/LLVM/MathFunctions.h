//===- MathFunctions.h - The functions of the math dialect, for vectors ---===//
//
// LLVM would call the C library for each element, and upstream's polynomials
// lose denormals, large angles and f64. Each function here brings its argument
// near 0, and sums a Taylor series as far as the type needs. There is no fused
// multiply-add, so every processor gives the same bits.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_LLVM_MATHFUNCTIONS_H
#define VOX_LIB_CODEGEN_LLVM_MATHFUNCTIONS_H

#include "mlir/IR/Operation.h"

namespace mlir::vox {

/// Replaces `op` by arithmetic, if it is a function that this can be done for.
void approximateFunction(Operation *op);

/// Replaces `op` by integer arithmetic, if it converts between f16 and f32.
void expandHalfConversion(Operation *op);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_LLVM_MATHFUNCTIONS_H
