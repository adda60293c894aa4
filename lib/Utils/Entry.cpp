//===- Entry.cpp - Which function of a program is meant -------------------===//

#include "Utils/Entry.h"

using namespace mlir;
using namespace mlir::vox;

FailureOr<func::FuncOp> vox::findEntry(ModuleOp module, StringRef name,
                                       StringRef option) {
  auto functions = llvm::filter_to_vector(
      module.getOps<func::FuncOp>(), [&](func::FuncOp function) {
        return !function.isExternal() && (function.isPublic() || !name.empty());
      });
  if (name.empty() && functions.size() == 1)
    return functions.front();
  name.consume_front("@");
  auto entry = module.lookupSymbol<func::FuncOp>(name.empty() ? "main" : name);
  if (entry && !entry.isExternal())
    return entry;

  InFlightDiagnostic error = emitError(module.getLoc());
  if (functions.empty())
    return error << "there is no function to run";
  if (name.empty())
    error << "there is no @main; give " << option << " one of ";
  else
    error << "there is no function @" << name << ", only ";
  llvm::interleaveComma(functions, error, [&](func::FuncOp function) {
    error << "@" << function.getName();
  });
  return error;
}
