//===- LinalgListChecker.h - Lists that crash linalg's parsers ------------===//

#ifndef VOX_LIB_COMPILER_LINALGLISTCHECKER_H
#define VOX_LIB_COMPILER_LINALGLISTCHECKER_H

#include "mlir/Support/LLVM.h"

#include <optional>
#include <string>

namespace mlir::vox {

/// Finds the mistakes in lists that crash MLIR 22's parsers of linalg ops.
/// Those of `transpose`, `broadcast` and `reduce` go on with a null attribute
/// after an error. That of `generic` casts each iterator type to a string
/// unchecked.
class LinalgListChecker {
public:
  /// Takes the rest of the source from each character in turn, but for those
  /// within strings and comments. Returns the error of a malformed attribute
  /// that starts there.
  std::optional<std::string> check(StringRef rest);

private:
  // An op's generic form spells these attributes differently, and is safe. It
  // has its name in quotes, and its attributes follow a brace or a comma.
  bool isInGenericAttributes = false;
  bool followsParenthesis = false;
};

} // namespace mlir::vox

#endif // VOX_LIB_COMPILER_LINALGLISTCHECKER_H
