//===- ImportFunctions.cpp - Rebuild an export's entries ------------------===//

#include "Conversion/Passes.h"
#include "Conversion/TFToVox/Export.h"
#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Runtime/Runtime.h"
#include "Dialect/Vox/IR/Elements.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::vox {
#define GEN_PASS_DEF_IMPORTFUNCTIONSPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

/// Calls are inlined, since each may give its callee other shapes.
static constexpr int64_t kMaxCallDepth = 64, kMaxOps = 1 << 16;

namespace {
class FunctionImporter {
public:
  FunctionImporter(OpBuilder &builder, SymbolTable &symbols, bool keepUnknown)
      : b(builder, [this](auto... call) { return importCallee(call...); }),
        symbols(symbols), keepUnknown(keepUnknown) {}

  /// Fills in the body and the results of `to`, which has the same arguments.
  LogicalResult run(func::FuncOp from, func::FuncOp to);

private:
  using Scope = DenseMap<Value, Array>;

  FailureOr<Arrays> importBody(Block &body, ArrayRef<Array> arguments);
  LogicalResult importOp(Operation *op, const Scope &scope);
  FailureOr<Arrays> importCallee(Operation *op, Attribute name,
                                 ArrayRef<Array> arguments);
  LogicalResult verifyOperands(const OpRule &rule);
  void keep(Operation *op, const Scope &scope);
  Value convert(Value value, Type element);
  Array adopt(Value value);

  Importer b;
  SymbolTable &symbols;
  bool keepUnknown;
  int64_t depth = 0, importedOps = 0;
};
} // namespace

/// Changes only the sign of the elements, or whose strings they are.
Value FunctionImporter::convert(Value value, Type element) {
  auto type = dyn_cast<TensorType>(value.getType());
  if (!type || type.getElementType() == element)
    return value;
  if (element.isInteger())
    return b.create<tensor::BitcastOp>(type.clone(element), value);
  return b.create<UnrealizedConversionCastOp>(type.clone(element), value)
      .getResult(0);
}

Array FunctionImporter::adopt(Value value) {
  return b.toArray(convert(value, convertElement(getElementTypeOrSelf(value))));
}

/// Copies an op that has no rule.
void FunctionImporter::keep(Operation *op, const Scope &scope) {
  llvm::SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  IRMapping mapping;
  bool wasMistyped = false;
  for (Value input : inputs) {
    Value value = convert(scope.at(input).value, getElementTypeOrSelf(input));
    if (succeeded(verifyCompatibleShape(value.getType(), input.getType())))
      value = b.cast(value, input.getType());
    wasMistyped |= value.getType() != input.getType();
    mapping.map(input, value);
  }
  for (Value result : b.builder.clone(*op, mapping)->getResults()) {
    if (wasMistyped && isa<TensorType>(result.getType()))
      result.setType(UnrankedTensorType::get(getElementTypeOrSelf(result)));
    (void)b.define(adopt(result));
  }
}

FailureOr<Arrays> FunctionImporter::importCallee(Operation *op, Attribute name,
                                                 ArrayRef<Array> arguments) {
  func::FuncOp callee = findCallee(name, symbols);
  if (!callee)
    return op->emitOpError("must name a function that has a body");
  auto fits = [](const Array &argument, Type type) {
    return isVariable(type) ||
           argument.getElement() == convertElement(getElementTypeOrSelf(type));
  };
  if (!llvm::equal(arguments, callee.getArgumentTypes(), fits))
    return op->emitOpError("has operands that don't fit ")
           << callee.getFunctionType();
  if (depth == kMaxCallDepth)
    return op->emitOpError("nests calls past the limit of ") << kMaxCallDepth;
  llvm::SaveAndRestore inside(depth, depth + 1);
  return importBody(callee.front(), arguments);
}

static bool isSupported(Type type, bool takesStrings) {
  auto tensor = dyn_cast<TensorType>(type);
  Type element = tensor ? convertElement(tensor.getElementType()) : nullptr;
  return element &&
         (getKind(element) || (takesStrings && isa<StringType>(element)));
}

LogicalResult FunctionImporter::verifyOperands(const OpRule &rule) {
  size_t count = b.operands.size();
  bool isVariadic = rule.flags & OpRule::Variadic;
  if (count < rule.operands || (count > rule.operands && !isVariadic))
    return b.error() << "needs " << rule.operands << " operands, but has "
                     << count;
  if (b.op->getNumResults() == 0 && !(rule.flags & OpRule::Effect))
    return b.error() << "needs a result";
  bool takesStrings = rule.flags & OpRule::Strings;
  for (auto [i, operand] : llvm::enumerate(b.operands)) {
    bool isData = i == 0 || isVariadic;
    if (isVariable(operand.value.getType()))
      return b.error() << "needs the value of a variable; " << kVariableAdvice;
    if (!isSupported(operand.value.getType(), isData && takesStrings))
      return b.error() << "can't take " << b.op->getOperand(i).getType()
                       << " as operand " << i;
    if (!operand.hasRank() && !(isData && (rule.flags & OpRule::Unranked)))
      return b.error() << "needs the rank of operand " << i
                       << "; give the function an input_signature, or use "
                          "--arg-shapes";
  }
  for (Type type : b.op->getResultTypes())
    if (!isSupported(type, takesStrings) && !isVariable(type))
      return b.error() << "can't give " << type;
  return success();
}

/// Whether `op` is a cast that gives an argument its old type back, after
/// prepareExport() or --arg-shapes has changed it. The importer looks through
/// it.
static bool onlyForgets(Operation *op) {
  if (auto cast = dyn_cast<tensor::CastOp>(op))
    return tensor::preservesStaticInformation(cast.getType(),
                                              cast.getSource().getType()) ||
           !cast.getType().hasRank();
  if (!isa<UnrealizedConversionCastOp>(op) || op->getNumOperands() != 1 ||
      op->getNumResults() != 1)
    return false;
  Value source = op->getOperand(0);
  return hasStrings(source.getType()) || matchPattern(source, m_Constant());
}

