//===- MachineCode.h - From LLVM IR to objects and libraries --------------===//

#ifndef VOX_LIB_TARGET_MACHINECODE_H
#define VOX_LIB_TARGET_MACHINECODE_H

#include "Target/Lowering.h"

namespace mlir::vox {

/// Tunes the generated functions for `machine`, and runs LLVM's passes.
void optimize(llvm::Module &module, llvm::TargetMachine &machine);

/// Returns the bytes of a file of `kind`.
llvm::Expected<std::string> emitFile(CompiledProgram &program, OutputKind kind);

/// A JIT runs no destructors of an object, so this function of it does.
constexpr StringLiteral kUnloadSymbol = "__vox_unload";
/// Returns an object that exports kUnloadSymbol in place of its destructors.
std::string emitObjectForJit(CompiledProgram &program);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_MACHINECODE_H
