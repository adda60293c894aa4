//===- Unroll.cpp - Small tensors as scalars ------------------------------===//
//
// TensorFlow computes shapes, axes and bounds with its tensor ops, which are
// imported like any others. A rule that needs their values as Sizes has them
// evaluated here, element by element, as scalar arithmetic. That folds whatever
// is constant. In
//
//   reshape(x, stack([shape(x)[0], 4 * 2]))
//
// the second size so proves to be 8, and the first to be the very value that is
// x's first size. The tensor ops are left without users, and are erased later.
//
//===----------------------------------------------------------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Vox/IR/Folding.h"
#include "Dialect/Vox/IR/Marks.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

using Elements = SmallVector<Value>;

static ArrayRef<int64_t> getSizesOf(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

static bool isSmall(ArrayRef<int64_t> shape) {
  return ShapedType::isStaticShape(shape) &&
         (saturatingProduct(llvm::to_vector_of<Size>(shape)) <=
          Importer::kMaxUnrolled)
             .is(1);
}

static bool isSmallTensor(Value value) {
  return isa<RankedTensorType>(value.getType()) && isSmall(getSizesOf(value));
}

static int64_t getOffset(Value tensor, ArrayRef<int64_t> position) {
  return linearize(position, computeSuffixProduct(getSizesOf(tensor)));
}

static Value read(Importer &b, Value tensor, ArrayRef<int64_t> position) {
  return b.unroll(tensor)[getOffset(tensor, position)];
}

/// Runs one op of the body of a linalg op at `point`.
static void evaluate(Importer &b, Operation &op, ArrayRef<int64_t> point,
                     IRMapping &values) {
  if (auto index = dyn_cast<linalg::IndexOp>(op))
    return values.map(index.getResult(), b.getValue(point[index.getDim()]));
  Operation *copy = b.builder.clone(op, values);
  Elements folded;
  auto extract = dyn_cast<tensor::ExtractOp>(copy);
  if (extract && isSmallTensor(extract.getTensor())) {
    if (auto at = getConstantIntValues(getAsOpFoldResult(extract.getIndices())))
      folded = {read(b, extract.getTensor(), *at)};
  } else {
    (void)b.builder.tryFold(copy, folded);
  }
  values.map(op.getResults(), folded);
}

static Elements evaluate(Importer &b, linalg::LinalgOp op) {
  OpOperand *init = op.getDpsInitOperand(0);
  Elements results(cast<ShapedType>(init->get().getType()).getNumElements());
  if (op.payloadUsesValueFromOperand(init))
    results = b.unroll(init->get());
  forEachPosition(op.getStaticLoopRanges(), [&](ArrayRef<int64_t> point) {
    auto locate = [&](OpOperand *operand) {
      return op.getMatchingIndexingMap(operand).compose(point);
    };
    IRMapping values;
    for (OpOperand *input : op.getDpsInputOperands())
      values.map(op.getMatchingBlockArgument(input),
                 op.isScalar(input) ? input->get()
                                    : read(b, input->get(), locate(input)));
    Value &result = results[getOffset(init->get(), locate(init))];
    if (result)
      values.map(op.getMatchingBlockArgument(init), result);
    for (Operation &nested : op.getBlock()->without_terminator())
      evaluate(b, nested, point, values);
    result = values.lookupOrDefault(op.getBlock()->back().getOperand(0));
  });
  return results;
}

/// Returns null if the element can't be traced to an operand of its op.
static Value trace(Importer &b, Value tensor, SmallVector<int64_t> position) {
  if (auto concat = tensor.getDefiningOp<tensor::ConcatOp>()) {
    int64_t &index = position[concat.getDim()];
    for (Value input : concat.getInputs()) {
      if (!isSmallTensor(input))
        break;
      if (index < getSizesOf(input)[concat.getDim()])
        return read(b, input, position);
      index -= getSizesOf(input)[concat.getDim()];
    }
  }
  auto slice = tensor.getDefiningOp<tensor::ExtractSliceOp>();
  if (!slice || slice->getNumOperands() > 1 || slice.getDroppedDims().any() ||
      !isSmallTensor(slice.getSource()))
    return nullptr;
  for (auto [index, offset, stride] : llvm::zip_equal(
           position, slice.getStaticOffsets(), slice.getStaticStrides()))
    index = offset + index * stride;
  return read(b, slice.getSource(), position);
}

/// Evaluates the op that gives `tensor`, or else reads its elements at run
/// time.
static Elements compute(Importer &b, Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                      tensor::ExpandShapeOp>(op) &&
      isSmallTensor(op->getOperand(0)))
    return b.unroll(op->getOperand(0));
  auto structured = dyn_cast_if_present<linalg::LinalgOp>(op);
  if (structured && !structured.hasDynamicShape() &&
      isSmall(structured.getStaticLoopRanges()) &&
      llvm::all_of(structured.getDpsInputOperands(), [&](OpOperand *input) {
        return structured.isScalar(input) || isSmallTensor(input->get());
      }))
    return evaluate(b, structured);

  // The host computes sizes, so an argument that they come from must be there.
  auto function =
      dyn_cast<func::FuncOp>(tensor.getParentBlock()->getParentOp());
  if (auto argument = dyn_cast<BlockArgument>(tensor); argument && function)
    function.setArgAttr(argument.getArgNumber(), kHostAttr,
                        b.builder.getUnitAttr());
  Elements elements;
  forEachPosition(getSizesOf(tensor), [&](ArrayRef<int64_t> position) {
    Value element = trace(b, tensor, llvm::to_vector(position));
    elements.push_back(
        element ? element
                : b.builder.createOrFold<tensor::ExtractOp>(
                      b.loc, tensor,
                      b.getValues(llvm::to_vector_of<Size>(position))));
  });
  return elements;
}

Elements Importer::unroll(Value tensor) {
  // Earlier tensors go first, so that a long chain needs no deep recursion.
  SmallVector<Value> pending{tensor};
  while (!pending.empty()) {
    Value next = pending.back();
    Operation *source = next.getDefiningOp();
    if (!unrolled.contains(next) && isa_and_present<linalg::LinalgOp>(source))
      for (Value input : llvm::cast<linalg::LinalgOp>(source).getDpsInputs())
        if (isSmallTensor(input) && !unrolled.contains(input))
          pending.push_back(input);
    if (pending.back() != next)
      continue;
    if (!unrolled.contains(next)) {
      Elements elements = compute(*this, next);
      unrolled[next] = std::move(elements);
    }
    pending.pop_back();
  }
  return unrolled[tensor];
}
