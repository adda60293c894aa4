//===- OutputFiles.h - Writing several files, or none ---------------------===//

#ifndef VOX_LIB_TOOLS_OUTPUTFILES_H
#define VOX_LIB_TOOLS_OUTPUTFILES_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::vox {

struct OutputFile {
  std::string path;
  SmallVector<StringRef, 2> pieces;
  bool isExecutable = false;
};

/// Fails if two of `outputs` are one file, or if one is `source`.
llvm::Error checkOutputPaths(ArrayRef<std::string> outputs, StringRef source);

/// Replaces no file until all have been written in full: each goes to a
/// temporary file beside it, and those are renamed at the end. "-" is standard
/// output.
llvm::Error writeFiles(ArrayRef<OutputFile> files);

} // namespace mlir::vox

#endif // VOX_LIB_TOOLS_OUTPUTFILES_H
