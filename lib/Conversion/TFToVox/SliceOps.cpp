//===- SliceOps.cpp - Ops that take parts of a tensor ---------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Vox/IR/Elements.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <bitset>

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

namespace {
/// Starts as the whole of a tensor.
struct Slice {
  explicit Slice(const Tensor &input)
      : input(input), offsets(input.shape.size(), 0), sizes(input.shape),
        strides(input.shape.size(), 1) {}

  /// Adds the slice as a result of `shape`, which may differ by sizes of 1.
  LogicalResult define(Importer &b, ArrayRef<Size> shape) const;

  const Tensor &input;
  Shape offsets, sizes, strides;
};
} // namespace

LogicalResult Slice::define(Importer &b, ArrayRef<Size> shape) const {
  bool isView =
      llvm::all_of(strides, [](Size s) { return s.getConstant() > 0; }) &&
      llvm::none_of(sizes, [](Size size) { return size.is(0); });
  if (!isView && hasStrings(input.value.getType()))
    return b.error() << "can slice strings only forward, and not to nothing";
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
  return b.define(b.reshape({part, sizes}, shape), shape);
}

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
  return slice.define(b, slice.sizes);
}

/// Narrows dimension `dim` to Python's `begin:end:stride`.
static void takeRange(Slice &slice, unsigned dim, std::optional<Size> begin,
                      std::optional<Size> end, Size stride) {
  if (!begin && !end && stride.is(1))
    return;
  Size size = slice.sizes[dim], isBackward = stride < 0;
  Size first = select(isBackward, -1, 0), last = first + size;
  auto resolve = [&](std::optional<Size> index, Size forward, Size backward) {
    if (!index)
      return select(isBackward, backward, forward);
    return min(max(select(*index < 0, *index + size, *index), first), last);
  };
  Size from = resolve(begin, first, last), to = resolve(end, last, first);
  stride = max(min(stride, kMaxElements), -kMaxElements);
  slice.offsets[dim] = from;
  slice.strides[dim] = stride;
  slice.sizes[dim] = ceilDiv(max(select(isBackward, from - to, to - from), 0),
                             max(max(stride, 0 - stride), 1));
}

static LogicalResult takeIndex(Importer &b, Slice &slice, unsigned dim,
                               Size index) {
  Size size = std::exchange(slice.sizes[dim], 1);
  Size offset = slice.offsets[dim] = select(index < 0, index + size, index);
  return b.require((0 <= offset) & (offset < size),
                   "index {} must lie inside dimension " + Twine(dim) +
                       ", of size {}",
                   {index, size});
}

static LogicalResult importStridedSlice(Importer &b) {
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

  Slice slice(b.operands[0]);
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
      if (failed(takeIndex(b, slice, dim++, begin)))
        return failure();
    } else {
      if (failed(b.require((stride < 0) | (0 < stride),
                           "strides[" + Twine(i) + "] must not be 0")))
        return failure();
      takeRange(slice, dim,
                isOpenBegin[i] ? std::nullopt : std::optional(begin),
                isOpenEnd[i] ? std::nullopt : std::optional(end), stride);
      shape.push_back(slice.sizes[dim++]);
    }
  }
  llvm::append_range(shape, ArrayRef(slice.sizes).drop_front(dim));
  return slice.define(b, shape);
}

/// Cuts `input` into one equal part for each result.
static LogicalResult split(Importer &b, const Tensor &input,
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
    if (failed(slice.define(b, shape)))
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

static LogicalResult importGather(Importer &b) {
  const Tensor &input = b.operands[0], &indices = b.operands[1];
  auto values = b.getConstants(1, "indices");
  auto axis = b.getAxis(b.getConstant(2, "axis"), input.getRank());
  FailureOr<int64_t> batchDims = b.getInt("batch_dims", 0);
  if (failed(values) || failed(axis) || failed(batchDims))
    return failure();
  if (*batchDims != 0)
    return b.error() << "batch_dims must be 0, but is " << *batchDims;
  for (int64_t index : *values)
    if (failed(b.require(Size(0 <= index) & (index < input.shape[*axis]),
                         "index {} must lie inside a dimension of size {}",
                         {index, input.shape[*axis]})))
      return failure();
  Shape shape = input.shape;
  shape.insert(shape.erase(shape.begin() + *axis), indices.shape.begin(),
               indices.shape.end());
  auto read = [&](ArrayRef<Size> position) {
    Shape source(position.take_front(*axis));
    source.push_back(b.toSize(
        b.extract(indices.value, position.slice(*axis, indices.getRank()))));
    llvm::append_range(source, position.drop_front(*axis + indices.getRank()));
    return b.extract(input.value, source);
  };
  return b.define(b.generate(shape, input.getElement(), read), shape);
}

void tf::addSliceRules(OpRules &rules) {
  rules.insert({
      {"Slice", {3, importSlice, OpRule::Strings}},
      {"StridedSlice", {4, importStridedSlice, OpRule::Strings}},
      {"Unpack", {1, importUnpack, OpRule::Strings}},
      {"Split", {2, importSplit}},
      {"GatherV2", {3, importGather}},
  });
}
