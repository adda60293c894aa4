//===- ToGatherForm.cpp - Tensor ops as functions of position -------------===//

#include "Codegen/Common/Nest.h"
#include "Codegen/Common/Views.h"
#include "Codegen/Passes.h"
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

static Value markAsGather(Value generated) {
  generated.getDefiningOp()->setAttr(kGatherAttr,
                                     UnitAttr::get(generated.getContext()));
  return generated;
}

static Value gather(TensorBuilder &b, ArrayRef<Size> shape, Type element,
                    function_ref<Value(ArrayRef<Size>)> compute) {
  return markAsGather(b.generate(shape, element, compute));
}

/// Whether a Nest can understand `body`.
static bool isScalarCode(Block &body) {
  WalkResult walk = body.walk([](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    bool isKnown =
        loop ? loop.getStep().getType().isIndex() && !loop.getUnsignedCmp()
             : op->getNumRegions() == 0 || isa<scf::IfOp>(op);
    return isKnown && isMemoryEffectFree(op) &&
                   llvm::none_of(op->getResultTypes(),
                                 llvm::IsaPred<ShapedType>)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  return !walk.wasInterrupted();
}

namespace {
/// Computes one element of the result of a linalg op.
struct LinalgElement {
  /// Runs the loops from `loop` on. Parallel ones are at `point` already.
  Value reduce(unsigned loop, Value partial) {
    if (loop == point.size())
      return apply(partial);
    if (op.getIteratorTypesArray()[loop] == utils::IteratorType::parallel)
      return reduce(loop + 1, partial);
    return b.fold(loopSizes[loop], partial, [&](Value next, Size i) {
      point[loop] = i;
      return reduce(loop + 1, next);
    });
  }

  Value apply(Value partial) {
    SmallVector<Value> elements;
    for (OpOperand *input : op.getDpsInputOperands())
      elements.push_back(known.contains(input) ? known[input] : read(*input));
    elements.push_back(partial);
    return b.inlineBody(*op.getBlock(), elements, point).front();
  }

  Value read(OpOperand &operand) {
    if (!isa<TensorType>(operand.get().getType()))
      return operand.get();
    return b.extract(operand.get(),
                     b.apply(op.getMatchingIndexingMap(&operand), point));
  }

  Value compute(ArrayRef<Size> position) {
    OpOperand *init = op.getDpsInitOperand(0);
    AffineMap map = op.getMatchingIndexingMap(init);
    point.resize(op.getNumLoops());
    for (auto [i, index] : llvm::enumerate(position))
      point[map.getDimPosition(i)] = index;
    return reduce(0, b.extract(init->get(), position));
  }

  TensorBuilder &b;
  linalg::LinalgOp op;
  Shape loopSizes;
  Shape point = {};
  /// Inputs whose element has been read already.
  DenseMap<OpOperand *, Value> known = DenseMap<OpOperand *, Value>();
};
} // namespace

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

static Value convert(TensorBuilder &b, linalg::LinalgOp op) {
  if (isGather(op) || !op.hasPureTensorSemantics() ||
      op->getNumResults() != 1 || !isScalarCode(*op.getBlock()))
    return nullptr;
  AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  SmallVector<unsigned> parallel;
  op.getParallelDims(parallel);
  if (!map.isProjectedPermutation() || map.getNumResults() != parallel.size() ||
      !llvm::all_of(parallel,
                    [&](unsigned d) { return map.isFunctionOfDim(d); }))
    return nullptr;

  LinalgElement element{b, op, b.getLoopSizes(op)};
  Shape shape = b.getShape(op.getDpsInits().front());
  Type type = getElementTypeOrSelf(op->getResult(0));
  OpOperand *flattened = findFlattenedInput(op);
  if (!flattened)
    return gather(b, shape, type,
                  [&](ArrayRef<Size> at) { return element.compute(at); });

  // Working in the producer's shape spares a division for each element.
  Value source = getReshapedSource(flattened->get());
  Shape sourceShape = b.getShape(source);
  Value result = gather(b, sourceShape, type, [&](ArrayRef<Size> at) {
    for (OpOperand *input : op.getDpsInputOperands())
      if (op.getMatchingIndexingMap(input) == map &&
          getReshapedSource(input->get()) == source)
        element.known[input] = b.extract(source, at);
    return element.compute(reshapePosition(b, at, sourceShape, shape));
  });
  return b.reshape(result, shape);
}

static Value convert(TensorBuilder &b, tensor::PadOp op) {
  Value padding = op.getConstantPaddingValue();
  if (!padding)
    return nullptr;
  if (op->isAncestor(padding.getParentBlock()->getParentOp()))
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
  // Past this, one copy after another beats a chain of tests.
  constexpr size_t kMaxInputs = 8;
  if (op.getInputs().size() > kMaxInputs)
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
  if (!isScalarCode(op.getBody().front()))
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
  OpBuilder builder(result.getOwner());
  TensorBuilder b(builder, op ? op->getLoc() : result.getOwner()->getLoc());
  Value copy = gather(
      b, b.getShape(tensor), getElementTypeOrSelf(tensor),
      [&](ArrayRef<Size> position) { return b.extract(tensor, position); });
  result.set(b.cast(copy, tensor.getType()));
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
      Value result =
          TypeSwitch<Operation *, Value>(op)
              .Case<linalg::LinalgOp, tensor::ConcatOp, tensor::GenerateOp,
                    tensor::PadOp, tensor::ReshapeOp, tensor::SplatOp>(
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

    // CSE hashes no regions, and would compare each of these with all others.
    int64_t count = 0;
    function.walk([&](linalg::GenericOp op) {
      if (isGather(op))
        op->setAttr(kGatherAttr, Builder(op).getIndexAttr(count++));
    });

    RewritePatternSet patterns(&getContext());
    populateReadThroughViewPatterns(patterns);
    memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
    tensor::ExtractOp::getCanonicalizationPatterns(patterns, &getContext());
    (void)applyPatternsGreedily(function, std::move(patterns));
  }
};
} // namespace
