//===- LinkRuntime.h - A program's own runtime ------------------*- C++ -*-===//

#ifndef VOX_TARGET_LINKRUNTIME_H
#define VOX_TARGET_LINKRUNTIME_H

#include "Target/Lowering.h"

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::vox {

/// `kernels` is the object of the program's gpu.binary, if it has one.
void linkRuntime(llvm::Module &module, const llvm::TargetMachine &machine,
                 Backend backend, StringRef kernels);

/// For what runs before the processor's features have been checked.
void runOnAnyProcessor(llvm::Function &function);

} // namespace mlir::vox

#endif // VOX_TARGET_LINKRUNTIME_H
