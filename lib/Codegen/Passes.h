//===- Passes.h - From linalg to machine-level code -----------------------===//
//
// The folders follow the order of the pipelines:
//
//   ABI/        the entries that the C ABI calls
//   Form/       gather form, fusion, and at last kernels
//   Buffers/    help for upstream's bufferization
//   Device/     what lives on a GPU, and the copies to and from it
//   Schedule/   every decision about a kernel, as an attribute
//   Emit/       loops, vectors and launches that follow the schedule
//   LLVM/       the LLVM dialect, and PTX
//
// Analysis/ has what they share. Nest.h is the place to start reading.
//
//===----------------------------------------------------------------------===//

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

/// Whether `module` is compiled for the C ABI, and so has Vox's runtime.
inline bool hasEntries(ModuleOp module) {
  return llvm::any_of(module.getOps(),
                      [](Operation &op) { return op.hasAttr(kEntryAttr); });
}

/// Whether `function` is the entry that computes only shapes. The name alone
/// doesn't tell, since a program may give any name to a function of its own.
inline bool isShapeFunction(func::FuncOp function) {
  return function->hasAttr(kEntryAttr) &&
         function.getName().ends_with(kShapesSuffix);
}

#define GEN_PASS_DECL
#include "Codegen/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "Codegen/Passes.h.inc"

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_PASSES_H
