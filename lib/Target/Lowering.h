//===- Lowering.h - From a module to optimized LLVM IR --------------------===//
//
// What vox-compile and the JIT share. It runs the passes up to the final types,
// notes the signatures, runs the target's passes down to the LLVM dialect,
// translates that with its exports and its runtime, and optimizes it.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_TARGET_LOWERING_H
#define VOX_LIB_TARGET_LOWERING_H

#include "Target/Signature.h"
#include "vox/Compiler/Blocks.h"
#include "vox/Compiler/Options.h"

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace mlir::vox {

/// Optimized LLVM IR that exports the C ABI, and nothing else.
struct CompiledProgram {
  CompiledProgram();
  CompiledProgram(CompiledProgram &&) noexcept;
  ~CompiledProgram();

  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::Module> module;
  SmallVector<Signature, 1> signatures;
  /// For Backend::Cuda. The module embeds it too.
  std::string ptx;
};

/// Adds the passes that give the public functions their final types.
void addImportAndPreparation(OpPassManager &pm);

/// Replaces the only public function of a prepared module with its sweeps.
FailureOr<std::vector<BlockSweep>> cutEntry(ModuleOp module, StringRef axes);

/// Uses up `module`, which `isCut` if it has been through cutEntry(). What is
/// returned refers to its context. `exportName` stands for the name of the only
/// public function in its symbols.
std::optional<CompiledProgram>
lowerToLLVM(ModuleOp module, const CompileOptions &options, bool isCut,
            std::optional<StringRef> exportName = std::nullopt);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_LOWERING_H
