//===- Entries.h - The functions behind the C ABI -------------------------===//

#ifndef VOX_LIB_CODEGEN_ABI_ENTRIES_H
#define VOX_LIB_CODEGEN_ABI_ENTRIES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::vox {

/// Makes each scalar argument and result a tensor of rank 0.
void boxScalars(func::FuncOp function);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ABI_ENTRIES_H
