//===- Source.h - Reading a program ---------------------------------------===//

#ifndef VOX_LIB_TARGET_SOURCE_H
#define VOX_LIB_TARGET_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::vox {

/// Parses and verifies the text or bytecode at `path`. Returns null after
/// reporting an error.
OwningOpRef<ModuleOp>
readSource(StringRef path, const std::shared_ptr<llvm::SourceMgr> &sources,
           MLIRContext &context);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_SOURCE_H
