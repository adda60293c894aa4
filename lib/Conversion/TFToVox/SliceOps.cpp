//===- SliceOps.cpp - Ops that take parts of a tensor ---------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Vox/IR/Elements.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <bitset>

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

static LogicalResult importSlice(Importer &b) {
  auto begins = b.getSizes(1, "begin"), sizes = b.getSizes(2, "size");
  if (failed(begins) || failed(sizes))
    return failure();
  Slice slice(b.operands[0]);
  if (begins->size() != slice.sizes.size() || sizes->size() != begins->size())
    return b.error() << "begin and size must have " << slice.sizes.size()
                     << " values, but have " << begins->size() << " and "
                     << sizes->size();
  for (auto [i, size, begin, asked] :
       llvm::enumerate(slice.sizes, *begins, *sizes)) {
    Size room = size - begin;
    if (failed(b.require((0 <= begin) & (0 <= room) & (-1 <= asked) &
                             (asked <= room),
                         "the slice must lie inside dimension " + Twine(i) +
                             ", of size {}, but has begin {} and size {}",
                         {size, begin, asked})))
      return failure();
    size = select(asked == -1, room, asked);
  }
  slice.offsets = *begins;
  return b.define(slice.build(b, slice.sizes));
}

/// Narrows `slice` as operands 1 to 3 say, and returns the result's shape.
static FailureOr<Shape> readStridedSlice(Importer &b, Slice &slice) {
  auto begins = b.getSizes(1, "begin"), ends = b.getSizes(2, "end"),
       strides = b.getSizes(3, "strides");
  if (failed(begins) || failed(ends) || failed(strides))
    return failure();
  constexpr size_t kMaskBits = 32;
  size_t entries = begins->size();
  if (ends->size() != entries || strides->size() != entries ||
      entries > kMaskBits)
    return b.error() << "begin, end and strides must have one length, at most "
                        "32, but have "
                     << entries << ", " << ends->size() << " and "
                     << strides->size();
  SmallVector<std::bitset<kMaskBits>> masks;
  for (StringRef name : {"begin_mask", "end_mask", "ellipsis_mask",
                         "new_axis_mask", "shrink_axis_mask"}) {
    FailureOr<int64_t> mask = b.getInt(name, 0);
    if (failed(mask))
      return failure();
    masks.emplace_back(*mask & ((int64_t{1} << entries) - 1));
  }
  auto isOpenBegin = masks[0], isOpenEnd = masks[1], isEllipsis = masks[2],
       isNew = masks[3] & ~isEllipsis, isIndex = masks[4];

  size_t rank = slice.sizes.size(),
         used = entries - isNew.count() - isEllipsis.count();
  if (isEllipsis.count() > 1 || used > rank)
    return b.error() << "can take one ellipsis and " << rank
                     << " indices, but has " << isEllipsis.count() << " and "
                     << used;
  Shape shape;
  unsigned dim = 0;
  for (auto [i, begin, end, stride] :
       llvm::enumerate(*begins, *ends, *strides)) {
    if (isEllipsis[i]) {
      llvm::append_range(shape, ArrayRef(slice.sizes).slice(dim, rank - used));
      dim += rank - used;
    } else if (isNew[i]) {
      shape.push_back(1);
    } else if (isIndex[i]) {
      if (failed(slice.takeIndex(b, dim++, begin)))
        return failure();
    } else {
      if (failed(b.require((stride < 0) | (0 < stride),
                           "strides[" + Twine(i) + "] must not be 0")))
        return failure();
      slice.takeRange(dim, isOpenBegin[i] ? std::nullopt : std::optional(begin),
                      isOpenEnd[i] ? std::nullopt : std::optional(end), stride);
      shape.push_back(slice.sizes[dim++]);
    }
  }
  llvm::append_range(shape, ArrayRef(slice.sizes).drop_front(dim));
  return shape;
}

