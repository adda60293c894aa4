//===- InsertChecks.cpp - Run-time checks of upstream ops -----------------===//
//
// Upstream's RuntimeVerifiableOpInterface covers some of these ops, but its
// asserts can't report the values that they found.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Passes.h"
#include "Dialect/Runtime/Runtime.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {
#define GEN_PASS_DEF_INSERTCHECKSPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static bool isRanked(Value value) {
  return isa<RankedTensorType>(value.getType());
}

static LogicalResult requireEqual(TensorBuilder &b, const Twine &what,
                                  Size expected, Size found) {
  return b.require(found == expected, what + " must be {}, but is {}",
                   {expected, found});
}

/// Requires the static sizes in the type of `result` to be those of `shape`.
static LogicalResult requireDeclared(TensorBuilder &b, Value result,
                                     ArrayRef<Size> shape) {
  ArrayRef<int64_t> declared = cast<ShapedType>(result.getType()).getShape();
  for (auto [i, size, promised] : llvm::enumerate(shape, declared))
    if (ShapedType::isStatic(promised) &&
        failed(b.require(size == promised,
                         "result dimension " + Twine(i) +
                             " is declared as {}, but is {}",
                         {promised, size})))
      return failure();
  return success();
}

static LogicalResult requireSlice(TensorBuilder &b, Value tensor,
                                  OffsetSizeAndStrideOpInterface slice) {
  for (auto [i, extent, offset, size, stride] : llvm::enumerate(
           b.getShape(tensor), b.get(slice.getMixedOffsets()),
           b.get(slice.getMixedSizes()), b.get(slice.getMixedStrides()))) {
    // Dividing the room, instead of multiplying the steps, can't overflow.
    Size room = select(stride < 0, offset, extent - 1 - offset);
    Size fits =
        (stride == 0) | (size - 1 <= room / max(max(stride, 0 - stride), 1));
    Size startsInside = (0 <= offset) & (offset < extent);
    if (failed(b.require((size == 0) | ((0 < size) & startsInside & fits),
                         "the slice must lie inside dimension " + Twine(i) +
                             ", of size {}, but takes {} elements from offset "
                             "{} with stride {}",
                         {extent, size, offset, stride})))
      return failure();
  }
  return success();
}

static LogicalResult requirePosition(TensorBuilder &b, Value tensor,
                                     ValueRange position) {
  for (auto [i, extent, value] :
       llvm::enumerate(b.getShape(tensor), position)) {
    Size index = b.get(value);
    if (failed(b.require((0 <= index) & (index < extent),
                         "index " + Twine(i) +
                             " must lie inside a dimension of size {}, but is "
                             "{}",
                         {extent, index})))
      return failure();
  }
  return success();
}

/// Requires the ranked tensors among `operands` to agree, except in `freeDim`.
static LogicalResult requireSameShape(TensorBuilder &b, ValueRange operands,
                                      std::optional<size_t> freeDim = {}) {
  std::optional<Shape> first;
  for (auto [i, operand] : llvm::enumerate(operands)) {
    if (!isRanked(operand))
      continue;
    Shape shape = b.getShape(operand);
    if (!first)
      first = shape;
    for (auto [dim, expected, found] : llvm::enumerate(*first, shape))
      if (dim != freeDim &&
          failed(requireEqual(
              b, "dimension " + Twine(dim) + " of operand " + Twine(i),
              expected, found)))
        return failure();
  }
  return success();
}

static LogicalResult requireReshape(TensorBuilder &b, ArrayRef<Size> from,
                                    ArrayRef<Size> to) {
  Size elements = product(from);
  Shape values{elements};
  llvm::append_range(values, to);
  return b.require(elements == saturatingProduct(to),
                   "{} elements can't be reshaped to " +
                       getShapePlaceholders(to.size()),
                   values);
}

static LogicalResult check(TensorBuilder &b, tensor::CastOp op) {
  if (!isRanked(op.getSource()) || !isRanked(op))
    return success();
  return requireDeclared(b, op, b.getShape(op.getSource()));
}

static LogicalResult check(TensorBuilder &b, tensor::ExpandShapeOp op) {
  Shape from = b.getShape(op.getSrc()), to = b.get(op.getMixedOutputShape());
  if (failed(b.requireShape(to)))
    return failure();
  for (auto [size, group] : llvm::zip(from, op.getReassociationIndices()))
    if (failed(requireReshape(b, size,
                              ArrayRef(to).slice(group.front(), group.size()))))
      return failure();
  return success();
}

static LogicalResult check(TensorBuilder &b, tensor::ReshapeOp op) {
  if (!isRanked(op.getSource()) || !isRanked(op))
    return success();
  Shape to;
  for (int64_t i : llvm::seq(op.getResultType().getRank()))
    to.push_back(b.toSize(b.builder.createOrFold<tensor::ExtractOp>(
        b.loc, op.getShape(), b.getValue(i))));
  return success(succeeded(b.requireShape(to)) &&
                 succeeded(requireDeclared(b, op, to)) &&
                 succeeded(requireReshape(b, b.getShape(op.getSource()), to)));
}

