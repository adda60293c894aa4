//===- ProgramRules.cpp - Arguments, constants, vox ops and calls ---------===//

#include "Dialect/Vox/IR/Elements.h"
#include "Tracing/Trace.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::vox;

/// The numbers are the shape, with -1 for a dynamic size.
static LogicalResult addArgument(Trace &t) {
  auto shape = llvm::map_to_vector(t.step->numbers, [](int64_t size) {
    return size < 0 ? ShapedType::kDynamic : size;
  });
  return t.adopt(t.function.front().addArgument(
      RankedTensorType::get(shape, t.element), t.b.loc));
}

/// The numbers are the shape, and the data is the elements.
static LogicalResult addConstant(Trace &t) {
  auto type = RankedTensorType::get(t.step->numbers, t.getSignlessElement());
  DenseElementsAttr elements = getElementsFromBytes(type, t.step->data);
  return t.define(t.b.toArray(t.b.create<arith::ConstantOp>(elements)));
}

/// Turns the clause `name` from the name of a case into its number.
template <typename Enum>
static LogicalResult resolveEnum(Trace &t, NamedAttrList &clauses,
                                 StringRef name) {
  auto text = dyn_cast_if_present<StringAttr>(clauses.get(name));
  if (!text)
    return success();
  std::optional<Enum> value = symbolizeEnum<Enum>(text.getValue());
  if (!value)
    return t.b.fail(name + " can't be " + text.getValue());
  clauses.set(name, t.builder.getI32IntegerAttr(static_cast<int32_t>(*value)));
  return success();
}

/// The data is a dictionary of the clauses. The number says how many operands
/// are tensors, and the rest are sizes.
static LogicalResult addVoxOp(Trace &t) {
  NamedAttrList clauses(dyn_cast_if_present<DictionaryAttr>(
      parseAttribute(t.step->data, t.builder.getContext())));
  if (failed(resolveEnum<Padding>(t, clauses, "padding")) ||
      failed(resolveEnum<DataFormat>(t, clauses, "data_format")) ||
      failed(resolveEnum<DiagAlign>(t, clauses, "align")) ||
      failed(resolveEnum<FoldReduction>(t, clauses, "reduction")) ||
      failed(resolveEnum<PadMode>(t, clauses, "mode")))
    return failure();
  int64_t tensors = t.step->numbers[0];
  SmallVector<Value> operands =
      llvm::map_to_vector(ArrayRef(t.operands).take_front(tensors),
                          [&](const TracedValue &x) { return t.release(x); });
  if (Shape sizes = t.getSizes(tensors); !sizes.empty()) {
    SmallVector<int64_t> known;
    dispatchIndexOpFoldResults(t.b.getMixed(sizes), operands, known);
    clauses.set("static_sizes", t.builder.getDenseI64ArrayAttr(known));
  }
  FailureOr<Array> result =
      t.b.createVoxOp(t.step->name, operands, clauses, t.element);
  return failed(result) ? failure() : t.adopt(result->value);
}

/// The data is a program with one public function, whose types are final.
static LogicalResult addCall(Trace &t) {
  OwningOpRef<ModuleOp> source =
      parseSourceString<ModuleOp>(t.step->data, t.builder.getContext());
  if (!source)
    return failure();
  ModuleOp module = t.program.getModule();
  // No two programs that are called get the same suffix.
  std::string suffix =
      "." + std::to_string(module.getBody()->getOperations().size());
  func::FuncOp entry;
  for (func::FuncOp function : source->getOps<func::FuncOp>()) {
    entry = function.isPublic() ? function : entry;
    StringAttr name = t.builder.getStringAttr(function.getName() + suffix);
    if (failed(SymbolTable::replaceAllSymbolUses(function, name, *source)))
      return failure();
    function.setName(name);
    function.setPrivate();
  }
  module.getBody()->getOperations().splice(module.end(),
                                           source->getBody()->getOperations());

  SmallVector<Value> operands;
  for (auto [operand, type] :
       llvm::zip_equal(t.operands, entry.getArgumentTypes()))
    operands.push_back(t.release(operand, type));
  for (Value result : t.b.create<func::CallOp>(entry, operands).getResults())
    if (failed(t.adopt(result)))
      return failure();
  return success();
}

void vox::addProgramRules(Trace::Rules &rules) {
  rules.insert({{"argument", addArgument},
                {"constant", addConstant},
                {"call", addCall}});
  for (StringRef name :
       {AvgPool3DOp::getOperationName(), Correlate1DOp::getOperationName(),
        DecodeRawOp::getOperationName(),
        ExtractVolumePatchesOp::getOperationName(),
        FoldVolumePatchesOp::getOperationName(),
        MatrixDiagPartOp::getOperationName(),
        MatrixSetDiagOp::getOperationName(), MaxPool3DOp::getOperationName(),
        PadOp::getOperationName(), StopGradientOp::getOperationName()})
    rules[name] = addVoxOp;
}
