//===- vox-opt.cpp - mlir-opt with Vox ------------------------------------===//

#include "Version.h"
#include "vox/InitAll.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/CommandLine.h"

/// mlir-opt's own help lists hundreds of passes.
static constexpr llvm::StringLiteral kHelp =
    R"(OVERVIEW: mlir-opt with the vox dialect

USAGE: vox-opt [options] <program.mlir>

OPTIONS:
  --vox-infer-shapes        Give tensors their most exact types
  --convert-vox-to-linalg   Lower to upstream dialects, on tensors
  --vox-lower-to-affine     Lower to plain affine loops on memrefs
  --vox-lower-to-cpu        Lower to tuned code in the LLVM dialect
      ="cpu=<name> triple=<triple> threads=false explain"
  -o <path>                 The file to write (default: standard output)
  --emit-bytecode           Write bytecode instead of text
  --version                 Print the version
  --help-hidden             List all passes and options, mlir-opt's included
)";

int main(int argc, char **argv) {
  if (llvm::any_of(llvm::ArrayRef(argv, argc), [](llvm::StringRef argument) {
        return argument == "--help" || argument == "-help" || argument == "-h";
      })) {
    llvm::outs() << kHelp;
    return 0;
  }
  llvm::cl::SetVersionPrinter(mlir::vox::printVersion);
  mlir::DialectRegistry registry;
  mlir::vox::registerVox(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "mlir-opt with the vox dialect", registry));
}
