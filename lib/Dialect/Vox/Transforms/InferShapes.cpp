//===- InferShapes.cpp - The most exact tensor types ----------------------===//
//
// A value that proves more exact than declared is cast back for its users, so
// the IR stays valid at each step:
//
//   %y = vox.avg_pool3d %x ... -> tensor<*xf32>
//
// becomes
//
//   %0 = vox.avg_pool3d %x ... -> tensor<1x2x2x2x1xf32>
//   %y = tensor.cast %0 : tensor<1x2x2x2x1xf32> to tensor<*xf32>
//
// A user that can take the exact type looks through the cast when its own turn
// comes, and a cast that is left without users goes at the end.
// Canonicalization would do some of this, but it also drops casts that have to
// be checked at run time.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Vox/IR/ShapeRule.h"
#include "Utils/Structured.h"
#include "Utils/TensorTypes.h"
#include "vox/Dialect/Vox/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {
#define GEN_PASS_DEF_INFERSHAPESPASS
#include "vox/Dialect/Vox/Transforms/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static bool isTensor(Value value) { return isa<TensorType>(value.getType()); }

/// Looks through casts that only forget sizes, and so can't fail.
static Value getExact(Value value) {
  while (auto cast = value.getDefiningOp<tensor::CastOp>()) {
    Type source = cast.getSource().getType();
    if (mergeShapes(source, value.getType()) != source)
      break;
    value = cast.getSource();
  }
  return value;
}

/// Gives `operand` the type `type`, which must be compatible.
static void convertOperand(OpOperand &operand, Type type) {
  Value value = getExact(operand.get());
  OpBuilder builder(operand.getOwner());
  if (value.getType() != type && operand.get().getType() != type)
    operand.set(tensor::CastOp::create(builder, operand.getOwner()->getLoc(),
                                       type, value));
  else if (value.getType() == type)
    operand.set(value);
}

static FailureOr<TensorType> mergeOrFail(Value value, Type inferred) {
  if (TensorType type = mergeShapes(value.getType(), inferred))
    return type;
  return emitError(value.getLoc(), "a tensor is declared as ")
         << value.getType() << ", but proves to be " << inferred;
}

/// Makes `value` as exact as `inferred`. If its op can't change its type, the
/// exact value is a cast of it.
static LogicalResult refine(Value value, Type inferred, bool inPlace = true) {
  FailureOr<TensorType> type = mergeOrFail(value, inferred);
  Type declared = value.getType();
  if (failed(type) || *type == declared)
    return type;
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(value.getUses()));
  OpBuilder builder(value.getContext());
  builder.setInsertionPointAfterValue(value);
  if (inPlace)
    value.setType(*type);
  else
    value = tensor::CastOp::create(builder, value.getLoc(), *type, value);
  Value back = tensor::CastOp::create(builder, value.getLoc(), declared, value);
  for (OpOperand *use : uses)
    use->set(back);
  return success();
}

static LogicalResult inferByRule(ShapeRuleOpInterface op) {
  for (OpOperand &operand : op->getOpOperands())
    operand.set(getExact(operand.get()));
  SizeBuilder sb(op.getLoc(), getErrorSubject(op));
  ShapeRule rule(sb);
  if (failed(rule.apply(op)))
    return failure();
  for (auto [result, shape] : llvm::zip_equal(op->getResults(), rule.results)) {
    auto type = cast<TensorType>(result.getType());
    if (shape && failed(refine(result, type.clone(getStaticShape(*shape)))))
      return failure();
  }
  return success();
}

/// For ops whose tensors all have one shape.
static LogicalResult inferElementwise(Operation *op) {
  Type shape = op->getResult(0).getType();
  for (Value operand : llvm::make_filter_range(op->getOperands(), isTensor)) {
    Type exact = getExact(operand).getType();
    Type merged = mergeShapes(shape, exact);
    if (!merged)
      return op->emitOpError("needs tensors of one shape, but has ")
             << shape << " and " << exact;
    shape = merged;
  }
  for (OpOperand &operand : op->getOpOperands())
    if (isTensor(operand.get()))
      convertOperand(operand, mergeShapes(operand.get().getType(), shape));
  return success(llvm::all_of(op->getResults(), [&](Value result) {
    return succeeded(refine(result, shape));
  }));
}

static LogicalResult inferCast(tensor::CastOp op) {
  Value source = getExact(op.getSource());
  FailureOr<TensorType> type = mergeOrFail(op, source.getType());
  if (failed(type))
    return failure();
  op.getSourceMutable().set(source);
  return *type == source.getType() ? success() : refine(op, *type);
}

static LogicalResult inferIf(scf::IfOp op) {
  for (OpResult result : op.getResults()) {
    if (!isTensor(result))
      continue;
    OpOperand &a = op.thenYield()->getOpOperand(result.getResultNumber());
    OpOperand &b = op.elseYield()->getOpOperand(result.getResultNumber());
    if (failed(refine(result, getCommonType(getExact(a.get()).getType(),
                                            getExact(b.get()).getType()))))
      return failure();
    convertOperand(a, result.getType());
    convertOperand(b, result.getType());
  }
  return success();
}

static LogicalResult inferReshape(tensor::ReshapeOp op) {
  op.getSourceMutable().set(getExact(op.getSource()));
  int64_t rank =
      cast<ShapedType>(getExact(op.getShape()).getType()).getDimSize(0);
  if (ShapedType::isDynamic(rank))
    return success();
  op.getShapeMutable().set(getExact(op.getShape()));
  SmallVector<int64_t> shape(rank, ShapedType::kDynamic);
  DenseIntElementsAttr constants;
  auto elements = op.getShape().getDefiningOp<tensor::FromElementsOp>();
  matchPattern(op.getShape(), m_Constant(&constants));
  for (auto [i, size] : llvm::enumerate(shape)) {
    int64_t known =
        constants  ? constants.getValues<APInt>()[i].getSExtValue()
        : elements ? getConstantIntValue(elements.getOperand(i)).value_or(-1)
                   : -1;
    size = known < 0 ? size : known;
  }
  // The op's own type stays unchecked until run time, where the error is clear.
  Type type = op.getResultType().clone(
      SmallVector<int64_t>(rank, ShapedType::kDynamic));
  return success(succeeded(refine(op, type)) &&
                 succeeded(refine(op, op.getResultType().clone(shape), false)));
}

