//===- Trace.cpp - A function, built as a front end runs it ---------------===//

#include "Tracing/Trace.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::vox;

/// A loop that was meant to be short is stopped long before memory runs out.
static constexpr size_t kMaxValues = 1 << 16;

Trace::Trace()
    : builder(&program.getContext()),
      b(builder, ArrayBuilder::DynamicSizes::MustMatch) {
  program.getContext()
      .loadDialect<arith::ArithDialect, complex::ComplexDialect,
                   func::FuncDialect, linalg::LinalgDialect, math::MathDialect,
                   rt::RuntimeDialect, scf::SCFDialect>();
  builder.setInsertionPointToEnd(program.getModule().getBody());
  function = b.create<func::FuncOp>("main", builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(function.addEntryBlock());
}

static Type dropSign(Type element) {
  if (element.isIndex())
    return IntegerType::get(element.getContext(), 64);
  auto integer = dyn_cast<IntegerType>(element);
  return integer ? IntegerType::get(element.getContext(), integer.getWidth())
                 : element;
}

static bool countsAsUnsigned(Type element) {
  return element.isUnsignedInteger() || element.isInteger(1);
}

static RankedTensorType getSignedType(const TracedValue &traced) {
  auto type = cast<RankedTensorType>(traced.value.getType());
  if (!traced.isUnsigned || traced.getElement().isInteger(1))
    return type;
  return type.clone(IntegerType::get(
      type.getContext(), type.getElementTypeBitWidth(), IntegerType::Unsigned));
}

RankedTensorType Trace::getType(int64_t number) const {
  return getSignedType(ArrayRef(values)[number]);
}

Type Trace::getSignlessElement() const { return dropSign(element); }

Shape Trace::getSizes(unsigned first) const {
  return llvm::map_to_vector<5>(
      ArrayRef(operands).drop_front(first),
      [](const TracedValue &operand) { return operand.size.value_or(-1); });
}

LogicalResult Trace::define(const FailureOr<Array> &array) {
  if (succeeded(array))
    values.push_back({*array, countsAsUnsigned(element), std::nullopt});
  return array;
}

LogicalResult Trace::defineSize(Size size) {
  Value tensor = b.fill({}, b.fromSize(size, builder.getI64Type()));
  values.push_back({b.toArray(tensor), false, size});
  return success();
}

/// Changes only the sign of the elements, or whether they are an index.
static Value reinterpret(ArrayBuilder &b, Value tensor, Type element) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (type.getElementType() == element)
    return tensor;
  if (element.isIndex() || type.getElementType().isIndex())
    return b.create<arith::IndexCastOp>(type.clone(element), tensor);
  return b.builder.createOrFold<tensor::BitcastOp>(b.loc, type.clone(element),
                                                   tensor);
}

LogicalResult Trace::adopt(Value value) {
  if (!isa<TensorType>(value.getType()))
    value = b.create<tensor::FromElementsOp>(
        RankedTensorType::get({}, value.getType()), value);
  element = getElementTypeOrSelf(value);
  return define(b.toArray(reinterpret(b, value, dropSign(element))));
}

Value Trace::release(const TracedValue &traced, Type type) {
  Value tensor = reinterpret(b, traced.value, getElementTypeOrSelf(type));
  return isa<TensorType>(type) ? b.cast(tensor, type) : b.extract(tensor, {});
}

Value Trace::release(const TracedValue &traced) {
  return release(traced, getSignedType(traced));
}

FailureOr<SmallVector<int64_t>> Trace::apply(const Step &next) {
  static const Rules rules = [] {
    Rules all;
    for (auto add : {addArrayRules, addProgramRules, addUfuncRules})
      add(all);
    return all;
  }();
  MLIRContext *context = builder.getContext();
  b.moveTo(next.line ? Location(FileLineColLoc::get(context, next.file,
                                                    next.line, next.column))
                     : builder.getUnknownLoc(),
           (next.name + ": ").str());
  if (values.size() >= kMaxValues)
    return b.fail("the trace exceeds the limit of {} steps", Size(kMaxValues));
  auto rule = rules.find(next.name);
  if (rule == rules.end())
    return b.fail("there is no such step");

  step = &next;
  operands = llvm::map_to_vector<0>(
      next.operands, [&](int64_t number) { return ArrayRef(values)[number]; });
  if (!next.element.empty())
    element = parseType(next.element, context);
  else if (!operands.empty())
    element = getSignedType(operands.front()).getElementType();

  Block &body = function.front();
  Operation *last = body.empty() ? nullptr : &body.back();
  auto first = static_cast<int64_t>(values.size());
  if (succeeded(rule->second(*this)))
    return llvm::to_vector(
        llvm::seq(first, static_cast<int64_t>(values.size())));
  // A check that was built for the step must not outlive it.
  while (!body.empty() && &body.back() != last)
    body.back().erase();
  values.resize(first);
  return failure();
}

LogicalResult Trace::finish(ArrayRef<int64_t> returned) {
  b.moveTo(builder.getUnknownLoc(), "");
  SmallVector<Value> results =
      llvm::map_to_vector(returned, [&](int64_t number) {
        return release(ArrayRef(values)[number]);
      });
  b.create<func::ReturnOp>(results);
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           ValueRange(results).getTypes()));
  // This also drops the steps that lead to no result.
  PassManager pm(builder.getContext());
  pm.addPass(createCSEPass());
  return pm.run(program.getModule());
}
