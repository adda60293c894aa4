//===- RegularizeLinalg.cpp - Linalg ops with odd outputs -----------------===//
//
// Upstream takes a linalg op to write all of its outputs: it infers their sizes
// from the loops, and doesn't keep the elements that the body doesn't read.
// That is wrong for an output map such as (i) -> (2 * i). So the op is made to
// write a slice, all of which it does cover. If no slice fits, it becomes
// loops.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Upstream/Regularize.h"
#include "Utils/Structured.h"

using namespace mlir;
using namespace mlir::vox;

/// Whether `op` overwrites an output in a reduction loop, without reading it.
/// If that loop is empty the old elements must stay, but upstream takes them
/// for dead.
static bool mayLeaveUnread(linalg::LinalgOp op) {
  return llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
    return !op.payloadUsesValueFromOperand(&init) &&
           op.getMatchingIndexingMap(&init).getNumResults() < op.getNumLoops();
  });
}

namespace {
/// The part of an output that an op writes, and how the loops go over it.
struct Part {
  Shape offsets, sizes, strides;
  /// The dimensions that some loop moves along, and those loops.
  SmallVector<int64_t> shape;
  SmallVector<AffineExpr> loops;
};
} // namespace

/// Fails unless each result of `map` is a constant, or `a * loop + c` for a
/// loop of its own.
static FailureOr<Part> findPart(AffineMap map, ArrayRef<Size> loopSizes) {
  Part part;
  for (AffineExpr expr : map.getResults()) {
    std::optional<LinearExpr> linear = getLinear(expr, map.getNumDims());
    if (!linear)
      return failure();
    part.offsets.push_back(linear->constant);
    part.sizes.push_back(1);
    part.strides.push_back(1);
    size_t count = part.loops.size();
    for (auto [i, step] : llvm::enumerate(linear->steps)) {
      AffineExpr loop = getAffineDimExpr(i, map.getContext());
      if (step == 0)
        continue;
      if (part.loops.size() > count || llvm::is_contained(part.loops, loop))
        return failure();
      part.sizes.back() = loopSizes[i];
      part.strides.back() = step;
      part.shape.push_back(loopSizes[i].getStatic());
      part.loops.push_back(loop);
    }
  }
  return part;
}

/// Makes `op` work on slices of its outputs: (i, j) -> (2 * i, 0) writes every
/// second element of the first column.
static LogicalResult writeSlices(TensorBuilder &b, linalg::GenericOp op,
                                 ArrayRef<Size> loopSizes) {
  SmallVector<Part, 0> parts;
  for (OpOperand &init : op.getOutputsMutable()) {
    FailureOr<Part> part =
        findPart(op.getMatchingIndexingMap(&init), loopSizes);
    if (failed(part))
      return failure();
    parts.push_back(*part);
  }

  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (auto [part, init, result] :
       llvm::zip_equal(parts, op.getOutputsMutable(), op.getResults())) {
    Value whole = init.get();
    SmallVector<OpFoldResult> offsets = b.getMixed(part.offsets),
                              sizes = b.getMixed(part.sizes),
                              strides = b.getMixed(part.strides);
    auto type = cast<RankedTensorType>(whole.getType()).clone(part.shape);
    b.builder.setInsertionPoint(op);
    init.set(
        b.create<tensor::ExtractSliceOp>(type, whole, offsets, sizes, strides));
    maps[init.getOperandNumber()] =
        AffineMap::get(loopSizes.size(), 0, part.loops, op.getContext());
    result.setType(type);
    b.builder.setInsertionPointAfter(op);
    auto updated =
        b.create<tensor::InsertSliceOp>(result, whole, offsets, sizes, strides);
    result.replaceAllUsesExcept(updated, updated);
  }
  op.setIndexingMapsAttr(b.builder.getAffineMapArrayAttr(maps));
  return success();
}

/// Replaces `op` by loops that take one element at a time.
static void convertToLoops(TensorBuilder &b, linalg::LinalgOp op,
                           ArrayRef<Size> loopSizes) {
  SmallVector<Value> inits(op.getDpsInits());
  auto step = [&](ValueRange outputs, ArrayRef<Size> point) {
    auto getPosition = [&](OpOperand &operand) {
      return b.apply(op.getMatchingIndexingMap(&operand), point);
    };
    SmallVector<Value> elements;
    for (OpOperand *input : op.getDpsInputOperands())
      elements.push_back(op.isScalar(input)
                             ? input->get()
                             : b.extract(input->get(), getPosition(*input)));
    for (auto [init, output] :
         llvm::zip_equal(op.getDpsInitsMutable(), outputs))
      elements.push_back(b.extract(output, getPosition(init)));
    // The body of a linalg.map may have no argument for the output.
    elements.resize(op.getBlock()->getNumArguments());

    SmallVector<Value> results = b.inlineBody(*op.getBlock(), elements, point);
    for (auto [result, init, output] :
         llvm::zip_equal(results, op.getDpsInitsMutable(), outputs))
      result = b.insert(result, output, getPosition(init));
    return results;
  };
  b.replace(op, b.foldPositions(loopSizes, inits, step));
}

void vox::regularize(TensorBuilder &b, linalg::LinalgOp op) {
  bool needsLoops = hasTensorsInBody(op);
  if (!op.hasPureTensorSemantics() ||
      (!needsLoops && hasPlainOutputs(op) && !mayLeaveUnread(op)))
    return;
  Shape loopSizes = b.getLoopSizes(op);
  if (llvm::any_of(loopSizes, [](Size size) { return size.is(0); }))
    return b.replace(op, llvm::to_vector(op.getDpsInits()));

  auto generic = dyn_cast<linalg::GenericOp>(op.getOperation());
  if (generic && !hasPlainOutputs(op))
    needsLoops |= failed(writeSlices(b, generic, loopSizes));
  b.builder.setInsertionPoint(op);
  if (needsLoops || !hasPlainOutputs(op) || mayLeaveUnread(op))
    convertToLoops(b, op, loopSizes);
}
