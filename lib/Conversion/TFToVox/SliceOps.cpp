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
  return b.define(slice.build(b, shape));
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

static LogicalResult importGather(Importer &b) {
  const Array &input = b.operands[0], &indices = b.operands[1];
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
