//===- Broadcast.cpp - TensorFlow's broadcasting --------------------------===//

#include "Conversion/TFToVox/Importer.h"

#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

/// The sizes of arguments, and the like, that `size` is the broadcast of.
Importer::Sources Importer::getSources(Size size) {
  Value value = getValue(size);
  return broadcastSources.lookup_or(value, Sources{value.getAsOpaquePointer()});
}

/// Broadcasting is a union: that of a with (a with b) is that of a with b.
/// Equal unions get one value, so that most ops are seen to need no broadcast.
FailureOr<Size> Importer::broadcastSizes(Size a, Size b, size_t dim) {
  Sources both;
  if (!a.getConstant() && !b.getConstant()) {
    both = getSources(a);
    llvm::set_union(both, getSources(b));
    for (Size size : {a, b})
      if (getSources(size).size() == both.size())
        return size;
    if (auto found = broadcasts.find(both); found != broadcasts.end())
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
    broadcastSources[getValue(size)] = both;
    broadcasts[both] = size;
  }
  return size;
}

FailureOr<Shape> Importer::broadcastShapes(ArrayRef<Shape> shapes) {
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
Importer::broadcast(const Tensor &tensor, ArrayRef<Size> shape, size_t kept) {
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
    Size matches = size == shape[first + i];
    isFull = isFull & matches;
    steps[i] = select(matches, 1, 0);
    size = matches.is(1) ? size : shape[first + i];
  }
  if (isFull.is(1))
    return {tensor.value, position};

  // An affine map can't say that a dynamic size may turn out to be 1.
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
