//===- Broadcast.cpp - NumPy's broadcasting -------------------------------===//

#include "Arrays/ArrayBuilder.h"

#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::vox;

/// The sizes of arguments, and the like, that `size` is the broadcast of.
ArrayBuilder::Sources ArrayBuilder::getSources(Size size) {
  Value value = getValue(size);
  return broadcasts.sources.lookup_or(value,
                                      Sources{value.getAsOpaquePointer()});
}

/// The size that `a` and `b` broadcast to. For dynamic sizes that is a new
/// value, which nothing shows to be equal to any other. But broadcasting
/// behaves as a union: that of a with (a with b) is that of a with b. So each
/// result remembers its set of sources, and equal sets get one value. Most ops
/// are then seen to need no broadcast.
FailureOr<Size> ArrayBuilder::broadcastSizes(Size a, Size b, size_t dim) {
  if (dynamicSizes == DynamicSizes::MustMatch && !a.is(1) && !b.is(1)) {
    if (failed(require(a == b,
                       "can't broadcast size {} with {} in dimension " +
                           Twine(dim),
                       {a, b})))
      return failure();
    return b.getConstant() ? b : a;
  }
  if (dynamicSizes == DynamicSizes::MustMatch)
    return a.is(1) ? b : a;
  Sources both;
  if (!a.getConstant() && !b.getConstant()) {
    both = getSources(a);
    llvm::set_union(both, getSources(b));
    for (Size size : {a, b})
      if (getSources(size).size() == both.size())
        return size;
    if (auto found = broadcasts.sizes.find(both);
        found != broadcasts.sizes.end())
      return found->second;
  }
  if (failed(require((a == b) | (a == 1) | (b == 1),
                     "sizes must be equal or 1 to broadcast, but are {} and {} "
                     "in dimension " +
                         Twine(dim),
                     {a, b})))
    return failure();
  if (b.getConstant())
    return b.is(1) ? a : b;
  Size size = select(a == 1, b, a);
  if (!both.empty()) {
    broadcasts.sources[getValue(size)] = both;
    broadcasts.sizes[both] = size;
  }
  return size;
}

FailureOr<Shape> ArrayBuilder::broadcastShapes(ArrayRef<Shape> shapes) {
  Shape result;
  for (const Shape &shape : shapes) {
    if (shape.size() > result.size())
      result.insert(result.begin(), shape.size() - result.size(), 1);
    size_t first = result.size() - shape.size();
    for (auto [i, b] : llvm::enumerate(shape)) {
      FailureOr<Size> size = broadcastSizes(result[first + i], b, first + i);
      if (failed(size))
        return failure();
      result[first + i] = *size;
    }
  }
  return result;
}

std::pair<Value, SmallVector<AffineExpr>>
ArrayBuilder::broadcast(const Array &tensor, ArrayRef<Size> shape,
                        size_t kept) {
  Shape full = tensor.shape, steps(full.size(), 1);
  size_t first = shape.size() + kept - full.size();
  SmallVector<AffineExpr> position;
  Size isFull = true;
  for (auto [i, size] :
       llvm::enumerate(MutableArrayRef(full).drop_back(kept))) {
    if (size.is(1) && !shape[first + i].is(1)) {
      position.push_back(builder.getAffineConstantExpr(0));
      continue;
    }
    position.push_back(builder.getAffineDimExpr(first + i));
    Size matches = dynamicSizes == DynamicSizes::MustMatch
                       ? Size(true)
                       : size == shape[first + i];
    isFull = isFull & matches;
    steps[i] = select(matches, 1, 0);
    size = matches.is(1) ? size : shape[first + i];
  }
  if (isFull.is(1))
    return {tensor.value, position};

  // An affine map can't say that a dynamic size may turn out to be 1. So the
  // tensor is read at `index * step`, with a step of 0 where it stretches. The
  // usual case, where nothing does, has a branch of its own without that
  // product.
  Value repeated = generate(full, tensor.getElement(), [&](ArrayRef<Size> at) {
    return choose(
        isFull, [&] { return extract(tensor.value, at); },
        [&] {
          Shape source;
          for (auto [index, step] : llvm::zip_equal(at, steps))
            source.push_back(index * step);
          return extract(tensor.value, source);
        });
  });
  return {repeated, position};
}

FailureOr<Array> ArrayBuilder::broadcastTo(const Array &input,
                                           ArrayRef<Size> shape) {
  if (failed(requireValidShape(shape)))
    return failure();
  if (shape.size() < input.shape.size())
    return fail("can't broadcast rank {} to rank {}",
                {input.getRank(), static_cast<int64_t>(shape.size())});
  for (auto [from, to] :
       llvm::zip(llvm::reverse(input.shape), llvm::reverse(shape))) {
    Size stretches =
        dynamicSizes == DynamicSizes::MayStretch ? from == 1 : Size(from.is(1));
    if (failed(require((from == to) | stretches,
                       "can't broadcast size {} to {}", {from, to})))
      return failure();
  }
  auto [source, position] = broadcast(input, shape);
  return toArray(combine(source, {position}, empty(shape, input.getElement()),
                         [](ValueRange x) { return x.front(); }),
                 shape);
}

FailureOr<Array>
ArrayBuilder::broadcastAndZip(ArrayRef<Array> inputs, Type element,
                              function_ref<Value(ValueRange)> compute) {
  FailureOr<Shape> shape = broadcastShapes(
      llvm::map_to_vector<0>(inputs, [](const Array &t) { return t.shape; }));
  if (failed(shape))
    return failure();
  SmallVector<Value> sources;
  SmallVector<SmallVector<AffineExpr>> positions;
  for (const Array &input : inputs)
    std::tie(sources.emplace_back(), positions.emplace_back()) =
        broadcast(input, *shape);
  return toArray(combine(sources, positions, empty(*shape, element),
                         [&](ValueRange x) { return compute(x.drop_back()); }),
                 *shape);
}