static LogicalResult importStridedSlice(Importer &b) {
  Slice slice(b.operands[0]);
  FailureOr<Shape> shape = readStridedSlice(b, slice);
  return failed(shape) ? failure() : b.define(slice.build(b, *shape));
}

static LogicalResult importStridedSliceGrad(Importer &b) {
  FailureOr<Shape> whole = b.getSizes(0, "shape");
  if (failed(whole) || failed(b.requireValidShape(*whole)))
    return failure();
  Array input{nullptr, *whole};
  Slice slice(input);
  FailureOr<Shape> shape = readStridedSlice(b, slice);
  const Array &g = b.operands[4];
  if (failed(shape) ||
      failed(b.requireSameShape("the gradient", *shape, g.shape)))
    return failure();
  return b.define(slice.spread(b, b.toArray(g.value, *shape)));
}

/// Cuts `input` into one equal part for each result.
static LogicalResult split(Importer &b, const Array &input,
                           FailureOr<int64_t> given, bool dropsAxis) {
  FailureOr<unsigned> axis = b.getAxis(given, input.getRank());
  if (failed(axis))
    return failure();
  int64_t parts = b.op->getNumResults();
  Size size = input.shape[*axis];
  if (failed(b.require(dropsAxis ? size == parts : size % parts == 0,
                       "can't cut a dimension of size {} into {} results",
                       {size, parts})))
    return failure();
  Slice slice(input);
  slice.sizes[*axis] = dropsAxis ? 1 : size / parts;
  Shape shape = slice.sizes;
  if (dropsAxis)
    shape.erase(shape.begin() + *axis);
  for (int64_t part : llvm::seq(parts)) {
    slice.offsets[*axis] = slice.sizes[*axis] * part;
    if (failed(b.define(slice.build(b, shape))))
      return failure();
  }
  return success();
}

static LogicalResult importUnpack(Importer &b) {
  return split(b, b.operands[0], b.getInt("axis", 0), /*dropsAxis=*/true);
}

static LogicalResult importSplit(Importer &b) {
  return split(b, b.operands[1], b.getConstant(0, "axis"), /*dropsAxis=*/false);
}

static LogicalResult importSplitV(Importer &b) {
  const Array &input = b.operands[0];
  FailureOr<Shape> sizes = b.getSizes(1, "size_splits");
  auto axis = b.getAxis(b.getConstant(2, "axis"), input.getRank());
  if (failed(sizes) || failed(axis))
    return failure();
  Size whole = input.shape[*axis], rest = whole, open = 0;
  for (Size size : *sizes) {
    if (failed(
            b.require((-1 <= size) & (size <= whole),
                      "a part must have a size from 0 to {}, or -1, but has {}",
                      {whole, size})))
      return failure();
    rest = rest - max(size, 0);
    open = open + select(size < 0, 1, 0);
  }
  if (failed(b.require(open <= 1, "at most one size may be -1, but {} are",
                       open)) ||
      failed(b.require((rest == 0) | ((open == 1) & (0 < rest)),
                       "the parts must add up to {}, but add up to {}",
                       {whole, whole - rest})))
    return failure();
  Slice slice(input);
  for (Size size : *sizes) {
    slice.sizes[*axis] = select(size < 0, rest, size);
    if (failed(b.define(slice.build(b, slice.sizes))))
      return failure();
    slice.offsets[*axis] = slice.offsets[*axis] + slice.sizes[*axis];
  }
  return success();
}

void tf::addSliceRules(OpRules &rules) {
  rules.insert({
      {"Slice", {3, importSlice, OpRule::Strings}},
      {"StridedSlice", {4, importStridedSlice, OpRule::Strings}},
      {"Unpack", {1, importUnpack, OpRule::Strings}},
      {"Split", {2, importSplit}},
      {"SplitV", {3, importSplitV}},
      {"StridedSliceGrad", {5, importStridedSliceGrad}},
  });
}
