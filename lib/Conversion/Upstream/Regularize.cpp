//===- Regularize.cpp - Forms of ops that upstream gets wrong -------------===//
//
// Canonicalization and bufferization make assumptions that the verifiers don't
// enforce, and miscompile valid ops that break them. Each overload of
// regularize() says what one assumption is, and rewrites the ops that break it
// into others that mean the same. This has to run before the first
// canonicalization.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Upstream/Regularize.h"
#include "Conversion/Passes.h"
#include "Utils/Inlining.h"
#include "Utils/Structured.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {
#define GEN_PASS_DEF_REGULARIZEPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Bufferization doesn't look into the body of a tensor.generate, so one that
/// computes with tensors becomes loops.
static void regularize(TensorBuilder &b, tensor::GenerateOp op) {
  if (!hasTensorsInBody(op))
    return;
  Shape shape = b.get(getMixedValues(op.getType().getShape(),
                                     op.getDynamicExtents(), b.builder));
  auto step = [&](ValueRange tensor, ArrayRef<Size> at) -> SmallVector<Value> {
    Value element = b.inlineBody(op.getBody().front(), b.getValues(at)).front();
    return {b.insert(element, tensor.front(), at)};
  };
  Value empty = b.empty(shape, op.getType().getElementType());
  b.replace(op, b.foldPositions(shape, empty, step));
}

static bool mayBeNegative(OpFoldResult amount) {
  if (std::optional<int64_t> constant = getConstantIntValue(amount))
    return *constant < 0;
  auto max = cast<Value>(amount).getDefiningOp<arith::MaxSIOp>();
  return !max || !matchPattern(max.getRhs(), m_Zero());
}

/// Leaves only pads that add one value. Bufferization would write a source that
/// is cropped outside the result.
static void regularize(TensorBuilder &b, tensor::PadOp op) {
  if (op.getConstantPaddingValue() && !hasTensorsInBody(op) &&
      llvm::none_of(op.getMixedLowPad(), mayBeNegative) &&
      llvm::none_of(op.getMixedHighPad(), mayBeNegative))
    return;
  Value result = b.pad(op, [&](ArrayRef<Size> at) {
    return b.inlineBody(op.getRegion().front(), b.getValues(at)).front();
  });
  b.replace(op, result);
  b.builder.setInsertionPoint(result.getDefiningOp());
  regularize(b, result.getDefiningOp<linalg::LinalgOp>());
}

/// Groups each dimension in `dropped` with a neighbour. Other sizes of 1 must
/// stay, so upstream's helper is shown a shape in which only those are 1.
static SmallVector<ReassociationIndices>
getGroups(Builder &builder, const llvm::SmallBitVector &dropped) {
  SmallVector<OpFoldResult> sizes(dropped.size(), builder.getIndexAttr(0));
  for (unsigned dim : dropped.set_bits())
    sizes[dim] = builder.getIndexAttr(1);
  return *linalg::getReassociationMapForFoldingUnitDims(sizes);
}

/// Splits a slice that drops dimensions into a full one and a reshape. Where
/// two sizes are 1, upstream's folders disagree on which was dropped.
static void regularize(TensorBuilder &b, tensor::ExtractSliceOp op) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  if (dropped.none())
    return;
  Value slice = b.create<tensor::ExtractSliceOp>(
      op.getType().clone(op.getStaticSizes()), op.getSource(),
      op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides());
  b.replace(op, b.create<tensor::CollapseShapeOp>(slice,
                                                  getGroups(b.builder, dropped))
                    .getResult());
}

static void regularize(TensorBuilder &b, tensor::InsertSliceOp op) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  if (dropped.any())
    op.getSourceMutable().set(b.create<tensor::ExpandShapeOp>(
        op.getType().clone(op.getStaticSizes()), op.getSource(),
        getGroups(b.builder, dropped), op.getMixedSizes()));
}

/// Upstream's patterns need an operand for exactly the dynamic sizes of the
/// type.
static void regularize(TensorBuilder &b, tensor::ExpandShapeOp op) {
  if (op.getStaticOutputShape() != op.getType().getShape())
    b.replace(op, b.expand(op.getSrc(), op.getResultType(),
                           op.getReassociationIndices(),
                           b.get(op.getMixedOutputShape())));
}

