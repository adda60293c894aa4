//===- Program.h - A program on its way from a file to LLVM IR ------------===//

#ifndef VOX_LIB_TARGET_PROGRAM_H
#define VOX_LIB_TARGET_PROGRAM_H

#include "Differentiation/Passes.h"
#include "Target/ArgShapes.h"
#include "Target/Signature.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir::vox {

enum class Backend : uint8_t { Cpu, Reference, Cuda, CudaEmulated };

inline bool isCuda(Backend backend) {
  return backend == Backend::Cuda || backend == Backend::CudaEmulated;
}

struct CompileOptions {
  Backend backend = Backend::Cpu;
  /// Empty for this host.
  std::string triple, cpu;
  std::string gpuArch = "sm_80";
  bool useThreads = true;
  bool explain = false;
  /// Whether MLIR's flags for printing and timing passes are registered.
  bool hasPassFlags = false;
  std::string prefix = "vox_";
  /// Stands for the name of the only public function in its symbols.
  std::optional<std::string> exportName;
};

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

/// Each failure is reported on standard error.
class Program {
public:
  Program();

  /// Reads text or bytecode.
  LogicalResult load(StringRef path);
  /// Returns the function called `name`, else the only public one, else @main.
  FailureOr<func::FuncOp> findEntry(StringRef name);
  /// Makes `entry` the only function that is exported.
  void exportOnly(func::FuncOp entry);
  /// Applies --arg-shapes, which `text` holds.
  LogicalResult pinShapes(func::FuncOp entry, StringRef text);
  /// Adds the function that gives the gradients of `entry`, and returns it.
  /// No other handle to a function stays valid.
  FailureOr<func::FuncOp> differentiate(func::FuncOp entry,
                                        AddVjpPassOptions options);
  /// Uses up the program. What is returned refers to its context.
  std::optional<CompiledProgram> compile(const CompileOptions &options);

  MLIRContext &getContext() { return context; }

private:
  MLIRContext context;
  std::shared_ptr<llvm::SourceMgr> sources;
  SourceMgrDiagnosticHandler handler;
  OwningOpRef<ModuleOp> module;
};

/// Prints `error`, if it is one, on standard error.
LogicalResult report(llvm::Error error);
inline LogicalResult report(const Twine &message) {
  return report(llvm::createStringError(message));
}

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_PROGRAM_H
