//===- vox-compile.cpp - Compiles a program ahead of time -----------------===//

#include "CommonFlags.h"
#include "Target/CompileTool.h"

#include "llvm/Support/InitLLVM.h"

using namespace mlir::vox;
namespace cl = llvm::cl;

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  CommonFlags flags;
  cl::opt<std::string> output("o", cl::Required, cl::value_desc("path"),
                              flags.in, cl::desc("The file to write"));
  cl::opt<OutputKind> kind(
      "emit", cl::desc("What to write"), cl::init(OutputKind::SharedLibrary),
      cl::values(clEnumValN(OutputKind::SharedLibrary, "so",
                            "A shared library (default)"),
                 clEnumValN(OutputKind::Object, "obj", "An object file"),
                 clEnumValN(OutputKind::LLVM, "llvm", "LLVM IR"),
                 clEnumValN(OutputKind::Assembly, "asm", "Assembly"),
                 clEnumValN(OutputKind::Ptx, "ptx", "The GPU's kernels")),
      flags.in);
  cl::opt<std::string> header("header", cl::value_desc("path"), flags.in,
                              cl::desc("Also write a C header"));
  cl::opt<std::string> prefix(
      "prefix", cl::init("vox_"), flags.in,
      cl::desc("What symbols start with (default: vox_)"));
  cl::opt<std::string> triple(
      "triple", flags.in,
      cl::desc("Cross-compile, for a target such as aarch64-linux-gnu"));
  cl::opt<int32_t> threads(
      "threads", cl::value_desc("1"), flags.in,
      cl::desc("Use only the calling thread (default: each call decides)"));
  flags.parse(argc, argv, "Compiles a Vox program to a library with a C ABI\n");
  if (threads != 0 && threads != 1)
    return mlir::failed(report("--threads can only be 1 here, but is " +
                               llvm::Twine(threads) +
                               "; other counts go in VoxCall::threads"));

  CompileRequest request;
  flags.fill(request);
  request.output = output;
  request.header = header;
  request.kind = kind;
  request.options.prefix = prefix;
  request.options.triple = triple;
  request.options.useThreads = threads != 1;
  return mlir::failed(compileToFiles(request));
}
