//===- AvgPool3D.cpp - What avg_pool3d computes ---------------------------===//
//
// A window's sum is taken one axis at a time. That takes fewer additions than
// summing each window by itself, and rounds less.
//
//===----------------------------------------------------------------------===//

#include "Conversion/VoxToLinalg/Lowerings.h"

using namespace mlir;
using namespace mlir::vox;

static Value convertElements(TensorBuilder &b, Value tensor, Type type) {
  if (getElementTypeOrSelf(tensor) == type)
    return tensor;
  return b.map(tensor, type, [&](Value x) { return b.convert(x, type); });
}

static Value sumAlong(TensorBuilder &b, Value tensor, const WindowAxis &axis) {
  Type type = getElementTypeOrSelf(tensor);
  Type sumType = getSumType(type, axis.taps);
  // Adding to -0.0 changes nothing, so the first addition folds away.
  Value initial =
      b.create<arith::ConstantOp>(b.builder.getFloatAttr(sumType, -0.0));
  Value sums = b.reduceWindows(
      padForWindows(b, tensor, axis),
      {axis.dim, axis.outputSize, axis.taps, axis.stride, axis.dilation},
      initial, [&](Value sum, Value x) -> Value {
        return b.create<arith::AddFOp>(sum, b.convertTerm(x, sumType));
      });
  return convertElements(b, sums, type);
}

/// The divisor of each window along `axis`, as the same sum over ones. A
/// compiler then sees that it is constant away from the borders.
static Value countTaps(TensorBuilder &b, WindowAxis axis, bool countsPadding,
                       Type type) {
  axis.dim = 0;
  if (countsPadding) {
    axis.inputSize = axis.before + axis.inputSize + axis.after;
    axis.before = axis.after = 0;
  }
  Value one = b.create<arith::ConstantOp>(b.builder.getFloatAttr(type, 1));
  Value counts = sumAlong(b, b.fill(axis.inputSize, one), axis);
  return b.map(counts, type, [&](Value count) -> Value {
    Value isMore =
        b.create<arith::CmpFOp>(arith::CmpFPredicate::OGT, count, one);
    return b.create<arith::SelectOp>(isMore, count, one);
  });
}

Value vox::lower(TensorBuilder &b, AvgPool3DOp op, const Lowering &lowering) {
  SizeBuilder unchecked(b.builder, b.loc);
  auto axes = *Window(op).resolve(unchecked, lowering.inputShape);
  Type type =
      lowering.element.isF64() ? lowering.element : b.builder.getF32Type();

  // After the sums come the counts of the axes whose windows differ in that.
  SmallVector<Value> inputs{convertElements(b, lowering.input, type)};
  SmallVector<SmallVector<AffineExpr>> positions{llvm::to_vector(
      b.builder.getMultiDimIdentityMap(lowering.resultShape.size())
          .getResults())};
  double taps = 1;
  for (const WindowAxis &axis : axes) {
    if (axis.taps > 1 || axis.stride > 1 || !(axis.before + axis.after).is(0))
      inputs.front() = sumAlong(b, inputs.front(), axis);
    if (axis.countsAllTaps(op.getCountIncludePad())) {
      taps *= static_cast<double>(axis.taps);
      continue;
    }
    inputs.push_back(countTaps(b, axis, op.getCountIncludePad(), type));
    positions.push_back({b.builder.getAffineDimExpr(axis.dim)});
  }

  return b.combine(
      inputs, positions, b.empty(lowering.resultShape, lowering.element),
      [&](ValueRange x) {
        Value divisor =
            b.create<arith::ConstantOp>(b.builder.getFloatAttr(type, taps));
        for (Value count : x.drop_front().drop_back())
          divisor = b.create<arith::MulFOp>(count, divisor);
        return b.convert(b.create<arith::DivFOp>(x.front(), divisor),
                         lowering.element);
      });
}
