//===- Slice.cpp - Python's indices and ranges ----------------------------===//

#include "Arrays/ArrayBuilder.h"
#include "Dialect/Vox/IR/Elements.h"

using namespace mlir;
using namespace mlir::vox;

void Slice::takeRange(unsigned dim, std::optional<Size> begin,
                      std::optional<Size> end, Size stride) {
  if (!begin && !end && stride.is(1))
    return;
  Size size = sizes[dim], isBackward = stride < 0;
  // A bound is clamped to [0, size], or to [-1, size - 1] for a backward range.
  Size first = select(isBackward, -1, 0), last = first + size;
  auto resolve = [&](std::optional<Size> index, Size forward, Size backward) {
    if (!index)
      return select(isBackward, backward, forward);
    return min(max(select(*index < 0, *index + size, *index), first), last);
  };
  Size from = resolve(begin, first, last), to = resolve(end, last, first);
  stride = max(min(stride, kMaxElements), -kMaxElements);
  offsets[dim] = from;
  strides[dim] = stride;
  sizes[dim] = ceilDiv(max(select(isBackward, from - to, to - from), 0),
                       max(max(stride, 0 - stride), 1));
}

LogicalResult Slice::takeIndex(ArrayBuilder &b, unsigned dim, Size index) {
  Size size = std::exchange(sizes[dim], 1);
  Size offset = offsets[dim] = select(index < 0, index + size, index);
  return b.require((0 <= offset) & (offset < size),
                   "index {} must lie inside dimension " + Twine(dim) +
                       ", of size {}",
                   {index, size});
}

FailureOr<Array> Slice::build(ArrayBuilder &b, ArrayRef<Size> shape) const {
  bool isView =
      llvm::all_of(strides, [](Size s) { return s.getConstant() > 0; }) &&
      llvm::none_of(sizes, [](Size size) { return size.is(0); });
  if (!isView && hasStrings(input.value.getType()))
    return b.fail("can slice strings only forward, and not to nothing");
  auto read = [&](ArrayRef<Size> position) {
    Shape source;
    for (auto [i, offset, stride] : llvm::zip_equal(position, offsets, strides))
      source.push_back(offset + i * stride);
    return b.extract(input.value, source);
  };
  Value part = input.value;
  if (!isView)
    part = b.generate(sizes, input.getElement(), read);
  else if (!sizes.empty())
    part = b.create<tensor::ExtractSliceOp>(
        part, b.getMixed(offsets), b.getMixed(sizes), b.getMixed(strides));
  return b.toArray(b.reshape({part, sizes}, shape), shape);
}

Array Slice::spread(ArrayBuilder &b, const Array &part) const {
  Value source = b.reshape(part, sizes), zero = b.zero(part.getElement());
  auto read = [&](ArrayRef<Size> position) {
    Shape at;
    Size isInside = true;
    for (auto [i, whole, offset, size, stride] :
         llvm::zip_equal(position, input.shape, offsets, sizes, strides)) {
      Size distance = select(stride < 0, offset - i, i - offset);
      Size step = max(stride, 0 - stride);
      Size index = at.emplace_back(floorDiv(distance, step));
      if (!(size == whole).is(1))
        isInside = isInside & (0 <= index) & (index < size) &
                   (step.is(1) ? true : distance <= index * step);
    }
    return b.guard(isInside, [&] { return b.extract(source, at); }, zero);
  };
  return b.toArray(b.generate(input.shape, zero.getType(), read), input.shape);
}
