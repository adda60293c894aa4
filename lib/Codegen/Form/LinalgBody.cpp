//===- LinalgBody.cpp - The body of a linalg op, at one point -------------===//

#include "Codegen/Form/LinalgBody.h"
#include "Codegen/Analysis/Nest.h"
#include "Dialect/Kernel/Kernel.h"

using namespace mlir;
using namespace mlir::vox;

static AffineMap getOutputMap(linalg::LinalgOp op) {
  return op.getMatchingIndexingMap(op.getDpsInitOperand(0));
}

bool vox::isPureScalarCode(Block &body) {
  return kernel::isScalarCode(body) && llvm::all_of(body, [](Operation &op) {
           return isMemoryEffectFree(&op);
         });
}

bool vox::canTakeGatherForm(linalg::LinalgOp op) {
  if (isGather(op) || !op.hasPureTensorSemantics() ||
      op->getNumResults() == 0 || !isPureScalarCode(*op.getBlock()))
    return false;
  AffineMap map = getOutputMap(op);
  SmallVector<unsigned> parallel;
  op.getParallelDims(parallel);
  return map.isProjectedPermutation() &&
         map.getNumResults() == parallel.size() &&
         llvm::all_of(parallel,
                      [&](unsigned dim) { return map.isFunctionOfDim(dim); }) &&
         llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
           return op.getMatchingIndexingMap(&init) == map;
         });
}

Operation *vox::findCombiner(linalg::LinalgOp op) {
  if (op->getNumResults() != 1 || op.getNumReductionLoops() == 0 ||
      op->getParentOfType<linalg::LinalgOp>() || !canTakeGatherForm(op))
    return nullptr;
  return findCombiner(op.getRegionOutputArgs().front(),
                      op.getBlock()->back().getOperand(0));
}

SmallVector<Value> vox::applyBody(TensorBuilder &b, linalg::LinalgOp op,
                                  ArrayRef<Size> point, ValueRange partials,
                                  const DenseMap<OpOperand *, Value> &known) {
  SmallVector<Value> elements;
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value element = known.lookup_or(input, input->get());
    if (isa<TensorType>(element.getType()))
      element =
          b.extract(element, b.apply(op.getMatchingIndexingMap(input), point));
    elements.push_back(element);
  }
  llvm::append_range(elements, partials);
  return b.inlineBody(*op.getBlock(), elements, point);
}

Value vox::combinePartials(TensorBuilder &b, linalg::LinalgOp op,
                           Value partials, ArrayRef<AffineExpr> position) {
  // The new op counts the dimensions of the output first.
  AffineMap map = getOutputMap(op);
  SmallVector<AffineExpr> renamed(op.getNumLoops());
  for (unsigned dim : llvm::seq(map.getNumResults()))
    renamed[map.getDimPosition(dim)] = b.builder.getAffineDimExpr(dim);
  for (size_t i : llvm::seq(position.size()))
    renamed.push_back(b.builder.getAffineDimExpr(map.getNumResults() + i));
  SmallVector<AffineExpr> read = llvm::map_to_vector(
      position, [&](AffineExpr index) { return index.replaceDims(renamed); });
  Operation *combiner = findCombiner(op);
  return b.combine(partials, {read}, op.getDpsInits().front(),
                   [&](ValueRange x) {
                     return applyCombiner(b.builder, combiner, x[1], x[0]);
                   });
}
