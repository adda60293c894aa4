//===- Report.h - What the tools read and print around a program ----------===//

#ifndef VOX_LIB_TOOLS_REPORT_H
#define VOX_LIB_TOOLS_REPORT_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

namespace mlir::vox {

/// Prints `error`, if it is one, on standard error.
inline LogicalResult report(llvm::Error error) {
  if (!error)
    return success();
  llvm::WithColor::error() << llvm::toString(std::move(error)) << "\n";
  return failure();
}

inline LogicalResult report(const Twine &message) {
  return report(llvm::createStringError(message));
}

/// "-" is standard input. Returns null after reporting an error.
inline std::unique_ptr<llvm::MemoryBuffer> readSource(StringRef path) {
  bool isFolder = llvm::sys::fs::is_directory(path);
  if (isFolder || path.ends_with(".keras") || path.ends_with(".h5") ||
      path.ends_with("saved_model.pb")) {
    (void)report(llvm::createStringError(
        "'" + path + "' is " + (isFolder ? "a folder" : "a saved model") +
        ", and no MLIR; for a SavedModel or a Keras model, save the text of "
        "vox.from_tensorflow(path).mlir() in Python"));
    return nullptr;
  }
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (file)
    return std::move(*file);
  (void)report(llvm::createFileError(path, file.getError()));
  return nullptr;
}

} // namespace mlir::vox

#endif // VOX_LIB_TOOLS_REPORT_H
