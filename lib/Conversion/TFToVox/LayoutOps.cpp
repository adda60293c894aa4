//===- LayoutOps.cpp - Ops that rearrange, join and pad -------------------===//

#include "Conversion/TFToVox/Importer.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

static LogicalResult importTranspose(Importer &b) {
  const Array &input = b.operands[0];
  auto order = b.getConstants(1, "perm");
  if (failed(order))
    return failure();
  for (int64_t &axis : *order)
    axis += axis < 0 ? input.getRank() : 0;
  if (order->size() != input.shape.size() || !isPermutationVector(*order))
    return b.error() << "perm must order " << input.getRank()
                     << " dimensions, but is [" << ArrayRef(*order) << "]";
  return b.define(b.transpose(input, *order));
}

static LogicalResult importConcat(Importer &b) {
  ArrayRef<Array> inputs = ArrayRef(b.operands).drop_back();
  auto axis =
      b.getAxis(b.getConstant(inputs.size(), "axis"), inputs.front().getRank());
  if (failed(axis) || failed(b.requireOneType(0, inputs.size())))
    return failure();
  return b.define(b.concatenate(inputs, *axis));
}

static LogicalResult importPack(Importer &b) {
  auto axis = b.getAxis(b.getInt("axis", 0), b.operands[0].getRank() + 1);
  if (failed(axis) || failed(b.requireOneType(0, b.operands.size())))
    return failure();
  return b.define(b.stack(b.operands, *axis));
}

static LogicalResult importPad(Importer &b) {
  const Array &input = b.operands[0];
  FailureOr<Shape> amounts = b.getSizes(1, "paddings");
  if (failed(amounts))
    return failure();
  if (amounts->size() != 2 * input.shape.size())
    return b.error() << "paddings must have " << input.getRank()
                     << " pairs, but has " << amounts->size() << " values";
  Value fill = b.zero(input.getElement());
  if (b.operands.size() > 2) {
    Type expected = RankedTensorType::get({}, input.getElement());
    if (Type type = b.operands[2].value.getType(); type != expected)
      return b.error() << "the value must be " << expected << ", but is "
                       << type;
    fill = b.extract(b.operands[2].value, {});
  }
  return b.define(b.padWith(input, *amounts, fill));
}

static LogicalResult importReverse(Importer &b) {
  const Array &input = b.operands[0];
  auto axes = b.getAxes(b.getConstants(1, "axis"), input.getRank());
  return failed(axes) ? failure() : b.define(b.flip(input, *axes));
}

static LogicalResult importTile(Importer &b) {
  const Array &input = b.operands[0];
  FailureOr<Shape> multiples = b.getSizes(1, "multiples");
  if (failed(multiples))
    return failure();
  if (multiples->size() != input.shape.size())
    return b.error() << "multiples must have " << input.getRank()
                     << " values, but has " << multiples->size();
  Shape split, shape;
  for (auto [count, size] : llvm::zip_equal(*multiples, input.shape)) {
    split.append({count, size});
    shape.push_back(count * size);
  }
  if (failed(b.requireShape(split)))
    return failure();
  Value copies = b.generate(split, input.getElement(), [&](ArrayRef<Size> at) {
    Shape source;
    for (size_t dim : llvm::seq(shape.size()))
      source.push_back(at[2 * dim + 1]);
    return b.extract(input.value, source);
  });
  return b.define(b.reshape(copies, shape), shape);
}

static LogicalResult importBroadcastTo(Importer &b) {
  FailureOr<Shape> shape = b.getSizes(1, "shape");
  return failed(shape) ? failure()
                       : b.define(b.broadcastTo(b.operands[0], *shape));
}

void tf::addLayoutRules(OpRules &rules) {
  rules.insert({
      {"Transpose", {2, importTranspose}},
      {"ConcatV2", {2, importConcat, OpRule::Variadic}},
      {"Pack", {1, importPack, OpRule::Variadic}},
      {"Pad", {2, importPad}},
      {"PadV2", {3, importPad}},
      {"ReverseV2", {2, importReverse}},
      {"Tile", {2, importTile}},
      {"BroadcastTo", {2, importBroadcastTo}},
  });
}
