//===- Passes.h - Passes on the vox dialect -------------------------------===//

#ifndef VOX_DIALECT_VOX_TRANSFORMS_PASSES_H
#define VOX_DIALECT_VOX_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::vox {

#define GEN_PASS_DECL
#include "vox/Dialect/Vox/Transforms/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "vox/Dialect/Vox/Transforms/Passes.h.inc"

} // namespace mlir::vox

#endif // VOX_DIALECT_VOX_TRANSFORMS_PASSES_H
