//===- Source.h - Reading a program ---------------------------------------===//

#ifndef VOX_LIB_TARGET_SOURCE_H
#define VOX_LIB_TARGET_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::vox {

/// Returns the text or bytecode at `path`, ready to be parsed. Returns null
/// after reporting an error.
std::unique_ptr<llvm::MemoryBuffer> readSource(StringRef path);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_SOURCE_H
