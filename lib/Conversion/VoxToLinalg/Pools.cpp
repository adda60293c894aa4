//===- Pools.cpp - What the pools and correlate1d compute -----------------===//
//
// A window is reduced one axis at a time. That takes fewer operations than
// reducing each window by itself, and rounds less.
//
//===----------------------------------------------------------------------===//

#include "Conversion/VoxToLinalg/Divisor.h"
#include "Conversion/VoxToLinalg/Lowerings.h"
#include "Conversion/VoxToLinalg/Windows.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::vox;

/// Rounds `sum / count` to the nearest, ties to even. Neither is negative.
static Value divideRounding(TensorBuilder &b, Value sum, Value count) {
  // A tie is the one case in which half of `count` is added in full, and only
  // an odd quotient needs that.
  Value one = b.constant(sum.getType(), 1);
  Value quotient = b.create<arith::DivUIOp>(sum, count);
  Value isOdd = b.create<arith::AndIOp>(quotient, one);
  Value half = b.create<arith::ShRUIOp>(
      b.add(b.create<arith::SubIOp>(count, one), isOdd), one);
  return b.create<arith::DivUIOp>(b.add(sum, half), count);
}

static Value averageIntegers(TensorBuilder &b, AvgPool3DOp op,
                             const Lowering &lowering,
                             ArrayRef<WindowAxis> axes) {
  bool isUnsigned = op.getType().getElementType().isUnsignedInteger();
  unsigned width = lowering.element.getIntOrFloatBitWidth(), bits = width;
  for (const WindowAxis &axis : axes)
    bits += llvm::Log2_64_Ceil(*axis.taps.getConstant());
  auto type = b.builder.getIntegerType(llvm::PowerOf2Ceil(bits));
  Value sums = b.convert(lowering.input, type, isUnsigned);
  for (const WindowAxis &axis : axes)
    sums = sumAlong(b, sums, axis);

  // Vectors divide integers only by constants. A float with two bits to spare
  // is as exact: no quotient is near enough to a tie to round to it.
  bool countsPadding = op.getCountIncludePad();
  bool isConstant = llvm::all_of(axes, [&](const WindowAxis &axis) {
    return axis.countsAllTaps(countsPadding);
  });
  for (FloatType exact : {b.builder.getF32Type(), b.builder.getF64Type()})
    if (!isConstant && bits + 2 <= exact.getFPMantissaWidth())
      return Divisor::ofWindows(b, axes, countsPadding, exact)
          .apply(b, sums, lowering.element, [&](Value sum, Value count) {
            Value mean = b.create<math::RoundEvenOp>(b.create<arith::DivFOp>(
                b.convert(sum, exact, isUnsigned), count));
            return b.convert(mean, lowering.element, isUnsigned);
          });

  // Signed elements are raised by an even number, until none is negative.
  double bias = isUnsigned ? 0 : std::ldexp(1, static_cast<int>(width) - 1);
  return Divisor::ofWindows(b, axes, countsPadding, type)
      .apply(b, sums, lowering.element, [&](Value sum, Value count) {
        Value raise = b.constant(type, bias);
        Value mean = divideRounding(
            b, b.add(sum, b.create<arith::MulIOp>(count, raise)), count);
        return b.convert(b.create<arith::SubIOp>(mean, raise),
                         lowering.element);
      });
}

Value vox::lower(TensorBuilder &b, AvgPool3DOp op, const Lowering &lowering) {
  WindowAxes axes = Window::ofPool(op).getAxes(lowering.inputShape);
  if (lowering.element.isInteger())
    return averageIntegers(b, op, lowering, axes);
  Type type = getSumType(lowering.element, 1);
  Value sums = b.convert(lowering.input, type);
  for (const WindowAxis &axis : axes)
    sums = sumAlong(b, sums, axis);
  return Divisor::ofWindows(b, axes, op.getCountIncludePad(), type)
      .divide(b, sums, lowering.element);
}

Value vox::lower(TensorBuilder &b, MaxPool3DOp op, const Lowering &lowering) {
  bool isUnsigned = op.getType().getElementType().isUnsignedInteger();
  Value maxima = lowering.input;
  for (const WindowAxis &axis : Window::ofPool(op).getAxes(lowering.inputShape))
    maxima = maxAlong(b, maxima, axis, isUnsigned);
  return maxima;
}

Value vox::lower(TensorBuilder &b, Correlate1DOp op, const Lowering &lowering) {
  Value weights = lowering.extraOperands.front();
  return correlateAlong(
      b, lowering.input, weights,
      getWindowAxis(op, lowering.inputShape, b.getShape(weights).front()));
}
