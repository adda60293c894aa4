//===- ShapeOps.cpp - Ops that make, measure and reshape ------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Vox/IR/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Support/DebugStringHelper.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

static LogicalResult importConst(Importer &b) {
  auto value = dyn_cast_if_present<DenseElementsAttr>(findAttr(b.op, "value"));
  if (!value || !isa<RankedTensorType>(value.getType()))
    return b.error() << "needs the attribute 'value', with a dense tensor";
  ShapedType type =
      value.getType().clone(convertElement(value.getElementType()));
  if (auto strings = dyn_cast<DenseStringElementsAttr>(value))
    value = DenseElementsAttr::get(type, strings.getRawStringData());
  else
    value = value.bitcast(type.getElementType());
  return b.define(b.toArray(b.create<arith::ConstantOp>(value)));
}

static LogicalResult importIdentity(Importer &b) {
  b.results = b.operands;
  return success();
}

static LogicalResult importStopGradient(Importer &b) {
  Array tensor = b.operands[0];
  if (isa<FloatType>(tensor.getElement()))
    tensor.value = b.builder.createOrFold<StopGradientOp>(
        b.loc, tensor.value.getType(), tensor.value);
  b.results = {tensor};
  return success();
}

static LogicalResult importEnsureShape(Importer &b) {
  Attribute attr = findAttr(b.op, "shape");
  std::string printed = attr ? debugString(attr) : "missing";
  StringRef text = printed;
  bool isValid =
      text.consume_front("#tf_type.shape<") && text.consume_back(">");
  if (isValid && text == "*")
    return importIdentity(b);
  SmallVector<StringRef> words;
  text.split(words, 'x', -1, /*KeepEmpty=*/false);
  SmallVector<int64_t> promised(words.size(), ShapedType::kDynamic);
  for (auto [word, size] : llvm::zip_equal(words, promised))
    isValid &= word == "?" || (!word.getAsInteger(10, size) && size >= 0);
  if (!isValid)
    return b.error() << "shape must be a #tf_type.shape, but is " << printed;

  Array input = b.operands[0];
  if (!input.hasRank())
    return b.define(b.toArray(b.cast(
        input.value, RankedTensorType::get(promised, input.getElement()))));
  if (promised.size() != input.shape.size())
    return b.error() << "the rank must be " << promised.size() << ", but is "
                     << input.getRank();
  for (auto [i, size, known] : llvm::enumerate(input.shape, promised)) {
    if (ShapedType::isDynamic(known))
      continue;
    if (failed(b.require(size == known,
                         "dimension " + Twine(i) + " must be {}, but is {}",
                         {known, size})))
      return failure();
    size = known;
  }
  return b.define(input.value, input.shape);
}

static LogicalResult defineSizes(Importer &b, ArrayRef<Size> sizes,
                                 ArrayRef<int64_t> shape) {
  Type type = b.getResultElement();
  if (!type.isInteger(32) && !type.isInteger(64))
    return b.error() << "must give i32 or i64, but gives " << type;
  SmallVector<Value> elements;
  for (Size size : sizes) {
    if (type.isInteger(32) &&
        failed(b.require(size <= INT32_MAX, "{} doesn't fit in i32", size)))
      return failure();
    elements.push_back(b.fromSize(size, type));
  }
  return b.define(b.toArray(b.builder.createOrFold<tensor::FromElementsOp>(
      b.loc, RankedTensorType::get(shape, type), elements)));
}

static LogicalResult importShape(Importer &b) {
  for (const Array &input : b.operands)
    if (failed(defineSizes(b, input.shape, input.getRank())))
      return failure();
  return success();
}

static LogicalResult importConcatOffset(Importer &b) {
  Size offset = 0;
  for (unsigned i : llvm::seq<unsigned>(1, b.operands.size())) {
    FailureOr<Shape> shape = b.getSizes(i, "shape");
    if (failed(shape))
      return failure();
    auto rank = static_cast<int64_t>(shape->size());
    auto axis = b.getAxis(b.getConstant(0, "axis"), rank);
    if (failed(axis))
      return failure();
    Shape offsets(rank, 0);
    offsets[*axis] = std::exchange(offset, offset + (*shape)[*axis]);
    if (failed(defineSizes(b, offsets, rank)))
      return failure();
  }
  return success();
}

static LogicalResult importInvertPermutation(Importer &b) {
  auto order = b.getConstants(0, "the permutation");
  if (failed(order))
    return failure();
  if (!isPermutationVector(*order))
    return b.error() << "[" << ArrayRef(*order) << "] is no permutation";
  return defineSizes(b,
                     llvm::to_vector_of<Size>(invertPermutationVector(*order)),
                     static_cast<int64_t>(order->size()));
}

