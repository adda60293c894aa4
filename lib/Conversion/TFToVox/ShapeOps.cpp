//===- ShapeOps.cpp - Ops that make, measure and reshape ------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Vox/IR/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Support/DebugStringHelper.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

/// Puts each size of 1 into a group with a neighbour.
static SmallVector<ReassociationIndices> groupUnitDims(ArrayRef<Size> shape) {
  SmallVector<ReassociationIndices> groups;
  ReassociationIndices pending;
  for (auto [dim, size] : llvm::enumerate(shape)) {
    pending.push_back(static_cast<int64_t>(dim));
    if (!size.is(1))
      groups.push_back(std::exchange(pending, {}));
  }
  if (!groups.empty())
    groups.back().append(pending);
  return groups;
}

Value Importer::reshape(const Tensor &tensor, ArrayRef<Size> shape) {
  auto dropOnes = [](ArrayRef<Size> sizes) {
    return llvm::filter_to_vector(sizes, [](Size size) { return !size.is(1); });
  };
  SmallVector<Size> core = dropOnes(tensor.shape);
  if (!llvm::equal(core, dropOnes(shape),
                   [](Size x, Size y) { return (x == y).is(1); }))
    return reshape(tensor.value, shape);
  auto getType = [&](ArrayRef<Size> sizes) {
    return RankedTensorType::get(getStaticShape(sizes), tensor.getElement());
  };
  Value value = cast(tensor.value, getType(tensor.shape));
  if (core.size() < tensor.shape.size())
    value = create<tensor::CollapseShapeOp>(getType(core), value,
                                            groupUnitDims(tensor.shape));
  if (core.size() < shape.size())
    value = create<tensor::ExpandShapeOp>(
        getType(shape), value, groupUnitDims(shape), getMixed(shape));
  return value;
}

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
  return b.define(b.describe(b.create<arith::ConstantOp>(value)));
}

static LogicalResult importIdentity(Importer &b) {
  b.results = b.operands;
  return success();
}

