//===- ArgShapes.h - Pinning the shapes of arguments ----------------------===//

#ifndef VOX_LIB_TARGET_ARGSHAPES_H
#define VOX_LIB_TARGET_ARGSHAPES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/Error.h"

namespace mlir::vox {

/// For each argument, its sizes, or nothing to leave it as it is.
using ArgShapes = SmallVector<std::optional<SmallVector<int64_t>>>;

/// Parses a list such as "2x8x8,?x4". "*" skips an argument, and "scalar" or
/// nothing at all is rank 0.
llvm::Expected<ArgShapes> parseArgShapes(StringRef text);

/// Makes the arguments of `function` as exact as `shapes`. Its body gets casts
/// back to the old types, which shape inference then looks through.
LogicalResult pinArgShapes(func::FuncOp function, const ArgShapes &shapes);

/// Spells `shape` as parseArgShapes() reads it.
std::string toString(ArrayRef<int64_t> shape);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_ARGSHAPES_H