LogicalResult FunctionImporter::importOp(Operation *op, const Scope &scope) {
  if (++importedOps > kMaxOps)
    return op->emitError("the function exceeds the limit of ")
           << kMaxOps << " ops, once its calls are inlined";
  if (isCall(op)) {
    FailureOr<Arrays> results =
        b.call(isa<func::CallOp>(op) ? "callee" : "f", b.operands);
    b.results = results.value_or(Arrays());
    return results;
  }
  if (onlyForgets(op))
    return b.define(b.operands.front());
  const OpRule *rule = findRule(op);
  auto isOpaque = [](const Array &tensor) {
    return !tensor.hasRank() || !isSupported(tensor.value.getType(), true);
  };
  if (!rule || (keepUnknown && llvm::any_of(b.operands, isOpaque) &&
                !(rule->flags & OpRule::Unranked))) {
    keep(op, scope);
    return success();
  }
  return failed(verifyOperands(*rule)) ? failure() : rule->import(b);
}

FailureOr<Arrays> FunctionImporter::importBody(Block &body,
                                               ArrayRef<Array> arguments) {
  Scope scope;
  for (auto [argument, tensor] :
       llvm::zip_equal(body.getArguments(), arguments))
    scope[argument] = tensor;
  for (Operation &op : body) {
    b.start(&op, llvm::map_to_vector<0>(op.getOperands(),
                                        [&](Value v) { return scope.at(v); }));
    if (isa<func::ReturnOp>(op))
      return Arrays(b.operands);
    if (failed(importOp(&op, scope)))
      return failure();
    if (b.results.size() != op.getNumResults())
      return op.emitOpError("gives ")
             << b.results.size() << " results, but declares "
             << op.getNumResults();
    for (auto [result, tensor] : llvm::zip_equal(op.getResults(), b.results)) {
      if (convertElement(getElementTypeOrSelf(result)) != tensor.getElement() &&
          !isVariable(result.getType()))
        return op.emitOpError("gives ")
               << tensor.getElement() << ", but declares " << result.getType();
      scope[result] = tensor;
    }
  }
  return body.getParentOp()->emitError("the function must end in a return");
}

LogicalResult FunctionImporter::run(func::FuncOp from, func::FuncOp to) {
  b.builder.setInsertionPointToEnd(&to.front());
  b.start(from, {});
  FailureOr<Arrays> results = importBody(
      from.front(), llvm::map_to_vector<0>(to.getArguments(),
                                           [&](Value v) { return adopt(v); }));
  if (failed(results))
    return failure();
  SmallVector<Value> values;
  for (auto [tensor, type] : llvm::zip_equal(*results, from.getResultTypes()))
    values.push_back(
        convert(tensor.value, convertElement(getElementTypeOrSelf(type),
                                             /*makeSignless=*/false)));
  auto returned = b.create<func::ReturnOp>(values);
  to.setType(b.builder.getFunctionType(to.getArgumentTypes(),
                                       returned.getOperandTypes()));
  IRRewriter rewriter(b.builder);
  (void)runRegionDCE(rewriter, to.getBody());
  return success();
}

/// Returns a function with the name and the arguments of `original`, and an
/// empty body.
static OwningOpRef<func::FuncOp> declareLike(func::FuncOp original) {
  func::FuncOp function = func::FuncOp::create(
      original.getLoc(), original.getName(), original.getFunctionType());
  // What users have added, such as a schedule, is still meant.
  for (NamedAttribute attr : original->getDialectAttrs())
    if (!attr.getName().strref().starts_with("tf"))
      function->setAttr(attr.getName(), attr.getValue());
  function.addEntryBlock();
  for (auto [argument, old] :
       llvm::zip_equal(function.getArguments(), original.getArguments()))
    argument.setLoc(old.getLoc());
  return function;
}

/// Whether an op in `function` refers to a symbol. An unregistered op may do so
/// in its properties, where SymbolTable doesn't look.
static bool refersToSymbols(func::FuncOp function) {
  bool refers = false;
  function->walk([&](Operation *op) {
    for (Attribute attr :
         {Attribute(op->getAttrDictionary()), op->getPropertiesAsAttribute()})
      if (attr)
        attr.walk([&](SymbolRefAttr) { refers = true; });
  });
  return refers;
}

namespace {
struct ImportFunctions final
    : vox::impl::ImportFunctionsPassBase<ImportFunctions> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!isExport(module))
      return;
    if (failed(prepareExport(module, keepUnknown)))
      return signalPassFailure();

    SymbolTable symbols(module);
    SmallVector<OwningOpRef<func::FuncOp>> imported;
    OpBuilder builder(&getContext());
    for (func::FuncOp from : module.getOps<func::FuncOp>()) {
      if (!from.isPublic())
        continue;
      func::FuncOp to = *imported.emplace_back(declareLike(from));
      if (failed(FunctionImporter(builder, symbols, keepUnknown).run(from, to)))
        return signalPassFailure();
    }

    // Private functions have been inlined, but an op that was kept may name
    // one.
    bool keepsCallees = llvm::any_of(
        imported, [](auto &function) { return refersToSymbols(*function); });
    for (auto function :
         llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      if (function.isPublic() || !keepsCallees)
        function.erase();
    for (OwningOpRef<func::FuncOp> &function : imported)
      module.push_back(function.release());
    if (!keepUnknown)
      module->setDiscardableAttrs(builder.getDictionaryAttr({}));
  }
};
} // namespace
