//===- Version.h - What --version prints ----------------------------------===//

#ifndef VOX_LIB_TOOLS_VERSION_H
#define VOX_LIB_TOOLS_VERSION_H

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::vox {

inline void printVersion(llvm::raw_ostream &os) {
  os << "Vox " VOX_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
}

} // namespace mlir::vox

#endif // VOX_LIB_TOOLS_VERSION_H
