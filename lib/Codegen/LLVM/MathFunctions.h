//===- MathFunctions.h - The functions of the math dialect, for vectors ---===//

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
