//===- Windows.cpp - Windows along one axis of a tensor -------------------===//

#include "Conversion/VoxToLinalg/Windows.h"
#include "Dialect/Vox/IR/Elements.h"

using namespace mlir;
using namespace mlir::vox;

Value vox::padForWindows(TensorBuilder &b, Value tensor,
                         ArrayRef<WindowAxis> axes, Value padding) {
  Shape before(cast<ShapedType>(tensor.getType()).getRank(), 0), after = before;
  for (const WindowAxis &axis : axes) {
    before[axis.dim] = axis.before;
    after[axis.dim] = axis.after + axis.overhang;
  }
  return b.pad(tensor, before, after, padding);
}

static TensorBuilder::Slide getSlide(const WindowAxis &axis) {
  return {axis.dim, axis.outputSize, *axis.taps.getConstant(), axis.stride,
          axis.dilation};
}

Value vox::sumAlong(TensorBuilder &b, Value tensor, const WindowAxis &axis) {
  if (axis.isIdentity())
    return tensor;
  Type type = getElementTypeOrSelf(tensor);
  Type sumType = getSumType(type, axis.taps);
  // Adding to -0.0 changes nothing, so the first addition folds away.
  Value initial = b.constant(sumType, -0.0);
  Value sums = b.reduceWindows(padForWindows(b, tensor, axis), getSlide(axis),
                               initial, [&](Value sum, Value x) {
                                 return b.add(sum, b.convertTerm(x, sumType));
                               });
  return b.convert(sums, type);
}

Value vox::maxAlong(TensorBuilder &b, Value tensor, const WindowAxis &axis,
                    bool isUnsigned) {
  if (axis.isIdentity())
    return tensor;
  Type type = getElementTypeOrSelf(tensor);
  Value lowest =
      isUnsigned ? b.zero(type) : b.create<arith::ConstantOp>(getLowest(type));
  return b.reduceWindows(padForWindows(b, tensor, axis, lowest), getSlide(axis),
                         lowest, [&](Value most, Value x) -> Value {
                           if (isa<FloatType>(type))
                             return b.create<arith::MaximumFOp>(most, x);
                           if (isUnsigned)
                             return b.create<arith::MaxUIOp>(most, x);
                           return b.create<arith::MaxSIOp>(most, x);
                         });
}

Value vox::correlateAlong(TensorBuilder &b, Value tensor, Value weights,
                          const WindowAxis &axis) {
  assert(axis.before.is(0) && axis.after.is(0) && axis.dilation == 1 &&
         "expected a plain window");
  Type type = getElementTypeOrSelf(tensor), wide = getSumType(type, 1);
  Type sumType = getSumType(type, axis.taps);
  SmallVector<AffineExpr> source = b.getIdentity(tensor);
  AffineExpr tap = b.builder.getAffineDimExpr(source.size());
  source[axis.dim] = source[axis.dim] * axis.stride + tap;
  Value initial = b.fill(getOutputShape(b.getShape(tensor), axis),
                         b.constant(sumType, -0.0));
  Value sums =
      b.combine({tensor, weights}, {source, {tap}}, initial, [&](ValueRange x) {
        Value element = b.convert(x[0], wide);
        Value term = b.create<arith::MulFOp>(element, b.convert(x[1], wide));
        return b.add(x[2], b.convertTerm(term, sumType));
      });
  return b.convert(sums, type);
}

bool vox::isAlongRow(ArrayRef<Size> shape, unsigned dim) {
  constexpr int64_t kLongRow = 64;
  ArrayRef<Size> inner = shape.drop_front(dim + 1);
  if (std::optional<int64_t> length = product(inner).getConstant())
    return *length < kLongRow;
  return llvm::count_if(inner, [](Size size) { return !size.is(1); }) == 1;
}
