//===- Passes.h - From linalg to machine-level code -----------------------===//

#ifndef VOX_LIB_CODEGEN_PASSES_H
#define VOX_LIB_CODEGEN_PASSES_H

#include "Dialect/Vox/IR/Marks.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::gpu {
class GPUModuleOp;
} // namespace mlir::gpu

namespace mlir::vox {

/// The function that upstream's deallocation calls with arrays of its own.
constexpr StringLiteral kDeallocHelper = "dealloc_helper";
/// What the names of the two entries of a public function end in.
constexpr StringLiteral kRunSuffix = ".run", kShapesSuffix = ".shapes";

/// The size of VoxCall::error.
constexpr int64_t kErrorSize = 256;

inline bool hasEntries(ModuleOp module) {
  return llvm::any_of(module.getOps(),
                      [](Operation &op) { return op.hasAttr(kEntryAttr); });
}

#define GEN_PASS_DECL
#include "Codegen/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "Codegen/Passes.h.inc"

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_PASSES_H
