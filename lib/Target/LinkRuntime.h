//===- LinkRuntime.h - A program's own runtime ------------------*- C++ -*-===//

#ifndef VOX_TARGET_LINKRUNTIME_H
#define VOX_TARGET_LINKRUNTIME_H

#include "Target/Program.h"

namespace mlir::vox {

/// `kernels` is the object of the program's gpu.binary, if it has one.
void linkRuntime(llvm::Module &module, Backend backend, StringRef kernels);

} // namespace mlir::vox

#endif // VOX_TARGET_LINKRUNTIME_H
