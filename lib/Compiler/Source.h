//===- Source.h - What is looked at before a program is parsed ------------===//

#ifndef VOX_LIB_COMPILER_SOURCE_H
#define VOX_LIB_COMPILER_SOURCE_H

#include "vox/Compiler/Program.h"

namespace mlir::vox {

/// Drops a byte order mark. Returns an error if the parser would fail on
/// `source` with no useful message.
std::optional<Message>
prepareSource(std::unique_ptr<llvm::MemoryBuffer> &source);

} // namespace mlir::vox

#endif // VOX_LIB_COMPILER_SOURCE_H
