//===- Emulation.h - Kernels as functions of the host ---------------------===//
//
// The emulator tests the very code that a GPU would get, up to LLVM IR. That IR
// is compiled for the host instead of to PTX, after all that is particular to a
// GPU has been replaced by calls: the thread's number, each load and store,
// barriers and shuffles.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_TARGET_EMULATION_H
#define VOX_LIB_TARGET_EMULATION_H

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

#endif // VOX_LIB_TARGET_EMULATION_H
