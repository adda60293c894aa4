//===- Export.cpp - A TensorFlow export as a whole ------------------------===//

#include "Conversion/TFToVox/Export.h"

#include "Conversion/TFToVox/Importer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/Regex.h"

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

func::FuncOp tf::findCallee(Attribute name, SymbolTable &symbols) {
  auto symbol = dyn_cast_if_present<FlatSymbolRefAttr>(name);
  auto callee =
      symbol ? symbols.lookup<func::FuncOp>(symbol.getAttr()) : nullptr;
  return callee && callee.getBody().hasOneBlock() ? callee : nullptr;
}

/// What to do about the op called `name`, if there is more to say than that it
/// isn't supported.
static StringRef findAdvice(StringRef name) {
  static constexpr std::pair<StringLiteral, StringLiteral> kAdvice[] = {
      {"^Assign|^Resource(Apply|Scatter|SparseApply)",
       "a compiled function changes no variable, so cut it before this op and "
       "return the new value; for a Keras model, pass training=False"},
      {"Var", kVariableAdvice},
      {"^Parse|^Decode|^ReadFile$",
       "parse and decompress in TensorFlow, cut the function after this op, "
       "and pass its results in as arguments"},
      {"Random|Truncated|Multinomial|^Rng",
       "draw the numbers in TensorFlow, cut the function after this op, and "
       "pass them in as an argument; for a Keras model, pass training=False"},
      {"^(Cholesky|Qr|Svd|Lu)|Eig|Solve|Determinant|^Matrix(Inverse|"
       "SquareRoot)",
       "factorise in TensorFlow or NumPy: cut the function in two, so that one "
       "part returns this op's operands and the other takes its results"},
      {"^TensorList|^TensorArray",
       "in place of tf.map_fn or a TensorArray, compute on the whole batch or "
       "carry a tensor through the loop"}};
  for (auto [pattern, advice] : kAdvice)
    if (llvm::Regex(pattern).match(name))
      return advice;
  return "";
}

/// Reports the ops that `entries` reach, and that have no rule.
static LogicalResult reportUnsupported(ArrayRef<func::FuncOp> entries,
                                       SymbolTable &symbols, bool keepUnknown) {
  llvm::SetVector<Operation *> functions(entries.begin(), entries.end());
  bool isSupported = true;
  for (size_t i = 0; i < functions.size(); ++i) {
    functions[i]->walk<WalkOrder::PreOrder>([&](Operation *op) {
      bool isAtTop = op->getParentOp() == functions[i];
      if (isAtTop && (isCall(op) || findRule(op))) {
        for (StringRef name :
             {"callee", "f", "then_branch", "else_branch", "cond", "body"})
          if (func::FuncOp callee = findCallee(findAttr(op, name), symbols))
            functions.insert(callee);
      } else if (op->getName().getDialectNamespace() == "tf_executor") {
        op->emitError(kExecutorAdvice);
        isSupported = false;
      } else if (isForeign(op) && !keepUnknown) {
        InFlightDiagnostic error = op->emitOpError("is not supported");
        if (StringRef advice = findAdvice(op->getName().stripDialect());
            !advice.empty())
          error << "; " << advice;
        isSupported = false;
      }
      return isForeign(op) ? WalkResult::skip() : WalkResult::advance();
    });
  }
  return success(isSupported);
}

void tf::bindArguments(func::FuncOp entry, ArrayRef<DenseElementsAttr> values) {
  auto builder = OpBuilder::atBlockBegin(&entry.front());
  llvm::BitVector isBound(entry.getNumArguments());
  for (auto [argument, value] : llvm::zip_equal(entry.getArguments(), values)) {
    if (!value)
      continue;
    Value constant =
        arith::ConstantOp::create(builder, argument.getLoc(),
                                  DenseElementsAttr(value).bitcast(
                                      convertElement(value.getElementType())));
    argument.replaceAllUsesWith(
        UnrealizedConversionCastOp::create(builder, argument.getLoc(),
                                           argument.getType(), constant)
            .getResult(0));
    isBound.set(argument.getArgNumber());
  }
  (void)entry.eraseArguments(isBound);
}

