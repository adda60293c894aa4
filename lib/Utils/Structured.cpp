//===- Structured.cpp - Facts about the maps and bodies of ops ------------===//

#include "Utils/Structured.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AffineExprVisitor.h"

using namespace mlir;
using namespace mlir::vox;

bool vox::hasTensorsInBody(Operation *op) {
  auto isTensor = llvm::IsaPred<TensorType>;
  return op->getNumRegions() > 0 &&
         op->getRegion(0)
             .walk([&](Operation *nested) {
               bool reads = isa<tensor::DimOp, tensor::ExtractOp>(nested);
               return !reads &&
                              (llvm::any_of(nested->getOperandTypes(),
                                            isTensor) ||
                               llvm::any_of(nested->getResultTypes(), isTensor))
                          ? WalkResult::interrupt()
                          : WalkResult::advance();
             })
             .wasInterrupted();
}

bool vox::hasPlainOutputs(linalg::LinalgOp op) {
  return llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
    return op.getMatchingIndexingMap(&init).isProjectedPermutation();
  });
}

Value vox::getReshapedSource(Value tensor) {
  while (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp>(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

Attribute vox::foldConstants(Operation *op, ArrayRef<Attribute> operands) {
  if (op->getNumResults() != 1 || llvm::is_contained(operands, nullptr))
    return nullptr;
  // A folder may change its op, and looks past the constants at its operands.
  Block arguments;
  OwningOpRef<Operation *> copy = op->clone();
  for (OpOperand &operand : copy.get()->getOpOperands())
    operand.set(arguments.addArgument(operand.get().getType(), op->getLoc()));
  SmallVector<OpFoldResult, 1> results;
  if (failed(copy.get()->fold(operands, results)) || results.empty())
    return nullptr;
  if (auto same = dyn_cast<Value>(results.front()))
    return operands[cast<BlockArgument>(same).getArgNumber()];
  return cast<Attribute>(results.front());
}

void vox::eraseDeadOpsBetween(Operation *previous, Operation *op) {
  for (Operation *next = op->getPrevNode(); next != previous;) {
    Operation *built = std::exchange(next, next->getPrevNode());
    if (isOpTriviallyDead(built))
      built->erase();
  }
}

std::optional<LinearExpr> vox::getLinear(AffineExpr expr, unsigned numDims) {
  SimpleAffineExprFlattener flattener(numDims, /*numSymbols=*/0);
  if (failed(flattener.walkPostOrder(expr)) || flattener.numLocals > 0)
    return std::nullopt;
  ArrayRef<int64_t> flat = flattener.operandExprStack.back();
  return LinearExpr{llvm::to_vector(flat.drop_back()), flat.back()};
}
