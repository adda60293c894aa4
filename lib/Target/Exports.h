//===- Exports.h - The functions of the C ABI -----------------------------===//

#ifndef VOX_LIB_TARGET_EXPORTS_H
#define VOX_LIB_TARGET_EXPORTS_H

#include "Target/Program.h"

namespace mlir::vox {

/// What the name of an exported function that computes shapes ends in.
constexpr StringLiteral kShapesExportSuffix = "_shapes";

/// Translates the lowered `module` into `compiled.module`, links in the
/// runtime, and exports two functions for each of `compiled.signatures`.
LogicalResult translateWithExports(ModuleOp module,
                                   const CompileOptions &options,
                                   CompiledProgram &compiled);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_EXPORTS_H