/// A SavedModel's functions take its variables as arguments, and the module
/// holds their `values`.
static void bindVariables(func::FuncOp entry,
                          const DenseMap<Attribute, Attribute> &values) {
  auto find = [&](BlockArgument argument) -> DenseElementsAttr {
    auto name = entry.getArgAttrOfType<FlatSymbolRefAttr>(
        argument.getArgNumber(), "tf_saved_model.bound_input");
    return dyn_cast_if_present<DenseIntOrFPElementsAttr>(
        name ? values.lookup(name.getAttr()) : nullptr);
  };
  bindArguments(entry, llvm::map_to_vector(entry.getArguments(), find));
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

/// Returns the functions that the export marks as its entries, and makes the
/// others private. Without marks, each public function is an entry.
static SmallVector<func::FuncOp> selectEntries(ModuleOp module) {
  auto functions =
      llvm::filter_to_vector(module.getOps<func::FuncOp>(), [](func::FuncOp f) {
        return f.isPublic() && !f.isExternal();
      });
  auto marked = llvm::filter_to_vector(functions, [](func::FuncOp function) {
    return function->hasAttr(kEntryFunction) ||
           function->hasAttr(kExportedNames);
  });
  if (marked.empty())
    return functions;
  for (func::FuncOp function : functions)
    if (!llvm::is_contained(marked, function))
      function.setPrivate();
  return marked;
}

/// Erases a SavedModel's own ops at the top of `module`, which describe its
/// variables and assets. Returns their values, by their names.
static DenseMap<Attribute, Attribute> takeVariables(ModuleOp module,
                                                    SymbolTable &symbols) {
  DenseMap<Attribute, Attribute> values;
  for (Operation &op : llvm::make_early_inc_range(module.getOps())) {
    if (!isForeign(&op))
      continue;
    if (Attribute name = findAttr(&op, "sym_name"))
      values[name] = findAttr(&op, "value");
    if (op.getAttrOfType<StringAttr>("sym_name"))
      symbols.erase(&op);
    else
      op.erase();
  }
  return values;
}

/// Returns `entry` under the name that it is exported by, or as @main if it
/// `isAlone`. That is a copy, since other functions may call the original by
/// its old name, and with its old types.
static func::FuncOp nameEntry(func::FuncOp entry, bool isAlone,
                              SymbolTable &symbols) {
  auto names = entry->getAttrOfType<ArrayAttr>(kExportedNames);
  StringAttr name =
      names && !names.empty() ? dyn_cast<StringAttr>(names[0]) : nullptr;
  if (isAlone)
    name = StringAttr::get(entry.getContext(), "main");
  if (!name || symbols.lookup(name))
    return entry;
  func::FuncOp copy = entry.clone();
  copy.setSymNameAttr(name);
  symbols.insert(copy, entry->getIterator());
  entry.setPrivate();
  return copy;
}

LogicalResult tf::prepareExport(ModuleOp module, bool keepUnknown) {
  module->getContext()->loadDialect<arith::ArithDialect, VoxDialect>();
  SmallVector<func::FuncOp> entries = selectEntries(module);
  SymbolTable symbols(module);
  if (failed(reportUnsupported(entries, symbols, keepUnknown)))
    return failure();
  DenseMap<Attribute, Attribute> values;
  if (!keepUnknown)
    values = takeVariables(module, symbols);

  for (func::FuncOp entry : entries) {
    if (!entry.getBody().hasOneBlock())
      return entry.emitError("a TensorFlow function must have one block");
    entry = nameEntry(entry, /*isAlone=*/entries.size() == 1, symbols);
    bindVariables(entry, values);
    convertStringArguments(entry);
  }
  return success();
}
