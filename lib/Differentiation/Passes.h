//===- Passes.h - Reverse-mode differentiation ----------------------------===//

#ifndef VOX_LIB_DIFFERENTIATION_PASSES_H
#define VOX_LIB_DIFFERENTIATION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::vox {

/// What the name of a function's gradient ends in.
constexpr StringLiteral kVjpSuffix = "_vjp";

#define GEN_PASS_DECL
#include "Differentiation/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "Differentiation/Passes.h.inc"

} // namespace mlir::vox

#endif // VOX_LIB_DIFFERENTIATION_PASSES_H
