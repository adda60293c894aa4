//===- OptTool.cpp - What vox-opt does ------------------------------------===//

#include "Compiler/Source.h"
#include "Tools/OutputFiles.h"
#include "Tools/Report.h"
#include "Tools/Tools.h"
#include "Tools/Version.h"
#include "vox/InitAll.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::vox;

/// mlir-opt's own help lists hundreds of passes.
static constexpr llvm::StringLiteral kHelp =
    R"(OVERVIEW: mlir-opt with the vox dialect

USAGE: vox-opt [options] <program.mlir>

OPTIONS:
  --vox-import-tf           Turn a TensorFlow export into vox and upstream ops
    =keep-unknown           Leave unsupported ops in place
  --vox-infer-shapes        Give tensors their most exact types
  --vox-differentiate       Add @NAME_vjp, which gives the gradients of @NAME
      ="function=<name> wrt=<0,2> with-results"
  --convert-vox-to-linalg   Lower to upstream dialects, on tensors
  --vox-lower-to-affine     Lower to plain affine loops on memrefs
  --vox-lower-to-cpu        Lower to tuned code in the LLVM dialect
      ="cpu=<name> triple=<triple> threads=false explain"
  --vox-lower-to-cuda       Lower to the LLVM dialect with its GPU binaries
    ="arch=<name> explain"
  -o <path>                 The file to write (default: standard output)
  --emit-bytecode           Write bytecode instead of text
  --version                 Print the version
  --help-hidden             List all passes and options, mlir-opt's included
)";

int vox::voxOptMain(int argc, char **argv) {
  SmallVector<StringRef> arguments(argv, argv + argc);
  if (llvm::any_of(arguments, [](StringRef argument) {
        return argument == "--help" || argument == "-help" || argument == "-h";
      })) {
    llvm::outs() << kHelp;
    return 0;
  }
  llvm::cl::SetVersionPrinter(printVersion);
  DialectRegistry registry;
  registerVox(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "mlir-opt with the vox dialect", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return failed(MlirOptMain(argc, argv, input, output, registry));
  if (llvm::any_of(arguments, [](StringRef argument) {
        return argument.contains("vox-import-");
      }))
    config.allowUnregisteredDialects(true);

  // Files are read as the other tools read them, and written only when whole.
  llvm::InitLLVM init(argc, argv);
  std::unique_ptr<llvm::MemoryBuffer> source = readSource(input);
  if (!source)
    return 1;
  if (std::optional<Message> problem = prepareSource(source)) {
    llvm::errs() << problem->str() << "\n";
    return 1;
  }
  std::string text;
  llvm::raw_string_ostream stream(text);
  return failed(MlirOptMain(stream, std::move(source), registry, config)) ||
         failed(report(writeFiles(OutputFile{output, {text}})));
}
