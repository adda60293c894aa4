//===- MachineCode.h - From LLVM IR to objects and libraries --------------===//

#ifndef VOX_LIB_TARGET_MACHINECODE_H
#define VOX_LIB_TARGET_MACHINECODE_H

#include "Target/Program.h"

namespace mlir::vox {

void optimize(llvm::Module &module, llvm::TargetMachine &machine);

enum class OutputKind : uint8_t { SharedLibrary, Object, LLVM, Assembly, Ptx };

/// Returns the bytes of a file of `kind`.
llvm::Expected<std::string> emitFile(CompiledProgram &program, OutputKind kind);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_MACHINECODE_H
