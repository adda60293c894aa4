//===- Messages.h - The text of errors ------------------------------------===//
//
// An error gives the values that it found, and some of those are known only at
// run time. So a message is a text with a "{}" for each value, as in "the size
// must be {}, but is {}". Constants are filled in at compile time, and the rest
// become the operands of a check.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_UTILS_MESSAGES_H
#define VOX_LIB_UTILS_MESSAGES_H

#include "mlir/IR/Operation.h"

namespace mlir::vox {

/// Returns "file:line:column: error: ". The folder is left out: messages have
/// little room, and a library shouldn't tell where it was built.
std::string getErrorPrefix(Location loc);

/// Returns "'vox.pad' op ", with which Operation::emitOpError() starts too.
inline std::string getErrorSubject(StringRef opName) {
  return ("'" + opName + "' op ").str();
}
inline std::string getErrorSubject(Operation *op) {
  return getErrorSubject(op->getName().getStringRef());
}

/// Returns "{}x{}x{}", for the values of a shape of rank 3.
std::string getShapePlaceholders(size_t rank);

/// Replaces each of the first `count` "{}" in `message` by `text(i)`.
std::string fillPlaceholders(StringRef message, size_t count,
                             function_ref<std::string(unsigned)> text);

/// Fills in those `values` that are constant, and "?" for the others.
std::string getStaticMessage(StringRef message, ValueRange values);

} // namespace mlir::vox

#endif // VOX_LIB_UTILS_MESSAGES_H
