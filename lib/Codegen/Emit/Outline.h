//===- Outline.h - Code in a function of its own --------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_OUTLINE_H
#define VOX_LIB_CODEGEN_EMIT_OUTLINE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::vox {

/// Adds an empty kernel in front of the function that `builder` is in, and
/// moves `builder` into it.
func::FuncOp addOutlinedFunction(ImplicitLocOpBuilder &builder,
                                 SymbolTable &symbols, StringRef name,
                                 TypeRange parameters);

/// Adds a kernel for the function that `builder` is in, and has `build` fill
/// it. The kernel takes `parameters`, and then `captures`: what it uses from
/// outside.
func::FuncOp outlineFunction(ImplicitLocOpBuilder &builder,
                             SymbolTable &symbols, TypeRange parameters,
                             function_ref<void(ValueRange)> build,
                             SmallVectorImpl<Value> &captures);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_OUTLINE_H
