//===- ToGatherForm.cpp - Tensor ops as functions of position -------------===//
//
// Analysis/Nest.h describes the form. Each op's indexing becomes explicit:
//
//   linalg op       inputs are read through their maps; reductions are loops
//   tensor.pad      y[i] = 0 <= i - low < n ? x[i - low] : padding
//   tensor.concat   y[i] = i < n ? a[i] : b[i - n]
//
// Slices and reshapes need no op at all, since their readers look through them
// (Views.h). An op that has no such form is left to plain loops.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Form/Gather.h"
#include "Codegen/Form/LinalgBody.h"
#include "Codegen/Form/Views.h"
#include "Codegen/Passes.h"
#include "Utils/Structured.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {
#define GEN_PASS_DEF_TOGATHERFORMPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static Value gather(TensorBuilder &b, ArrayRef<Size> shape, Type element,
                    function_ref<Value(ArrayRef<Size>)> compute) {
  return markAsGather(b.generate(shape, element, compute));
}

/// Returns an input that `op` reads element for element, and that is a reshape
/// of a computation of higher rank.
static OpOperand *findFlattenedInput(linalg::LinalgOp op) {
  AffineMap outputMap = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value source = getReshapedSource(input->get());
    if (op.getMatchingIndexingMap(input) == outputMap &&
        isGather(source.getDefiningOp()) &&
        cast<ShapedType>(source.getType()).getRank() > op.getRank(input))
      return input;
  }
  return nullptr;
}

/// Computes the elements of the results of `op` at `position`.
static SmallVector<Value>
computeElements(TensorBuilder &b, linalg::LinalgOp op, ArrayRef<Size> loopSizes,
                ArrayRef<Size> position,
                const DenseMap<OpOperand *, Value> &known) {
  AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  Shape point(op.getNumLoops());
  for (auto [i, index] : llvm::enumerate(position))
    point[map.getDimPosition(i)] = index;
  SmallVector<unsigned> reduced;
  op.getReductionDims(reduced);
  auto inits = llvm::map_to_vector(
      op.getDpsInits(), [&](Value init) { return b.extract(init, position); });
  return b.foldPositions(
      llvm::map_to_vector(reduced, [&](unsigned i) { return loopSizes[i]; }),
      inits, [&](ValueRange partials, ArrayRef<Size> iteration) {
        for (auto [loop, index] : llvm::zip_equal(reduced, iteration))
          point[loop] = index;
        return applyBody(b, op, point, partials, known);
      });
}

static void replace(TensorBuilder &b, linalg::LinalgOp op) {
  Shape loopSizes = b.getLoopSizes(op);
  Shape shape = b.getShape(op.getDpsInits().front());
  // Working in the producer's shape spares a division for each element.
  OpOperand *flattened = findFlattenedInput(op);
  Value source = flattened ? getReshapedSource(flattened->get()) : nullptr;
  Shape ownShape = source ? b.getShape(source) : shape;
  auto outs = llvm::map_to_vector(op->getResults(), [&](Value result) {
    return b.empty(ownShape, getElementTypeOrSelf(result));
  });
  SmallVector<Value> results =
      createGather(b.builder, b.loc, outs, [&](ValueRange indices) {
        Shape at = b.get(getAsOpFoldResult(indices));
        DenseMap<OpOperand *, Value> known;
        if (!source)
          return computeElements(b, op, loopSizes, at, known);
        for (OpOperand *input : op.getDpsInputOperands())
          if (op.getMatchingIndexingMap(input) ==
                  op.getMatchingIndexingMap(flattened) &&
              getReshapedSource(input->get()) == source)
            known[input] = b.extract(source, at);
        return computeElements(b, op, loopSizes,
                               reshapePosition(b, at, ownShape, shape), known);
      }).getResults();
  for (Value &result : results)
    result = source ? b.reshape(result, shape) : result;
  b.replace(op, results);
}

static Value convert(TensorBuilder &b, tensor::PadOp op) {
  Value padding = op.getConstantPaddingValue();
  if (!padding)
    return nullptr;
  if (isDefinedIn(padding, op))
    padding = b.builder.clone(*padding.getDefiningOp())->getResult(0);
  return markAsGather(b.pad(op, [&](ArrayRef<Size>) { return padding; }));
}

