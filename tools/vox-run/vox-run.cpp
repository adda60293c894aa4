//===- vox-run.cpp - Compiles a program and runs it -----------------------===//

#include "CommonFlags.h"
#include "Execution/RunTool.h"

#include "llvm/Support/InitLLVM.h"

using namespace mlir::vox;
namespace cl = llvm::cl;

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  CommonFlags flags;
  cl::list<std::string> inputs(
      "input", cl::value_desc("path"), flags.in,
      cl::desc("An .npy file for each argument. Strings may also be a folder "
               "of files, or any other file"));
  cl::list<std::string> outputs(
      "output", cl::value_desc("path"), flags.in,
      cl::desc("An .npy file for each result (default: print them)"));
  cl::opt<int32_t> threads("threads", cl::value_desc("N"), flags.in,
                           cl::desc("The most threads (default: all cores)"));
  cl::opt<bool> benchmark("benchmark", flags.in,
                          cl::desc("Print compile time, run time and GB/s"));
  flags.parse(argc, argv, "Compiles a Vox program and runs it\n");

  RunRequest request;
  flags.fill(request);
  request.inputs = inputs;
  request.outputs = outputs;
  request.threads = threads;
  request.isBenchmark = benchmark;
  return mlir::failed(runProgram(request));
}
