//===- Inputs.h - Files as the arguments of a program ---------------------===//

#ifndef VOX_LIB_TOOLS_INPUTS_H
#define VOX_LIB_TOOLS_INPUTS_H

#include "Tools/Tensor.h"

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::vox {

struct Input {
  SmallVector<int64_t> shape;
  /// One tensor, or the begins, ends and data of strings.
  SmallVector<Tensor, 0> parts;
};

/// Reads an argument of `type`. For strings, the name of `path` decides how.
llvm::Expected<Input> readInput(StringRef path, TensorType type);

} // namespace mlir::vox

#endif // VOX_LIB_TOOLS_INPUTS_H
