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
        return b.create<arith::AddFOp>(sum, b.convert(x, sumType));
      });
  return convertElements(b, sums, type);
}

Value vox::lower(TensorBuilder &b, AvgPool3DOp op, const Lowering &lowering) {
  SizeBuilder unchecked(b.builder, b.loc);
  auto axes = *Window(op).resolve(unchecked, lowering.inputShape);
  Type type =
      lowering.element.isF64() ? lowering.element : b.builder.getF32Type();

  Value sums = convertElements(b, lowering.input, type);
  // Each axis has one count for all its outputs, or a tensor of counts.
  SmallVector<Value> counts;
  for (const WindowAxis &axis : axes) {
    if (axis.taps > 1 || axis.stride > 1 || !(axis.before + axis.after).is(0))
      sums = sumAlong(b, sums, axis);
    auto count = [&](ArrayRef<Size> output) {
      Size taps = axis.getDivisor(output.front(), op.getCountIncludePad());
      return b.convert(b.fromSize(taps, b.builder.getI64Type()), type);
    };
    counts.push_back(axis.countsAllTaps(op.getCountIncludePad())
                         ? count(Size(0))
                         : b.generate(axis.outputSize, type, count));
  }

  return b.generate(
      lowering.resultShape, lowering.element, [&](ArrayRef<Size> position) {
        Value divisor;
        for (auto [axis, count] : llvm::zip_equal(axes, counts)) {
          Value factor = isa<TensorType>(count.getType())
                             ? b.extract(count, position[axis.dim])
                             : count;
          divisor = divisor ? b.create<arith::MulFOp>(divisor, factor) : factor;
        }
        Value sum = b.extract(sums, position);
        return b.convert(b.create<arith::DivFOp>(sum, divisor),
                         lowering.element);
      });
}