/// Gives the axes along which each of two shapes is 1, unless they are equal.
/// Their number may be known only at run time, so a Sum asks for the shape that
/// they stand for instead.
static LogicalResult importBroadcastGradientArgs(Importer &b) {
  auto first = b.getSizes(0, "s0"), second = b.getSizes(1, "s1");
  if (failed(first) || failed(second) ||
      failed(b.broadcastShapes({*first, *second})))
    return failure();
  Size differ = first->size() != second->size();
  for (auto [x, y] : llvm::zip(*first, *second))
    differ = differ | (x < y) | (y < x);
  size_t rank = std::max(first->size(), second->size());
  Type type = b.getResultElement();
  if (getKind(type) != Integers)
    return b.error() << "must give integers, but gives " << type;
  for (Shape shape : {*first, *second}) {
    shape.insert(shape.begin(), rank - shape.size(), 1);
    // `ones` counts the sizes of 1 up to each dimension. The i-th of them lies
    // after exactly the dimensions whose count is at most i.
    Shape ones;
    Size count = 0;
    for (Size size : shape)
      count = ones.emplace_back(count + select(differ & (size == 1), 1, 0));
    Value axes = b.generate(count, type, [&](ArrayRef<Size> i) {
      Size axis = 0;
      for (Size seen : ones)
        axis = axis + select(seen <= i.front(), 1, 0);
      return b.fromSize(axis, type);
    });
    (void)b.define(axes, count);
    b.summedTo[b.results.back().value] = shape;
  }
  return success();
}

static LogicalResult importSize(Importer &b) {
  return defineSizes(b, product(b.operands[0].shape), {});
}

static LogicalResult importRank(Importer &b) {
  return defineSizes(b, Size(b.operands[0].getRank()), {});
}

static LogicalResult importReshape(Importer &b) {
  FailureOr<Shape> shape = b.getSizes(1, "shape");
  return failed(shape) ? failure()
                       : b.define(b.resolveAndReshape(b.operands[0], *shape));
}

static LogicalResult importExpandDims(Importer &b) {
  const Array &input = b.operands[0];
  auto axis = b.getAxis(b.getConstant(1, "axis"), input.getRank() + 1);
  return failed(axis) ? failure() : b.define(b.expandDims(input, *axis));
}

static LogicalResult importSqueeze(Importer &b) {
  Array input = b.operands[0];
  auto axes = b.getAxes(b.getInts("squeeze_dims", false), input.getRank());
  if (failed(axes))
    return failure();
  bool dropsAll = !llvm::is_contained(*axes, true);
  Shape shape;
  for (auto [i, size, isNamed] : llvm::enumerate(input.shape, *axes)) {
    // The rank has to be known, so a dynamic size stays unless it is named.
    if (isNamed || (dropsAll && size.is(1))) {
      if (failed(b.require(size == 1,
                           "dimension " + Twine(i) + " must be 1, but is {}",
                           size)))
        return failure();
      size = 1;
      continue;
    }
    if (dropsAll && !size.getConstant())
      (void)b.require((size < 1) | (1 < size),
                      "dimension " + Twine(i) +
                          " is dynamic and proves to be 1; name the axes");
    shape.push_back(size);
  }
  return b.define(b.reshape(input, shape), shape);
}

static LogicalResult importFill(Importer &b) {
  FailureOr<Shape> shape = b.getSizes(0, "dims");
  if (failed(shape) || failed(b.requireValidShape(*shape)))
    return failure();
  if (b.operands[1].getRank() != 0)
    return b.error() << "the value must be a scalar, but has rank "
                     << b.operands[1].getRank();
  return b.define(
      b.fill(*shape, *b.getScalar(1, b.operands[1].getElement(), "the value")),
      *shape);
}

static LogicalResult importRange(Importer &b) {
  Shape range;
  for (StringRef name : {"start", "limit", "delta"}) {
    FailureOr<Shape> sizes = b.getSizes(range.size(), name);
    if (failed(sizes))
      return failure();
    if (sizes->size() != 1)
      return b.error() << name << " must be a scalar";
    range.push_back(sizes->front());
  }
  Size start = range[0], delta = range[2], step = max(delta, 0 - delta);
  Size distance = select(delta < 0, start - range[1], range[1] - start);
  if (failed(b.require((0 < step) & (0 <= distance),
                       "can't count from {} to {} in steps of {}", range)))
    return failure();
  Size count = ceilDiv(distance, max(step, 1));
  if (failed(b.requireValidShape(count)))
    return failure();
  Type type = b.operands[0].getElement();
  return b.define(b.generate(count, type,
                             [&](ArrayRef<Size> i) {
                               return b.fromSize(start + i[0] * delta, type);
                             }),
                  count);
}

void tf::addShapeRules(OpRules &rules) {
  unsigned text = OpRule::Strings, any = text | OpRule::Unranked;
  rules.insert({
      {"Const", {0, importConst, text}},
      {"NoOp", {0, importIdentity, OpRule::Effect}},
      {"ReadVariableOp", {1, importIdentity}},
      {"Snapshot", {1, importIdentity, any}},
      {"Identity", {1, importIdentity, any}},
      {"IdentityN", {1, importIdentity, any | OpRule::Variadic}},
      {"StopGradient", {1, importStopGradient, any}},
      {"EnsureShape", {1, importEnsureShape, any}},
      {"Shape", {1, importShape, text}},
      {"ShapeN", {1, importShape, text | OpRule::Variadic}},
      {"ConcatOffset", {2, importConcatOffset, OpRule::Variadic}},
      {"InvertPermutation", {1, importInvertPermutation}},
      {"BroadcastGradientArgs", {2, importBroadcastGradientArgs}},
      {"Size", {1, importSize, text}},
      {"Rank", {1, importRank, text}},
      {"Reshape", {2, importReshape, text}},
      {"ExpandDims", {2, importExpandDims, text}},
      {"Squeeze", {1, importSqueeze, text}},
      {"Fill", {2, importFill}},
      {"Range", {3, importRange}},
  });
}
