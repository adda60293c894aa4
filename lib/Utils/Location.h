//===- Location.h - Source locations in run-time errors -------------------===//

#ifndef VOX_LIB_UTILS_LOCATION_H
#define VOX_LIB_UTILS_LOCATION_H

#include "mlir/IR/Location.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace mlir::vox {

/// Returns "file:line:column: error: ". The folder is left out: messages have
/// little room, and a library shouldn't tell where it was built.
inline std::string getErrorPrefix(Location loc) {
  auto file = loc->findInstanceOf<FileLineColLoc>();
  if (!file)
    return "error: ";
  return llvm::formatv("{0}:{1}:{2}: error: ",
                       llvm::sys::path::filename(file.getFilename().strref()),
                       file.getLine(), file.getColumn());
}

} // namespace mlir::vox

#endif // VOX_LIB_UTILS_LOCATION_H
