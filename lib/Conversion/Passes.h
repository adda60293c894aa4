//===- Passes.h - The steps from vox to upstream dialects -----------------===//

#ifndef VOX_LIB_CONVERSION_PASSES_H
#define VOX_LIB_CONVERSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::vox {

#define GEN_PASS_DECL
#include "Conversion/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "Conversion/Passes.h.inc"

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_PASSES_H