/// Reads `inputs` as if they were joined along `dim`.
static Value readJoined(TensorBuilder &b, ValueRange inputs,
                        ArrayRef<Size> sizes, unsigned dim, Shape position) {
  if (inputs.size() == 1)
    return b.extract(inputs.front(), position);
  return b.choose(
      position[dim] < sizes.front(),
      [&] { return b.extract(inputs.front(), position); },
      [&] {
        position[dim] = position[dim] - sizes.front();
        return readJoined(b, inputs.drop_front(), sizes.drop_front(), dim,
                          position);
      });
}

static Value convert(TensorBuilder &b, tensor::ConcatOp op) {
  if (op.getInputs().size() > kMaxJoinedInputs)
    return nullptr;
  Shape shape = b.getShape(op.getInputs().front()), sizes;
  for (Value input : op.getInputs())
    sizes.push_back(b.getShape(input)[op.getDim()]);
  shape[op.getDim()] = llvm::accumulate(sizes, Size(0));
  return gather(b, shape, op.getType().getElementType(),
                [&](ArrayRef<Size> position) {
                  return readJoined(b, op.getInputs(), sizes, op.getDim(),
                                    Shape(position));
                });
}

static Value convert(TensorBuilder &b, tensor::GenerateOp op) {
  if (!isPureScalarCode(op.getBody().front()))
    return nullptr;
  Shape shape = b.get(getMixedValues(op.getType().getShape(),
                                     op.getDynamicExtents(), b.builder));
  return gather(
      b, shape, op.getType().getElementType(), [&](ArrayRef<Size> position) {
        return b.inlineBody(op.getBody().front(), b.getValues(position))
            .front();
      });
}

static Value convert(TensorBuilder &b, tensor::SplatOp op) {
  Shape shape = b.get(
      getMixedValues(op.getType().getShape(), op.getDynamicSizes(), b.builder));
  return gather(b, shape, op.getInput().getType(),
                [&](ArrayRef<Size>) { return op.getInput(); });
}

static Value convert(TensorBuilder &b, tensor::ReshapeOp op) {
  if (!op.getSource().getType().hasRank() || !op.getType().hasRank())
    return nullptr;
  Shape shape;
  for (auto [i, size] : llvm::enumerate(op.getType().getShape()))
    shape.push_back(
        ShapedType::isStatic(size)
            ? size
            : b.toSize(b.builder.createOrFold<tensor::ExtractOp>(
                  b.loc, op.getShape(), b.getValue(static_cast<int64_t>(i)))));
  return b.reshape(op.getSource(), shape);
}

/// Copies a returned tensor that no kernel would write otherwise. Bufferization
/// would copy it too, but on one thread.
static void copyIfView(OpOperand &result, DenseSet<Value> &returned) {
  Value tensor = result.get(), source = getReshapedSource(tensor);
  Operation *op = source.getDefiningOp();
  bool isFirst = returned.insert(source).second;
  if (!isa<RankedTensorType>(tensor.getType()) ||
      (isFirst && op && !isa<tensor::ExtractSliceOp, arith::ConstantOp>(op)))
    return;
  markAsGather(returnCopy(result, (op ? op : result.getOwner())->getLoc()));
}

namespace {
struct ToGatherForm final : vox::impl::ToGatherFormPassBase<ToGatherForm> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    function.walk([](Operation *op) {
      if (op->getParentOfType<linalg::LinalgOp>())
        return;
      OpBuilder builder(op);
      TensorBuilder b(builder, op->getLoc());
      auto structured = dyn_cast<linalg::LinalgOp>(op);
      if (structured && canTakeGatherForm(structured))
        return replace(b, structured);
      Value result =
          TypeSwitch<Operation *, Value>(op)
              .Case<tensor::ConcatOp, tensor::GenerateOp, tensor::PadOp,
                    tensor::ReshapeOp, tensor::SplatOp>(
                  [&](auto op) { return convert(b, op); })
              .Default(nullptr);
      if (result)
        b.replace(op, result);
    });
    for (func::ReturnOp op : function.getOps<func::ReturnOp>()) {
      DenseSet<Value> returned;
      for (OpOperand &result : op->getOpOperands())
        copyIfView(result, returned);
    }

    numberGathers(function);

    RewritePatternSet patterns(&getContext());
    populateReadThroughViewPatterns(patterns);
    memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
    tensor::ExtractOp::getCanonicalizationPatterns(patterns, &getContext());
    (void)applyPatternsGreedily(function, std::move(patterns));
  }
};
} // namespace
