//===- Reduce.cpp - Reductions along axes ---------------------------------===//

#include "Arrays/ArrayBuilder.h"
#include "Utils/Scalar.h"

using namespace mlir;
using namespace mlir::vox;

static Scalar getNeutral(Reduction kind, Scalar like) {
  if (kind == Reduction::Min || kind == Reduction::Max)
    return getExtreme(like, kind == Reduction::Min);
  return like.like(kind == Reduction::Product ? 1 : 0);
}

static Scalar join(Reduction kind, Scalar x, Scalar y) {
  switch (kind) {
  case Reduction::Product:
    return x * y;
  case Reduction::Min:
    return min(x, y);
  case Reduction::Max:
    return max(x, y);
  default:
    return x + y;
  }
}

/// The type that keeps `count` elements of `type` from losing accuracy.
static Type getAccumulator(Reduction kind, Type type, Size count) {
  if (kind == Reduction::Mean && type.isInteger())
    return IntegerType::get(type.getContext(), 64);
  bool isSum = kind == Reduction::Sum || kind == Reduction::Mean;
  return isSum ? getSumType(type, count) : widen(type);
}

Size ArrayBuilder::accumulate(Reduction kind, Array &tensor,
                              ArrayRef<unsigned> axes, bool isUnsigned) {
  SmallVector<AffineExpr> position = getIdentity(tensor.value);
  Size count = 1;
  for (auto [i, axis] : llvm::enumerate(axes)) {
    count = count * std::exchange(tensor.shape[axis], 1);
    position[axis] = builder.getAffineDimExpr(tensor.getRank() + i);
  }
  if (axes.empty())
    return count;
  Type type = getAccumulator(kind, tensor.getElement(), count);
  Value neutral = getNeutral(kind, {this, zero(type), isUnsigned}).value;
  tensor.value = combine(
      tensor.value, {position}, fill(tensor.shape, neutral), [&](ValueRange x) {
        Scalar next{this, x[0], isUnsigned};
        if (next.isFloat())
          next.value = convertTerm(next.value, type);
        next = vox::convert(next, type, isUnsigned);
        return join(kind, {this, x[1], isUnsigned}, next).value;
      });
  return count;
}

Array ArrayBuilder::reduce(Reduction kind, const Array &input,
                           ArrayRef<bool> isReduced, bool keepsDims,
                           bool isUnsigned) {
  Shape shape;
  SmallVector<unsigned> axes;
  for (auto [axis, size, goes] : llvm::enumerate(input.shape, isReduced)) {
    if (goes)
      axes.push_back(axis);
    if (!goes || keepsDims)
      shape.push_back(goes ? 1 : size);
  }
  Array result = input;
  Size count = accumulate(kind, result, axes, isUnsigned);

  Type type = input.getElement();
  if (kind == Reduction::Mean || result.getElement() != type)
    result.value = map(result.value, type, [&](Value element) {
      Scalar total{this, element, isUnsigned};
      if (kind == Reduction::Mean)
        total =
            total /
            vox::convert({this, fromSize(count, builder.getI64Type()), false},
                         total.getType(), isUnsigned);
      return vox::convert(total, type, isUnsigned).value;
    });
  return toArray(reshape(result, shape), shape);
}

Array ArrayBuilder::sumTo(const Array &input, ArrayRef<Size> shape) {
  auto isOne = llvm::map_to_vector(shape, [](Size size) { return size.is(1); });
  Array sums = reduce(Reduction::Sum, input, isOne, /*keepsDims=*/true,
                      /*isUnsigned=*/false);
  // A dynamic size may prove to be 1, and to have been stretched too. Each
  // element then loops over that dimension, and otherwise the loop has one
  // iteration.
  Shape iterations;
  Size isDone = true;
  for (auto [from, to] : llvm::zip_equal(sums.shape, shape)) {
    Size matches = to.getConstant() ? true : from == to;
    iterations.push_back(select(matches, 1, from));
    isDone = isDone & matches;
  }
  if (isDone.is(1))
    return toArray(sums.value, shape);
  Type type = input.getElement(), wide = getSumType(type, kMaxElements);
  auto addUp = [&](ArrayRef<Size> position) {
    auto step = [&](ValueRange partial,
                    ArrayRef<Size> iteration) -> SmallVector<Value> {
      Shape at;
      for (auto [index, offset] : llvm::zip_equal(position, iteration))
        at.push_back(index + offset);
      Scalar term = vox::convert({this, extract(sums.value, at)}, wide, false);
      return {(Scalar{this, partial.front()} + term).value};
    };
    Value total = foldPositions(iterations, zero(wide), step).front();
    return vox::convert({this, total}, type, false).value;
  };
  return toArray(generate(shape, type,
                          [&](ArrayRef<Size> at) {
                            return choose(
                                isDone, [&] { return extract(sums.value, at); },
                                [&] { return addUp(at); });
                          }),
                 shape);
}