/// Gives each result the shape of its init. Reifying would compute it from the
/// loops, which is wrong for a linalg op that writes only a part of its output.
static LogicalResult inferUpdate(DestinationStyleOpInterface op) {
  return success(llvm::all_of(op->getResults(), [&](OpResult result) {
    Value init = getExact(op.getTiedOpOperand(result)->get());
    return succeeded(refine(result, init.getType(), /*inPlace=*/false));
  }));
}

static LogicalResult inferByReifying(Operation *op) {
  Operation *previous = op->getPrevNode();
  OpBuilder builder(op);
  ReifiedRankedShapedTypeDims shapes;
  SmallVector<Type> types;
  if (succeeded(reifyResultShapes(builder, op, shapes)) &&
      shapes.size() == op->getNumResults())
    for (auto [type, shape] : llvm::zip_equal(op->getResultTypes(), shapes))
      types.push_back(cast<ShapedType>(type).clone(
          llvm::map_to_vector(shape, [](OpFoldResult size) {
            int64_t known = getConstantIntValue(size).value_or(-1);
            return known < 0 ? ShapedType::kDynamic : known;
          })));
  eraseDeadOpsBetween(previous, op);
  for (auto [result, type] : llvm::zip(op->getResults(), types))
    if (failed(refine(result, type, /*inPlace=*/false)))
      return failure();
  return success();
}

/// Folds arithmetic on sizes, so that the shapes built from it become static.
static void foldScalar(Operation *op) {
  if (isa<tensor::DimOp, tensor::RankOp>(op))
    op->setOperand(0, getExact(op->getOperand(0)));
  OpBuilder builder(op);
  SmallVector<Value> folded;
  if (failed(builder.tryFold(op, folded)) || folded.empty())
    return;
  op->replaceAllUsesWith(folded);
}

static LogicalResult infer(Operation *op) {
  if (op->getNumResults() == 0 || op->hasTrait<OpTrait::ConstantLike>())
    return success();
  if (llvm::all_of(op->getResultTypes(),
                   llvm::IsaPred<IndexType, IntegerType>) &&
      op->getNumRegions() == 0) {
    foldScalar(op);
    return success();
  }
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case(inferByRule)
      .Case(inferCast)
      .Case(inferIf)
      .Case(inferReshape)
      .Default([](Operation *op) {
        if (!llvm::all_of(op->getResults(), isTensor))
          return success();
        if (op->hasTrait<OpTrait::Elementwise>() || isa<tensor::BitcastOp>(op))
          return inferElementwise(op);
        if (auto structured = dyn_cast<linalg::LinalgOp>(op);
            structured && !hasPlainOutputs(structured))
          return inferUpdate(cast<DestinationStyleOpInterface>(op));
        bool isStatic = llvm::all_of(op->getResultTypes(), [](Type type) {
          return cast<TensorType>(type).hasStaticShape();
        });
        return isStatic ? success() : inferByReifying(op);
      });
}

/// Infers the types in the body of `function`, then its results and its calls.
static LogicalResult inferFunction(func::FuncOp function,
                                   ArrayRef<Operation *> users) {
  SmallVector<Operation *> ops;
  function.getBody().walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops)
    if (failed(infer(op)))
      return failure();

  auto returns = llvm::to_vector(function.getOps<func::ReturnOp>());
  if (returns.empty() || !llvm::all_of(users, llvm::IsaPred<func::CallOp>))
    return success();
  SmallVector<Type> types(function.getResultTypes());
  for (auto [i, type] : llvm::enumerate(types)) {
    if (!isa<TensorType>(type))
      continue;
    type = getExact(returns.front().getOperand(i)).getType();
    for (func::ReturnOp op : returns)
      type = getCommonType(type, getExact(op.getOperand(i)).getType());
    for (func::ReturnOp op : returns)
      convertOperand(op->getOpOperand(i), type);
    for (Operation *call : users)
      if (failed(refine(call->getResult(i), type)))
        return failure();
  }
  function.setType(FunctionType::get(function.getContext(),
                                     function.getArgumentTypes(), types));
  return success();
}

namespace {
struct InferShapes final : vox::impl::InferShapesPassBase<InferShapes> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    SymbolUserMap userMap(symbols, getOperation());
    auto functions = llvm::to_vector(getOperation().getOps<func::FuncOp>());
    // A function whose results become more exact sends its callers back to this
    // list. Types only ever gain sizes, so that ends.
    llvm::SetVector<Operation *> pending(functions.rbegin(), functions.rend());
    while (!pending.empty()) {
      auto function = cast<func::FuncOp>(pending.pop_back_val());
      ArrayRef<Operation *> users = userMap.getUsers(function);
      FunctionType before = function.getFunctionType();
      if (failed(inferFunction(function, users)))
        return signalPassFailure();
      if (function.getFunctionType() == before)
        continue;
      for (Operation *call : users)
        if (auto caller = call->getParentOfType<func::FuncOp>())
          pending.insert(caller);
    }

    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(
        [](tensor::CastOp cast) {
          if (cast->use_empty() && getExact(cast) != cast.getResult())
            cast.erase();
        });
  }
};
} // namespace
