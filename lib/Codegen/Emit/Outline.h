//===- Outline.h - Code in a function of its own --------------------------===//
//
// Threads need a function to call, and LLVM is much faster on many small
// functions than on one large one. The code is built directly in the new
// function, while it still uses values of the old. Those are made parameters at
// the end.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_OUTLINE_H
#define VOX_LIB_CODEGEN_EMIT_OUTLINE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::vox {

/// Adds an empty function in front of the one that `builder` is in, and moves
/// `builder` into it. LLVM won't inline it, and it must neither fail nor
/// allocate.
func::FuncOp addOutlinedFunction(ImplicitLocOpBuilder &builder,
                                 SymbolTable &symbols, StringRef name,
                                 TypeRange parameters);

/// Adds such a function, and has `build` fill it, with any values of the
/// function that `builder` is in. It takes `parameters`, and then the values
/// that it has used, which are added to `captures`. Constants are copied
/// instead.
func::FuncOp outlineFunction(ImplicitLocOpBuilder &builder,
                             SymbolTable &symbols, TypeRange parameters,
                             function_ref<void(ValueRange)> build,
                             SmallVectorImpl<Value> &captures);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_OUTLINE_H
