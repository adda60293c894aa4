//===- LinalgLoops.cpp - The loops and the body of a linalg op, again -----===//

#include "Differentiation/LinalgLoops.h"
#include "Utils/Structured.h"

using namespace mlir;
using namespace mlir::vox;

bool vox::coversOnce(AffineMap map, Value tensor) {
  return map.isProjectedPermutation(/*allowZeroInResults=*/true) &&
         llvm::all_of_zip(map.getResults(),
                          cast<ShapedType>(tensor.getType()).getShape(),
                          [](AffineExpr index, int64_t size) {
                            return isa<AffineDimExpr>(index) || size == 1;
                          });
}

LinalgLoops::LinalgLoops(TensorBuilder &b, linalg::LinalgOp op) : b(b), op(op) {
  for (OpOperand &operand : op->getOpOperands())
    append(operand.get(), op.getMatchingIndexingMap(&operand));
}

bool LinalgLoops::reduces(OpOperand &init) const {
  // A loop that moves alone along some dimension never comes back to an
  // element.
  llvm::SmallBitVector isApart(op.getNumLoops());
  for (AffineExpr index : op.getMatchingIndexingMap(&init).getResults())
    if (std::optional<LinearExpr> linear = getLinear(index, isApart.size()))
      for (auto [loop, step] : llvm::enumerate(linear->steps))
        if (step != 0 && llvm::count_if(linear->steps, [](int64_t other) {
                           return other != 0;
                         }) == 1)
          isApart.set(loop);
  return llvm::any_of(
      llvm::enumerate(op.getStaticLoopRanges()),
      [&](auto loop) { return loop.value() != 1 && !isApart[loop.index()]; });
}

Value LinalgLoops::clear(Value tensor, AffineMap map) const {
  // An empty tensor gives the sizes of the loops.
  Type element = getElementTypeOrSelf(tensor);
  Value loops = b.empty(b.getLoopSizes(op), element);
  SmallVector<AffineMap> maps{
      b.builder.getMultiDimIdentityMap(op.getNumLoops()), map};
  auto yieldZero = [&](OpBuilder &, Location, ValueRange) {
    b.create<linalg::YieldOp>(b.zero(element));
  };
  return b
      .create<linalg::GenericOp>(tensor.getType(), loops, tensor, maps,
                                 op.getIteratorTypesArray(), yieldZero)
      .getResult(0);
}

LinalgLoops::Point LinalgLoops::readAt(ArrayRef<Size> loops) const {
  Point point{Shape(loops.take_front(op.getNumLoops())), {}};
  for (auto [tensor, map] : operands)
    point.elements.push_back(isa<TensorType>(tensor.getType())
                                 ? b.extract(tensor, b.apply(map, point.loops))
                                 : tensor);
  return point;
}

Value LinalgLoops::reduce(
    Value init, AffineMap map,
    function_ref<Value(const Point &, Value)> step) const {
  // The new op counts the dimensions of its output first.
  SmallVector<AffineExpr> renamed(op.getNumLoops());
  unsigned count = map.getNumResults();
  for (auto [dim, index] : llvm::enumerate(map.getResults()))
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      renamed[loop.getPosition()] = b.builder.getAffineDimExpr(dim);
  for (AffineExpr &loop : renamed)
    loop = loop ? loop : b.builder.getAffineDimExpr(count++);

  SmallVector<Value> inputs;
  SmallVector<SmallVector<AffineExpr>> positions;
  for (const Indexed &operand : operands) {
    if (!isa<TensorType>(operand.tensor.getType()))
      continue;
    inputs.push_back(operand.tensor);
    positions.push_back(
        llvm::map_to_vector(operand.map.getResults(), [&](AffineExpr index) {
          return index.replaceDims(renamed);
        }));
  }
  return b.combine(inputs, positions, init, [&](ValueRange elements) {
    Point point;
    for (AffineExpr loop : renamed)
      point.loops.push_back(b.get(
          b.create<linalg::IndexOp>(cast<AffineDimExpr>(loop).getPosition())
              .getResult()));
    auto element = elements.begin();
    for (const Indexed &operand : operands)
      point.elements.push_back(isa<TensorType>(operand.tensor.getType())
                                   ? *element++
                                   : operand.tensor);
    return step(point, elements.back());
  });
}

void LinalgLoops::inlineBody(const Point &point, IRMapping &mapping) const {
  SmallVector<Value> arguments(
      ArrayRef(point.elements).take_front(op->getNumOperands()));
  for (OpOperand &init : op.getDpsInitsMutable())
    if (reduces(init))
      arguments[init.getOperandNumber()] =
          b.zero(getElementTypeOrSelf(init.get()));
  b.inlineBody(*op.getBlock(), arguments, point.loops, mapping);
}
