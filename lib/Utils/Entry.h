//===- Entry.h - Which function of a program is meant ---------------------===//

#ifndef VOX_LIB_UTILS_ENTRY_H
#define VOX_LIB_UTILS_ENTRY_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::vox {

/// Returns the function called `name`, else the only public one, else @main.
/// An error advises to give `option`.
FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name,
                                  StringRef option);

} // namespace mlir::vox

#endif // VOX_LIB_UTILS_ENTRY_H