/// Whether `tensor` is `start`, with some elements changed.
static bool isUpdateOf(Value tensor, Value start) {
  while (tensor != start) {
    auto result = dyn_cast<OpResult>(tensor);
    if (auto op = tensor.getDefiningOp<DestinationStyleOpInterface>())
      tensor = op.getTiedOpOperand(result)->get();
    // An inner loop is still a scf.for only if it keeps its sizes.
    else if (auto loop = tensor.getDefiningOp<scf::ForOp>())
      tensor = loop.getTiedLoopInit(result)->get();
    else
      return false;
  }
  return true;
}

/// Canonicalization takes a tensor that an scf.for carries to keep the sizes
/// that it has at the start. It assumes no such thing of an scf.while, so a
/// loop whose tensors may grow or shrink becomes one.
static void regularize(TensorBuilder &b, scf::ForOp op) {
  auto keepsSizes = [](Value carried, Value yielded) {
    auto type = dyn_cast<TensorType>(carried.getType());
    return !type || type.hasStaticShape() || isUpdateOf(yielded, carried);
  };
  if (llvm::all_of_zip(op.getRegionIterArgs(), op.getYieldedValues(),
                       keepsSizes))
    return;
  SmallVector<Value> inits{op.getLowerBound()};
  llvm::append_range(inits, op.getInits());
  auto loop = b.create<scf::WhileOp>(
      ValueRange(inits).getTypes(), inits,
      [&](OpBuilder &, Location, ValueRange carried) {
        Value goesOn = b.create<arith::CmpIOp>(
            op.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                : arith::CmpIPredicate::slt,
            carried.front(), op.getUpperBound());
        b.create<scf::ConditionOp>(goesOn, carried);
      },
      nullptr);
  Value step = op.getStep();
  loop.getAfter().takeBody(op.getRegion());
  b.builder.setInsertionPoint(loop.getYieldOp());
  Value next = b.create<arith::AddIOp>(loop.getAfterArguments().front(), step);
  loop.getYieldOp()->insertOperands(0, next);
  b.replace(op, loop.getResults().drop_front());
}

/// Fills `body` with branches among `regions`. The last needs none of `cases`.
/// Halving keeps them shallow: later passes take time with the depth.
static void branchAmong(TensorBuilder &b, scf::IndexSwitchOp op, Region &body,
                        ArrayRef<int64_t> cases, ArrayRef<Region *> regions) {
  if (regions.size() == 1)
    return body.takeBody(*regions.front());
  b.builder.createBlock(&body);
  size_t half = regions.size() / 2;
  Size isInFirstHalf = b.get(op.getArg()) == cases.front();
  for (int64_t value : cases.slice(1, half - 1))
    isInFirstHalf = isInFirstHalf | (b.get(op.getArg()) == value);
  auto branch =
      b.create<scf::IfOp>(op.getResultTypes(), b.getCondition(isInFirstHalf));
  b.create<scf::YieldOp>(branch.getResults());
  branchAmong(b, op, branch.getThenRegion(), cases, regions.take_front(half));
  branchAmong(b, op, branch.getElseRegion(), cases.drop_front(half),
              regions.drop_front(half));
}

/// Bufferization doesn't see that a result of a switch may be a tensor from
/// outside it, and writes over that. It does see it for scf.if.
static void regularize(TensorBuilder &b, scf::IndexSwitchOp op) {
  if (llvm::none_of(op.getResultTypes(), llvm::IsaPred<TensorType>))
    return;
  SmallVector<Region *> regions(llvm::make_pointer_range(op.getCaseRegions()));
  regions.push_back(&op.getDefaultRegion());
  Region body;
  branchAmong(b, op, body, op.getCases(), regions);
  IRRewriter rewriter(op);
  replaceWithRegion(rewriter, op, body);
}

namespace {
struct Regularize final : vox::impl::RegularizePassBase<Regularize> {
  void runOnOperation() override {
    OpBuilder builder(&getContext());
    TensorBuilder b(builder, getOperation().getLoc());
    auto rewrite = [&](auto op) {
      builder.setInsertionPoint(op);
      b.moveTo(op->getLoc(), "");
      regularize(b, op);
    };
    getOperation().walk([&](Operation *op) {
      TypeSwitch<Operation *>(op)
          .Case<linalg::LinalgOp, scf::ForOp, scf::IndexSwitchOp,
                tensor::ExpandShapeOp, tensor::GenerateOp, tensor::PadOp>(
              rewrite);
    });
    // Some of those have become slices.
    getOperation().walk([&](Operation *op) {
      TypeSwitch<Operation *>(op)
          .Case<tensor::ExtractSliceOp, tensor::InsertSliceOp>(rewrite);
    });
  }
};
} // namespace
