//===- Pools.cpp - What the pools and correlate1d compute -----------------===//
//
// A pool is separable: the sum of a box is the sum along its width of the sums
// along its height of the sums along its depth, and so is a maximum. So a
// window is reduced one axis at a time, by three linalg ops. Neighbouring
// windows share the partial sums, and a 9x9x9 mean takes 27 additions for each
// element instead of 729. Shorter sums also round less.
//
// A running sum, which adds the tap that enters and subtracts the one that
// leaves, would be cheaper still. But a NaN or a huge value would then spoil
// all the windows after it.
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
  // Adding `(count - 1) / 2` before the division rounds a tie down, and adding
  // `count / 2` rounds it up. The second is right if the quotient is odd.
  Value one = b.constant(sum.getType(), 1);
  Value quotient = b.create<arith::DivUIOp>(sum, count);
  Value isOdd = b.create<arith::AndIOp>(quotient, one);
  Value half = b.create<arith::ShRUIOp>(
      b.add(b.create<arith::SubIOp>(count, one), isOdd), one);
  return b.create<arith::DivUIOp>(b.add(sum, half), count);
}

/// Integers are summed in a type that can't overflow: each doubling of the taps
/// takes one more bit.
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

  // Processors can't divide vectors of integers, so LLVM vectorizes only a
  // division by a constant. For any other divisor, a float with two bits to
  // spare is as exact: no quotient is near enough to a tie to round to it.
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

  // divideRounding() needs a sum that isn't negative. So signed elements are
  // raised until none is, and the mean is lowered again. The bias is even,
  // which leaves ties going the same way.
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
