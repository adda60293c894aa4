//===- InsertChecks.cpp - Run-time checks of upstream ops -----------------===//
//
// Upstream leaves an op's behaviour undefined if its dynamic sizes don't fit,
// as for a slice that reaches past its tensor. This puts a check in front of
// each such op. A requirement that the types decide costs nothing, or is an
// error here and now (see Utils/Size.h).
//
// Upstream's RuntimeVerifiableOpInterface covers some of these ops, but its
// asserts can't report the values that they found.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Checks/IndexingMaps.h"
#include "Conversion/Passes.h"
#include "Dialect/Runtime/Runtime.h"
#include "Utils/Inlining.h"
#include "Utils/Structured.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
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

static Size getRank(TensorBuilder &b, Value tensor) {
  return b.get(b.builder.createOrFold<tensor::RankOp>(b.loc, tensor));
}

static LogicalResult check(TensorBuilder &b, tensor::CastOp op) {
  if (!isRanked(op))
    return success();
  int64_t rank = op.getType().getRank();
  if (failed(requireEqual(b, "the rank", rank, getRank(b, op.getSource()))))
    return failure();
  Shape shape;
  for (int64_t dim : llvm::seq(rank))
    shape.push_back(b.get(
        b.builder.createOrFold<tensor::DimOp>(b.loc, op.getSource(), dim)));
  return b.requireDeclaredSizes(op.getType(), shape);
}

static LogicalResult check(TensorBuilder &b, tensor::ExpandShapeOp op) {
  Shape from = b.getShape(op.getSrc()), to = b.get(op.getMixedOutputShape());
  if (failed(b.requireValidShape(to)))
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
  return success(succeeded(b.requireValidShape(to)) &&
                 succeeded(b.requireDeclaredSizes(op.getType(), to)) &&
                 succeeded(requireReshape(b, b.getShape(op.getSource()), to)));
}

static LogicalResult check(TensorBuilder &b, tensor::PadOp op) {
  Shape shape = b.getShape(op.getSource());
  for (auto [i, size, low, high] : llvm::enumerate(
           shape, b.get(op.getMixedLowPad()), b.get(op.getMixedHighPad()))) {
    if (failed(
            b.require((-kMaxElements <= min(low, high)) &
                          (max(low, high) <= kMaxElements),
                      "the padding of dimension " + Twine(i) +
                          " must lie between -2^56 and 2^56, but is {} and {}",
                      {low, high})))
      return failure();
    size = size + low + high;
  }
  return success(succeeded(b.requireValidShape(shape)) &&
                 succeeded(b.requireDeclaredSizes(op.getType(), shape)));
}

static LogicalResult check(TensorBuilder &b, tensor::ConcatOp op) {
  if (failed(requireSameShape(b, op.getInputs(), op.getDim())))
    return failure();
  Shape shape = b.getShape(op.getInputs().front());
  for (Value input : op.getInputs().drop_front())
    shape[op.getDim()] = shape[op.getDim()] + b.getShape(input)[op.getDim()];
  return b.requireDeclaredSizes(op.getType(), shape);
}

template <typename Op>
static LogicalResult checkInsertion(TensorBuilder &b, Op op) {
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

static LogicalResult check(TensorBuilder &b, tensor::DimOp op) {
  Size dim = b.get(op.getIndex()), rank = getRank(b, op.getSource());
  return b.require((0 <= dim) & (dim < rank),
                   "the index must be below the rank, {}, but is {}",
                   {rank, dim});
}

static LogicalResult check(TensorBuilder &b, scf::ForOp op) {
  if (op.getUnsignedCmp())
    return success();
  Size step = b.toSize(op.getStep());
  return b.require(0 < step, "the step must be positive, but is {}", step);
}

static LogicalResult checkOp(Operation *op) {
  // The terminator of a scf.forall holds nothing but insertions.
  OpBuilder builder(isa<tensor::ParallelInsertSliceOp>(op) ? op->getParentOp()
                                                           : op);
  TensorBuilder b(builder, op->getLoc(), getErrorSubject(op),
                  rt::CheckOp::insert);
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<scf::ForOp, tensor::CastOp, tensor::ConcatOp, tensor::DimOp,
            tensor::ExpandShapeOp, tensor::PadOp, tensor::ReshapeOp>(
          [&](auto op) { return check(b, op); })
      .Case([&](linalg::LinalgOp op) { return checkIndexingMaps(b, op); })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [&](auto op) { return checkInsertion(b, op); })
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
        return b.requireValidShape(b.get(op.getMixedSizes()));
      })
      .Case<bufferization::AllocTensorOp, tensor::GenerateOp, tensor::SplatOp>(
          [&](auto op) {
            ReifiedRankedShapedTypeDims shapes;
            return success(
                succeeded(op.reifyResultShapes(builder, shapes)) &&
                succeeded(b.requireValidShape(b.get(shapes.front()))));
          })
      .Default([&](Operation *op) {
        return op->hasTrait<OpTrait::Elementwise>()
                   ? requireSameShape(b, op->getOperands())
                   : success();
      });
}

/// Replaces an `scf.if` or `scf.index_switch` on a constant by the region
/// taken.
static void inlineIfDecided(RewriterBase &rewriter,
                            RegionBranchOpInterface op) {
  Attribute selector;
  if (!matchPattern(op->getOperand(0), m_Constant(&selector)))
    return;
  SmallVector<RegionSuccessor> successors;
  op.getEntrySuccessorRegions(selector, successors);
  if (successors.size() != 1)
    return;
  Region *taken = successors.front().getSuccessor();
  if (!taken)
    return rewriter.eraseOp(op);
  replaceWithRegion(rewriter, op, *taken);
}

/// Erases the branches and loops that constants keep from running. Their
/// requirements may well be false: `if (6 < n) x[6]` is valid where n is 4.
static void eraseCodeThatNeverRuns(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](Operation *op) {
    if (isa<scf::IfOp, scf::IndexSwitchOp>(op))
      return inlineIfDecided(rewriter, cast<RegionBranchOpInterface>(op));
    // A step that may not be positive is left for its check.
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!loop || getConstantIntValue(loop.getStep()).value_or(0) <= 0)
      return;
    if (std::optional<APInt> trips = loop.getStaticTripCount();
        trips && trips->isZero())
      rewriter.replaceOp(loop, loop.getInitArgs());
  });
}

namespace {
struct InsertChecks final : vox::impl::InsertChecksPassBase<InsertChecks> {
  void runOnOperation() override {
    eraseCodeThatNeverRuns(getOperation());
    SmallVector<Operation *> ops;
    getOperation().getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      ops.push_back(op);
      // Scalar code that runs for each element isn't checked: a branch to an
      // error there would keep it from being vectorized.
      return isa<linalg::LinalgOp, tensor::GenerateOp, tensor::PadOp>(op) &&
                     !hasTensorsInBody(op)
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