static LogicalResult importStopGradient(Importer &b) {
  Tensor tensor = b.operands[0];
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

  Tensor input = b.operands[0];
  if (!input.hasRank())
    return b.define(b.describe(b.cast(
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
  return b.define(b.describe(b.builder.createOrFold<tensor::FromElementsOp>(
      b.loc, RankedTensorType::get(shape, type), elements)));
}

static LogicalResult importShape(Importer &b) {
  return defineSizes(b, b.operands[0].shape, b.operands[0].getRank());
}

static LogicalResult importSize(Importer &b) {
  return defineSizes(b, product(b.operands[0].shape), {});
}

static LogicalResult importRank(Importer &b) {
  return defineSizes(b, Size(b.operands[0].getRank()), {});
}

/// Replaces the -1 in `shape`, if it has one, and checks the rest.
static LogicalResult resolveReshape(Importer &b, Size elements, Shape &shape) {
  Shape asked = shape, known;
  Size unknowns = 0;
  for (Size size : shape) {
    // A size of a tensor is never -1.
    bool isDim = b.getValue(size).getDefiningOp<tensor::DimOp>();
    Size isUnknown = isDim ? Size(false) : size == -1;
    known.push_back(select(isUnknown, 1, size));
    unknowns = unknowns + select(isUnknown, 1, 0);
  }
  if (failed(b.requireShape(known)) ||
      failed(b.require(unknowns <= 1, "at most one size may be -1, but {} are",
                       unknowns)))
    return failure();
  // As in TensorFlow, sizes of zero are left out on both sides.
  auto countNonZero = [](ArrayRef<Size> sizes) {
    return product(
        llvm::map_to_vector(sizes, [](Size s) { return max(s, 1); }));
  };
  if (!unknowns.is(0)) {
    Size available = select(product(known) == 0,
                            countNonZero(b.operands[0].shape), elements);
    Size missing = available / countNonZero(known);
    for (auto [size, given] : llvm::zip_equal(shape, known))
      size = select(size == given, size, missing);
  }
  asked.insert(asked.begin(), elements);
  return b.require(elements == product(shape),
                   "{} elements can't be reshaped to " +
                       getShapePlaceholders(shape.size()),
                   asked);
}

/// Splits the last dimension of `input`, if that is all that the reshape turns
/// out to do. It then needs no division by the length of a row.
static Value splitRows(Importer &b, const Tensor &input, ArrayRef<Size> shape) {
  Value general = b.reshape(input, shape);
  size_t outer = input.shape.size() - 1;
  if (input.getRank() < 2 || shape.size() <= outer ||
      input.shape.back().getConstant() || hasStrings(input.value.getType()))
    return general;
  Size keepsRows = true;
  for (size_t dim : llvm::seq(outer))
    keepsRows = keepsRows & (input.shape[dim] == shape[dim]);
  if (keepsRows.is(0))
    return general;
  return b.generate(shape, input.getElement(), [&](ArrayRef<Size> position) {
    auto readRow = [&] {
      Shape source(position.take_front(outer + 1));
      for (size_t dim : llvm::seq(outer + 1, shape.size()))
        source.back() = source.back() * shape[dim] + position[dim];
      return b.extract(input.value, source);
    };
    return b.choose(keepsRows, readRow,
                    [&] { return b.extract(general, position); });
  });
}

static LogicalResult importReshape(Importer &b) {
  Tensor input = b.operands[0];
  FailureOr<Shape> shape = b.getSizes(1, "shape");
  if (failed(shape) || failed(resolveReshape(b, product(input.shape), *shape)))
    return failure();
  // A static result tells the one dynamic size of the input.
  auto isDynamic = [](Size size) { return !size.getConstant(); };
  Size elements = product(*shape);
  if (elements.getConstant() > 0 &&
      llvm::count_if(input.shape, isDynamic) == 1) {
    Size &size = *llvm::find_if(input.shape, isDynamic);
    size = 1;
    Size others = product(input.shape);
    if (others.is(0) || !(elements % others).is(0))
      return b.fail("{} elements can't be made of rows of {}",
                    {elements, others});
    size = elements / others;
    input.value =
        b.cast(input.value, RankedTensorType::get(getStaticShape(input.shape),
                                                  input.getElement()));
  }
  return b.define(splitRows(b, input, *shape), *shape);
}

static LogicalResult importExpandDims(Importer &b) {
  Tensor input = b.operands[0];
  auto axis = b.getAxis(b.getConstant(1, "axis"), input.getRank() + 1);
  if (failed(axis))
    return failure();
  input.shape.insert(input.shape.begin() + *axis, 1);
  return b.define(b.reshape(b.operands[0], input.shape), input.shape);
}

static LogicalResult importSqueeze(Importer &b) {
  Tensor input = b.operands[0];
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
  if (failed(shape) || failed(b.requireShape(*shape)))
    return failure();
  if (b.operands[1].getRank() != 0)
    return b.error() << "the value must be a scalar, but has rank "
                     << b.operands[1].getRank();
  return b.define(b.fill(*shape, b.extract(b.operands[1].value, {})), *shape);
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
  if (failed(b.requireShape(count)))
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
      {"NoOp", {0, importIdentity}},
      {"Identity", {1, importIdentity, any}},
      {"IdentityN", {1, importIdentity, any | OpRule::Variadic}},
      {"StopGradient", {1, importStopGradient, any}},
      {"EnsureShape", {1, importEnsureShape, any}},
      {"Shape", {1, importShape, text}},
      {"Size", {1, importSize, text}},
      {"Rank", {1, importRank, text}},
      {"Reshape", {2, importReshape, text}},
      {"ExpandDims", {2, importExpandDims, text}},
      {"Squeeze", {1, importSqueeze, text}},
      {"Fill", {2, importFill}},
      {"Range", {3, importRange}},
  });
}
