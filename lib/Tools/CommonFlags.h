//===- CommonFlags.h - The flags that vox-run and vox-compile share -------===//

#ifndef VOX_LIB_TOOLS_COMMONFLAGS_H
#define VOX_LIB_TOOLS_COMMONFLAGS_H

#include "Tools/Version.h"
#include "vox/Compiler/Options.h"
#include "vox/InitAll.h"

#include "mlir/IR/AsmState.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::vox {

struct CommonFlags {
  CommonFlags() {
    // libLLVM has a --threads of its own, for link-time optimization.
    if (llvm::cl::Option *theirs =
            llvm::cl::getRegisteredOptions().lookup("threads"))
      theirs->removeArgument();
    // These let --mlir-print-ir-after name a pass.
    registerVoxPasses();
    registerTransformsPasses();
    registerAsmPrinterCLOptions();
    registerPassManagerCLOptions();
    registerDefaultTimingManagerCLOptions();
  }

  /// Exits after --help, --version or an error.
  void parse(int argc, char **argv, StringRef overview) {
    llvm::cl::HideUnrelatedOptions(category);
    llvm::cl::SetVersionPrinter(printVersion);
    llvm::cl::extrahelp more(
        "\nMLIR's --mlir-timing and --mlir-print-* flags work too.\n");
    llvm::cl::ParseCommandLineOptions(argc, argv, overview);
  }

  EntryOptions getEntryOptions() const {
    EntryOptions options;
    options.function = function;
    if (argShapes.getNumOccurrences())
      options.argShapes = argShapes;
    if (vjp || withResults || !wrt.empty())
      options.vjp = {{wrt.begin(), wrt.end()}, withResults};
    return options;
  }

  CompileOptions getCompileOptions() const {
    CompileOptions options;
    options.backend = backend;
    options.explain = explain;
    options.hasPassFlags = true;
    options.cpu = cpu;
    options.gpuArch = gpuArch;
    return options;
  }

  llvm::cl::OptionCategory category{"Options"};
  llvm::cl::cat in{category};

  llvm::cl::opt<std::string> source{llvm::cl::Positional, llvm::cl::Required,
                                    llvm::cl::desc("<program.mlir>"), in};
  llvm::cl::opt<std::string> function{
      "function", llvm::cl::value_desc("name"),
      llvm::cl::desc("The entry, where several functions are public"), in};
  llvm::cl::opt<std::string> argShapes{
      "arg-shapes", llvm::cl::value_desc("2x8x8,?x4"),
      llvm::cl::desc("Pin the shapes of the arguments; * skips one"), in};
  llvm::cl::opt<bool> vjp{
      "vjp",
      llvm::cl::desc("Take cotangents too, and give the entry's gradients"),
      in};
  llvm::cl::list<unsigned> wrt{
      "wrt", llvm::cl::value_desc("0,2"), llvm::cl::CommaSeparated,
      llvm::cl::desc("Like --vjp, for these arguments (default: all floats)"),
      in};
  llvm::cl::opt<bool> withResults{
      "with-results",
      llvm::cl::desc(
          "Like --vjp, with the entry's results before the gradients"),
      in};
  llvm::cl::opt<Backend> backend{
      "target", llvm::cl::desc("The code to generate"),
      llvm::cl::init(Backend::Cpu),
      llvm::cl::values(
          clEnumValN(Backend::Cpu, "cpu",
                     "Fused, vectorized and threaded (default)"),
          clEnumValN(Backend::Reference, "reference", "Plain loops"),
          clEnumValN(Backend::Cuda, "cuda", "Kernels for an NVIDIA GPU"),
          clEnumValN(Backend::CudaEmulated, "cuda-emulated",
                     "Those kernels on the CPU, for debugging")),
      in};
  llvm::cl::opt<std::string> cpu{
      "cpu", llvm::cl::value_desc("name"),
      llvm::cl::desc("The processor, such as x86-64-v3 (default: this host's)"),
      in};
  llvm::cl::opt<std::string> gpuArch{
      "gpu-arch", llvm::cl::value_desc("name"),
      llvm::cl::init(CompileOptions().gpuArch),
      llvm::cl::desc("The oldest GPU to run on (default: sm_75)"), in};
  llvm::cl::opt<bool> explain{
      "explain", llvm::cl::desc("List the passes over memory"), in};
};

} // namespace mlir::vox

#endif // VOX_LIB_TOOLS_COMMONFLAGS_H
