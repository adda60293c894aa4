//===- Results.cpp - What a front end learns of a function's results ------===//

#include "Tracing/Results.h"
#include "Conversion/Passes.h"
#include "Utils/Size.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::vox;

static void setResults(func::FuncOp function, ValueRange results) {
  function.front().getTerminator()->setOperands(results);
  function.setType(FunctionType::get(
      function.getContext(), function.getArgumentTypes(), results.getTypes()));
}

FailureOr<SmallVector<ArrayRef<int64_t>>>
vox::leaveTranspositionsToCaller(func::FuncOp function) {
  auto pm = PassManager::on<func::FuncOp>(function.getContext());
  pm.addPass(createSinkTransposesPass());
  if (failed(pm.run(function)))
    return failure();
  SmallVector<ArrayRef<int64_t>> permutations(function.getNumResults());
  if (!function.getBody().hasOneBlock())
    return permutations;
  SmallVector<Value> results = function.front().getTerminator()->getOperands();
  for (auto [result, permutation] : llvm::zip_equal(results, permutations))
    if (auto op = result.getDefiningOp<linalg::TransposeOp>()) {
      permutation = op.getPermutation();
      result = op.getInput();
    }
  setResults(function, results);
  return permutations;
}

/// Makes `function` return the sizes of its results, computed from no tensor.
static LogicalResult returnSizes(func::FuncOp function) {
  OpBuilder builder(function.front().getTerminator());
  SizeBuilder sb(builder, function.getLoc());
  SmallVector<Value> results;
  for (Value result : function.front().getTerminator()->getOperands())
    if (isa<TensorType>(result.getType()))
      results.append(sb.getValues(sb.getShape(result)));
  setResults(function, results);
  PassManager pm(function.getContext());
  pm.addPass(createResolveSizesPass());
  pm.addPass(createExpandAffinePass());
  pm.addPass(createCSEPass());
  return pm.run(function->getParentOp());
}

FailureOr<SmallVector<SizeStep, 0>>
vox::deriveResultSizes(func::FuncOp function) {
  if (!function.getBody().hasOneBlock() || failed(returnSizes(function)))
    return failure();
  Operation *returned = function.front().getTerminator();
  BackwardSliceOptions options;
  options.omitBlockArguments = true;
  llvm::SetVector<Operation *> ops;
  (void)getBackwardSlice(returned, &ops, options);

  SmallVector<SizeStep, 0> steps;
  DenseMap<Value, int64_t> numbers;
  for (Operation *op : ops) {
    SizeStep step{op->getName().stripDialect(), {}};
    auto dim = dyn_cast<tensor::DimOp>(op);
    auto argument = dim ? dyn_cast<BlockArgument>(dim.getSource()) : nullptr;
    std::optional<int64_t> axis = dim ? dim.getConstantIndex() : std::nullopt;
    if (APInt value; matchPattern(op, m_ConstantInt(&value)))
      step.operands = {value.getBitWidth() == 1 ? value.getBoolValue()
                                                : value.getSExtValue()};
    else if (argument && axis)
      step.operands = {argument.getArgNumber(), *axis};
    else if (isa<arith::ArithDialect>(op->getDialect()) &&
             op->getResult(0).getType().isIntOrIndex())
      for (Value operand : op->getOperands())
        step.operands.push_back(numbers.at(operand));
    else
      return failure();
    if (auto comparison = dyn_cast<arith::CmpIOp>(op))
      step.name = stringifyEnum(comparison.getPredicate());
    numbers[op->getResult(0)] = static_cast<int64_t>(steps.size());
    steps.push_back(step);
  }
  for (Value size : returned->getOperands())
    steps.push_back({"size", {numbers.at(size)}});
  return steps;
}
