//===- Structured.cpp - Facts about the maps and bodies of ops ------------===//

#include "Utils/Structured.h"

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

std::optional<LinearExpr> vox::getLinear(AffineExpr expr, unsigned numDims) {
  SimpleAffineExprFlattener flattener(numDims, /*numSymbols=*/0);
  if (failed(flattener.walkPostOrder(expr)) || flattener.numLocals > 0)
    return std::nullopt;
  ArrayRef<int64_t> flat = flattener.operandExprStack.back();
  return LinearExpr{llvm::to_vector(flat.drop_back()), flat.back()};
}
