//===- Emulation.h - Kernels as functions of the host -----------*- C++ -*-===//

#ifndef VOX_TARGET_EMULATION_H
#define VOX_TARGET_EMULATION_H

#include "mlir/Support/LLVM.h"

namespace llvm {
class Constant;
class Module;
} // namespace llvm

namespace mlir::vox {

/// Links the NVVM `bitcode` into `host`, in the form that
/// Runtime/Emulator/Emulator.h describes, and returns the module's image.
llvm::Constant *linkEmulatedKernels(llvm::Module &host, StringRef bitcode);

} // namespace mlir::vox

#endif // VOX_TARGET_EMULATION_H
