//===- vox-lsp-server.cpp - A language server for editors -----------------===//

#include "Tools/Version.h"
#include "vox/InitAll.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "llvm/Support/CommandLine.h"

int main(int argc, char **argv) {
  // The server's own options are made later, and so stay visible.
  llvm::cl::HideUnrelatedOptions(
      llvm::ArrayRef<const llvm::cl::OptionCategory *>());
  llvm::cl::SetVersionPrinter(mlir::vox::printVersion);
  mlir::DialectRegistry registry;
  mlir::vox::registerVoxDialects(registry);
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry));
}