static LogicalResult check(TensorBuilder &b, tensor::PadOp op) {
  Shape shape = b.getShape(op.getSource());
  for (auto [i, size, low, high] : llvm::enumerate(
           shape, b.get(op.getMixedLowPad()), b.get(op.getMixedHighPad()))) {
    if (failed(
            b.require((0 <= min(low, high)) & (max(low, high) <= kMaxElements),
                      "the padding of dimension " + Twine(i) +
                          " must lie between 0 and 2^56, but is {} and {}",
                      {low, high})))
      return failure();
    size = size + low + high;
  }
  return success(succeeded(b.requireShape(shape)) &&
                 succeeded(requireDeclared(b, op, shape)));
}

static LogicalResult check(TensorBuilder &b, tensor::ConcatOp op) {
  if (failed(requireSameShape(b, op.getInputs(), op.getDim())))
    return failure();
  Shape shape = b.getShape(op.getInputs().front());
  for (Value input : op.getInputs().drop_front())
    shape[op.getDim()] = shape[op.getDim()] + b.getShape(input)[op.getDim()];
  return requireDeclared(b, op, shape);
}

static LogicalResult check(TensorBuilder &b, tensor::InsertSliceOp op) {
  Shape source = b.getShape(op.getSource());
  llvm::SmallBitVector dropped = op.getDroppedDims();
  unsigned dim = 0;
  for (auto [i, size] : llvm::enumerate(b.get(op.getMixedSizes())))
    if (!dropped[i] &&
        failed(requireEqual(b, "size " + Twine(i) + " of the slice",
                            source[dim++], size)))
      return failure();
  return requireSlice(b, op.getDest(), op);
}

/// Evaluates sums of constants and multiples of dimensions at `position`.
static std::optional<Size> evaluate(AffineExpr expr, ArrayRef<Size> position) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return position[dim.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  bool isSum = expr.getKind() == AffineExprKind::Add;
  if (!isSum && expr.getKind() != AffineExprKind::Mul)
    return std::nullopt;
  auto binary = cast<AffineBinaryOpExpr>(expr);
  std::optional<Size> lhs = evaluate(binary.getLHS(), position);
  std::optional<Size> rhs = evaluate(binary.getRHS(), position);
  if (!lhs || !rhs)
    return std::nullopt;
  return isSum ? *lhs + *rhs : *lhs * *rhs;
}

static LogicalResult check(TensorBuilder &b, linalg::LinalgOp op) {
  if (!op.hasDynamicShape() || !op.hasPureTensorSemantics())
    return success();
  Shape loops, last;
  Size isEmpty = false;
  for (Range range : op.createLoopRanges(b.builder, b.loc)) {
    loops.push_back(b.get(range.size));
    last.push_back(loops.back() - 1);
    isEmpty = isEmpty | (loops.back() == 0);
  }
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isRanked(operand.get()))
      continue;
    for (auto [dim, size, expr] :
         llvm::enumerate(b.getShape(operand.get()),
                         op.getMatchingIndexingMap(&operand).getResults())) {
      std::string what = ("dimension " + Twine(dim) + " of operand " +
                          Twine(operand.getOperandNumber()))
                             .str();
      if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
        if (failed(requireEqual(b, what, loops[loop.getPosition()], size)))
          return failure();
      } else if (std::optional<Size> index = evaluate(expr, last)) {
        if (failed(b.require(isEmpty | (*index < size),
                             what + " must hold index {}, but has size {}",
                             {*index, size})))
          return failure();
      }
    }
  }
  return success();
}

static LogicalResult checkOp(Operation *op) {
  OpBuilder builder(op);
  TensorBuilder b(builder, op->getLoc(),
                  SizeBuilder::describe(op->getName().getStringRef()),
                  rt::CheckOp::insert);
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<tensor::CastOp, tensor::ConcatOp, tensor::ExpandShapeOp,
            tensor::InsertSliceOp, tensor::PadOp, tensor::ReshapeOp,
            linalg::LinalgOp>([&](auto op) { return check(b, op); })
      .Case([&](tensor::ExtractSliceOp op) {
        return requireSlice(b, op.getSource(), op);
      })
      .Case([&](tensor::ExtractOp op) {
        return requirePosition(b, op.getTensor(), op.getIndices());
      })
      .Case([&](tensor::InsertOp op) {
        return requirePosition(b, op.getDest(), op.getIndices());
      })
      .Case([&](tensor::EmptyOp op) {
        return b.requireShape(b.get(op.getMixedSizes()));
      })
      .Case<tensor::GenerateOp, tensor::SplatOp>([&](auto op) {
        ReifiedRankedShapedTypeDims shapes;
        return success(succeeded(op.reifyResultShapes(builder, shapes)) &&
                       succeeded(b.requireShape(b.get(shapes.front()))));
      })
      .Default([&](Operation *op) {
        return op->hasTrait<OpTrait::Elementwise>()
                   ? requireSameShape(b, op->getOperands())
                   : success();
      });
}

namespace {
struct InsertChecks final : vox::impl::InsertChecksPassBase<InsertChecks> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      ops.push_back(op);
      // Bodies that run for each element are their author's business.
      return isa<linalg::LinalgOp, tensor::GenerateOp, tensor::PadOp>(op)
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });
    for (Operation *op : ops) {
      Operation *previous = op->getPrevNode();
      if (failed(checkOp(op)))
        return signalPassFailure();
      eraseDeadOpsBetween(previous, op);
    }
  }
};
} // namespace
