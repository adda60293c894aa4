//===- Export.cpp - A TensorFlow export as a whole ------------------------===//

#include "Conversion/TFToVox/Export.h"

#include "Conversion/TFToVox/Importer.h"
#include "vox/Dialect/Vox/IR/Vox.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

static constexpr StringLiteral kEntryFunction = "tf.entry_function",
                               kExportedNames = "tf_saved_model.exported_names";

static bool isForeign(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  return dialect == "tf" || dialect.starts_with("tf_");
}

bool tf::isExport(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        return isForeign(op) || op->hasAttr(kEntryFunction) ||
                       op->hasAttr(kExportedNames)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

bool tf::isCall(Operation *op) {
  StringRef name = op->getName().getStringRef();
  return name == "tf.PartitionedCall" || name == "tf.StatefulPartitionedCall" ||
         isa<func::CallOp>(op);
}

func::FuncOp tf::findCallee(Operation *call, SymbolTable &symbols) {
  auto name = dyn_cast_if_present<FlatSymbolRefAttr>(
      findAttr(call, isa<func::CallOp>(call) ? "callee" : "f"));
  auto callee = name ? symbols.lookup<func::FuncOp>(name.getAttr()) : nullptr;
  return callee && callee.getBody().hasOneBlock() ? callee : nullptr;
}

/// Reports the ops that `entries` reach, and that have no rule.
static LogicalResult reportUnsupported(ArrayRef<func::FuncOp> entries,
                                       SymbolTable &symbols, bool keepUnknown) {
  llvm::SetVector<Operation *> functions(entries.begin(), entries.end());
  bool isSupported = true;
  for (size_t i = 0; i < functions.size(); ++i) {
    functions[i]->walk<WalkOrder::PreOrder>([&](Operation *op) {
      bool isAtTop = op->getParentOp() == functions[i];
      if (isAtTop && isCall(op)) {
        if (func::FuncOp callee = findCallee(op, symbols))
          functions.insert(callee);
      } else if (op->getName().getDialectNamespace() == "tf_executor") {
        op->emitError(kExecutorAdvice);
        isSupported = false;
      } else if (isForeign(op) && !(isAtTop && findRule(op)) && !keepUnknown) {
        InFlightDiagnostic error = op->emitOpError("is not supported");
        if (op->getName().stripDialect().contains("Var"))
          error << "; freeze the variables first, with "
                   "convert_variables_to_constants_v2";
        isSupported = false;
      }
      return isForeign(op) ? WalkResult::skip() : WalkResult::advance();
    });
  }
  return success(isSupported);
}

static void convertStringArguments(func::FuncOp entry) {
  auto builder = OpBuilder::atBlockBegin(&entry.front());
  for (BlockArgument argument : entry.getArguments()) {
    auto type = dyn_cast<TensorType>(argument.getType());
    if (!type)
      continue;
    argument.setType(type.clone(
        convertElement(type.getElementType(), /*makeSignless=*/false)));
    if (argument.getType() == type)
      continue;
    auto cast = UnrealizedConversionCastOp::create(builder, argument.getLoc(),
                                                   type, argument);
    argument.replaceAllUsesExcept(cast.getResult(0), cast);
  }
  entry.setType(builder.getFunctionType(entry.front().getArgumentTypes(),
                                        entry.getResultTypes()));
}

LogicalResult tf::prepareExport(ModuleOp module, bool keepUnknown) {
  module->getContext()->loadDialect<VoxDialect>();
  auto entries =
      llvm::filter_to_vector(module.getOps<func::FuncOp>(), [](func::FuncOp f) {
        return f.isPublic() && !f.isExternal();
      });
  auto marked = llvm::filter_to_vector(entries, [](func::FuncOp function) {
    return function->hasAttr(kEntryFunction) ||
           function->hasAttr(kExportedNames);
  });
  for (func::FuncOp function : entries)
    if (!marked.empty() && !llvm::is_contained(marked, function))
      function.setPrivate();
  entries = marked.empty() ? entries : marked;
  SymbolTable symbols(module);
  if (failed(reportUnsupported(entries, symbols, keepUnknown)))
    return failure();
  // What is left of a SavedModel's own ops describes variables and assets.
  for (Operation &op : llvm::make_early_inc_range(module.getOps()))
    if (isForeign(&op) && !keepUnknown)
      symbols.erase(&op);

  for (func::FuncOp entry : entries) {
    if (!entry.getBody().hasOneBlock())
      return entry.emitError("a TensorFlow function must have one block");
    auto names = entry->getAttrOfType<ArrayAttr>(kExportedNames);
    StringAttr name =
        names && !names.empty() ? dyn_cast<StringAttr>(names[0]) : nullptr;
    if (entries.size() == 1)
      name = StringAttr::get(module.getContext(), "main");
    // Other functions may call it by its old name, and with its old types.
    if (name && !symbols.lookup(name)) {
      func::FuncOp original = entry;
      entry = original.clone();
      entry.setSymNameAttr(name);
      symbols.insert(entry, original->getIterator());
      original.setPrivate();
    }
    convertStringArguments(entry);
  }
  return success();
}
