//===- LayoutOps.cpp - Ops that rearrange, join and pad -------------------===//

#include "Conversion/TFToVox/Importer.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

static LogicalResult importTranspose(Importer &b) {
  const Tensor &input = b.operands[0];
  auto order = b.getConstants(1, "perm");
  if (failed(order))
    return failure();
  for (int64_t &axis : *order)
    axis += axis < 0 ? input.getRank() : 0;
  if (order->size() != input.shape.size() || !isPermutationVector(*order))
    return b.error() << "perm must order " << input.getRank()
                     << " dimensions, but is [" << ArrayRef(*order) << "]";
  if (isIdentityPermutation(*order))
    return b.define(input);
  SmallVector<Size> shape = applyPermutation(input.shape, *order);
  auto op = b.create<linalg::TransposeOp>(
      input.value, b.empty(shape, input.getElement()), *order);
  return b.define(op->getResult(0), shape);
}

static LogicalResult join(Importer &b, ArrayRef<Tensor> inputs, unsigned axis) {
  if (failed(b.requireOneType(0, inputs.size())))
    return failure();
  Shape shape = inputs.front().shape;
  for (auto [i, input] : llvm::drop_begin(llvm::enumerate(inputs))) {
    if (input.shape.size() != shape.size())
      return b.error() << "operand " << i << " has another rank than operand 0";
    for (auto [dim, size, other] : llvm::enumerate(shape, input.shape)) {
      if (dim != axis &&
          failed(b.require(size == other,
                           "dimension " + Twine(dim) + " of operand " +
                               Twine(i) + " must be {}, but is {}",
                           {size, other})))
        return failure();
      size = dim == axis ? size + other : other.getConstant() ? other : size;
    }
  }
  auto values =
      llvm::map_to_vector(inputs, [](const Tensor &t) { return t.value; });
  return b.define(b.create<tensor::ConcatOp>(axis, values), shape);
}

static LogicalResult importConcat(Importer &b) {
  auto axis = b.getAxis(b.getConstant(b.operands.size() - 1, "axis"),
                        b.operands[0].getRank());
  return failed(axis) ? failure()
                      : join(b, ArrayRef(b.operands).drop_back(), *axis);
}

static LogicalResult importPack(Importer &b) {
  auto axis = b.getAxis(b.getInt("axis", 0), b.operands[0].getRank() + 1);
  if (failed(axis))
    return failure();
  SmallVector<Tensor, 0> inputs = b.operands;
  for (auto [input, operand] : llvm::zip_equal(inputs, b.operands)) {
    input.shape.insert(
        input.shape.begin() + std::min<size_t>(*axis, input.shape.size()), 1);
    input.value = b.reshape(operand, input.shape);
  }
  return join(b, inputs, *axis);
}

static LogicalResult importPad(Importer &b) {
  const Tensor &input = b.operands[0];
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
  Shape before, after, shape;
  for (auto [i, size] : llvm::enumerate(input.shape)) {
    Size low = before.emplace_back((*amounts)[2 * i]);
    Size high = after.emplace_back((*amounts)[2 * i + 1]);
    if (failed(
            b.require((0 <= min(low, high)) & (max(low, high) <= kMaxElements),
                      "paddings must lie between 0 and 2^56, but are {} and {}",
                      {low, high})))
      return failure();
    shape.push_back(size + low + high);
  }
  if (shape.empty())
    return b.define(input);
  if (failed(b.requireShape(shape)))
    return failure();
  return b.define(b.create<tensor::PadOp>(Type(), input.value,
                                          b.getMixed(before), b.getMixed(after),
                                          fill),
                  shape);
}

static LogicalResult importReverse(Importer &b) {
  const Tensor &input = b.operands[0];
  auto axes = b.getAxes(b.getConstants(1, "axis"), input.getRank());
  if (failed(axes))
    return failure();
  auto read = [&](ArrayRef<Size> position) {
    Shape source;
    for (auto [i, size, isReversed] :
         llvm::zip_equal(position, input.shape, *axes))
      source.push_back(isReversed ? size - 1 - i : i);
    return b.extract(input.value, source);
  };
  return b.define(b.generate(input.shape, input.getElement(), read),
                  input.shape);
}

static LogicalResult importTile(Importer &b) {
  const Tensor &input = b.operands[0];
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
  const Tensor &input = b.operands[0];
  FailureOr<Shape> shape = b.getSizes(1, "shape");
  if (failed(shape) || failed(b.requireShape(*shape)))
    return failure();
  if (shape->size() < input.shape.size())
    return b.error() << "can't broadcast rank " << input.getRank()
                     << " to rank " << shape->size();
  for (auto [from, to] :
       llvm::zip(llvm::reverse(input.shape), llvm::reverse(*shape)))
    if (failed(b.require((from == to) | (from == 1),
                         "can't broadcast size {} to {}", {from, to})))
      return failure();
  auto [source, position] = b.broadcast(input, *shape);
  return b.define(b.combine(source, {position},
                            b.empty(*shape, input.getElement()),
                            [](ValueRange x) { return x.front(); }),
                  *shape);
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
