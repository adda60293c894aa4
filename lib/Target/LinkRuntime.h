//===- LinkRuntime.h - A program's own runtime ----------------------------===//
//
// lib/Runtime is embedded in the compiler as bitcode, and each program gets a
// copy of the parts that it needs before LLVM optimizes it. So a compiled
// library depends on nothing of Vox's, and cross-compiling needs no runtime
// that was built for the target.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_TARGET_LINKRUNTIME_H
#define VOX_LIB_TARGET_LINKRUNTIME_H

#include "Target/Lowering.h"

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::vox {

/// `kernels` is the object of the program's gpu.binary, if it has one.
void linkRuntime(llvm::Module &module, const llvm::TargetMachine &machine,
                 Backend backend, StringRef kernels);

/// Compiles `function` for the oldest processor of its architecture. That is
/// for what runs before the features have been checked, so that a processor
/// that lacks one gets an error, and not an illegal instruction.
void runOnAnyProcessor(llvm::Function &function);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_LINKRUNTIME_H
