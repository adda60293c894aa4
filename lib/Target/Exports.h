//===- Exports.h - The functions of the C ABI -----------------------------===//
//
// The code generator leaves two functions on memrefs for each public one: one
// that computes the shapes of the results, and one that computes the results.
// No code is generated to check a DLTensor. Each function gets a constant table
// that describes it (a VoxEntry, see Runtime/Runtime.h), and its exports are:
//
//   int vox_main(args, results, call) {
//     return __vox_call(&table, args, results, call, /*onlyShapes=*/0);
//   }
//
// and vox_main_shapes, which passes 1. Runtime/Call.c does the rest.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_TARGET_EXPORTS_H
#define VOX_LIB_TARGET_EXPORTS_H

#include "Target/Lowering.h"

namespace mlir::vox {

/// What the names of the functions beside an exported one end in.
constexpr StringLiteral kShapesExportSuffix = "_shapes",
                        kSignatureExportSuffix = "_signature";

/// Translates the lowered `module` into `compiled.module`, links in the
/// runtime, and exports the functions for each of `compiled.signatures`.
LogicalResult translateWithExports(ModuleOp module,
                                   const CompileOptions &options,
                                   std::optional<StringRef> exportName,
                                   CompiledProgram &compiled);

/// Whether `signature` has a NAME_signature. Among `all`, @f goes without if
/// there is an @f_signature.
bool isDescribed(const Signature &signature, ArrayRef<Signature> all);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_EXPORTS_H
