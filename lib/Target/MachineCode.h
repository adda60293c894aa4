//===- MachineCode.h - From LLVM IR to objects and libraries --------------===//

#ifndef VOX_LIB_TARGET_MACHINECODE_H
#define VOX_LIB_TARGET_MACHINECODE_H

#include "Target/Lowering.h"

namespace mlir::vox {

void optimize(llvm::Module &module, llvm::TargetMachine &machine);

/// Returns the bytes of a file of `kind`.
llvm::Expected<std::string> emitFile(CompiledProgram &program, OutputKind kind);

/// A JIT runs no destructors of an object, so this function of it does.
constexpr StringLiteral kUnloadSymbol = "__vox_unload";
std::string emitObjectForJit(CompiledProgram &program);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_MACHINECODE_H
