//===- WindowOps.cpp - Pools, patches and convolutions --------------------===//

#include "Arrays/Formulas.h"
#include "Conversion/TFToVox/Convolution.h"
#include "Conversion/TFToVox/Importer.h"
#include "Conversion/VoxToLinalg/Adjoints.h"
#include "Conversion/VoxToLinalg/Windows.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

using Ints = SmallVector<int64_t>;

/// The verifier of a vox op checks these.
static FailureOr<SmallVector<NamedAttribute>> getClauses(Importer &b,
                                                         StringRef sizesName) {
  auto sizes = b.getInts(sizesName, true), strides = b.getInts("strides", true);
  auto padding = b.getEnum<Padding>("padding", std::nullopt);
  if (failed(sizes) || failed(strides) || failed(padding))
    return failure();
  return SmallVector<NamedAttribute>{
      {sizesName, b.builder.getDenseI64ArrayAttr(*sizes)},
      {"strides", b.builder.getDenseI64ArrayAttr(*strides)},
      {"padding", b.getEnumAttr(*padding)}};
}

static FailureOr<Array> pool(Importer &b, StringRef name, const Array &input,
                             ArrayRef<NamedAttribute> clauses,
                             unsigned channelDim) {
  // A pool of integers needs to know whether they are unsigned.
  auto as = [&](Value tensor, Type element) -> Value {
    auto type = cast<TensorType>(tensor.getType());
    if (!element.isInteger() || type.getElementType() == element)
      return tensor;
    return b.create<tensor::BitcastOp>(type.clone(element), tensor);
  };
  Type element = getElementTypeOrSelf(b.op->getOperand(0));
  FailureOr<Array> result =
      b.createVoxOp(name, as(input.value, element), clauses, element);
  if (failed(result))
    return failure();
  result->value = as(result->value, input.getElement());
  if (input.hasRank())
    for (unsigned dim : {0U, channelDim})
      result->shape[dim] = input.shape[dim];
  return result;
}

template <typename Op>
static LogicalResult importPool3D(Importer &b) {
  auto clauses = getClauses(b, "ksize");
  auto format = b.getEnum<DataFormat>("data_format", "NDHWC");
  if (failed(clauses) || failed(format))
    return failure();
  clauses->emplace_back("data_format", b.getEnumAttr(*format));
  return b.define(pool(b, Op::getOperationName(), b.operands[0], *clauses,
                       *format == DataFormat::NDHWC ? 4 : 1));
}

static LogicalResult importPatches(Importer &b) {
  auto clauses = getClauses(b, "ksizes");
  if (failed(clauses))
    return failure();
  return b.define(createVoxOp(b, ExtractVolumePatchesOp::getOperationName(),
                              b.operands[0].value, *clauses, b.operands[0], 1));
}

namespace {
/// The attributes of an op on images or volumes in either layout, as those of
/// one on NDHWC volumes. An image is a volume of one plane.
class Geometry {
public:
  /// `rank` is that of the op's own tensors. A pool has a `ksize`.
  Geometry(Importer &b, int64_t rank) : b(b), rank(rank) {}
  LogicalResult read(bool isPool);

  FailureOr<Array> getVolume(unsigned operand, StringRef name);
  /// Of a volume whose sizes are the values of `operand`.
  FailureOr<Shape> getVolumeShape(unsigned operand, StringRef name);
  FailureOr<WindowAxes> resolve(ArrayRef<Size> volume) const {
    return Window{"ksize", sizes, strides, dilations, paddings, padding}
        .resolve(b, volume);
  }
  SmallVector<NamedAttribute> getPoolClauses() const;
  /// Adds `volume` as a result, in the op's own layout.
  LogicalResult define(Array volume);

  Importer &b;
  int64_t rank;
  Ints sizes;

private:
  /// Reorders a list with `width` entries for each dimension.
  template <typename List>
  List toVolume(const List &list, int64_t width, int64_t neutral) const;
  LogicalResult readList(Ints &list, StringRef name, bool isRequired,
                         int64_t width, int64_t neutral);

  /// The op's dimensions, with the channels last.
  Ints order;
  Ints strides, dilations, paddings;
  Padding padding = Padding::VALID;
};
} // namespace

template <typename List>
List Geometry::toVolume(const List &list, int64_t width,
                        int64_t neutral) const {
  List result;
  for (int64_t dim : order) {
    llvm::append_range(result, ArrayRef(list).slice(dim * width, width));
    if (dim == 0 && rank < 5)
      result.append(width, neutral);
  }
  return result;
}

LogicalResult Geometry::readList(Ints &list, StringRef name, bool isRequired,
                                 int64_t width, int64_t neutral) {
  FailureOr<Ints> given = b.getInts(name, isRequired);
  if (failed(given))
    return failure();
  if (given->empty() && !isRequired)
    given->assign(rank * width, neutral);
  if (static_cast<int64_t>(given->size()) != rank * width)
    return b.error() << name << " must have " << rank * width
                     << " entries, but has " << given->size();
  list = toVolume(*given, width, neutral);
  return success();
}

LogicalResult Geometry::read(bool isPool) {
  StringRef last = rank == 5 ? "NDHWC" : "NHWC";
  StringRef first = rank == 5 ? "NCDHW" : "NCHW";
  FailureOr<StringRef> format = b.getString("data_format", last);
  FailureOr<Padding> kind = b.getEnum<Padding>("padding", std::nullopt);
  if (failed(format) || failed(kind))
    return failure();
  if (*format != last && *format != first)
    return b.error() << "data_format can't be '" << *format << "'";
  order = llvm::to_vector(llvm::seq(rank));
  if (*format == first)
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  padding = *kind;
  return failure((isPool && failed(readList(sizes, "ksize", true, 1, 1))) ||
                 failed(readList(strides, "strides", true, 1, 1)) ||
                 failed(readList(dilations, "dilations", false, 1, 1)) ||
                 (padding == Padding::EXPLICIT &&
                  failed(readList(paddings, "explicit_paddings", true, 2, 0))));
}

FailureOr<Array> Geometry::getVolume(unsigned operand, StringRef name) {
  if (failed(b.requireRank(operand, rank, name)))
    return failure();
  Array volume = b.transpose(b.operands[operand], order);
  return rank == 5 ? volume : b.expandDims(volume, 1);
}

FailureOr<Shape> Geometry::getVolumeShape(unsigned operand, StringRef name) {
  FailureOr<Shape> shape = b.getSizes(operand, name);
  if (failed(shape) || failed(b.requireShape(*shape)))
    return failure();
  if (static_cast<int64_t>(shape->size()) != rank)
    return b.error() << name << " must have " << rank << " values, but has "
                     << shape->size();
  return toVolume(*shape, 1, 1);
}

SmallVector<NamedAttribute> Geometry::getPoolClauses() const {
  return {{"ksize", b.builder.getDenseI64ArrayAttr(sizes)},
          {"strides", b.builder.getDenseI64ArrayAttr(strides)},
          {"padding", b.getEnumAttr(padding)},
          {"explicit_paddings", b.builder.getDenseI64ArrayAttr(paddings)}};
}

LogicalResult Geometry::define(Array volume) {
  if (rank < 5) {
    Shape shape = volume.shape;
    shape.erase(shape.begin() + 1);
    volume = b.describe(b.reshape(volume, shape), shape);
  }
  return b.define(b.transpose(volume, invertPermutationVector(order)));
}

template <typename Op>
static LogicalResult importPool(Geometry &op) {
  FailureOr<Array> input = op.getVolume(0, "the input");
  if (failed(input))
    return failure();
  FailureOr<Array> result =
      pool(op.b, Op::getOperationName(), *input, op.getPoolClauses(), 4);
  return failed(result) ? failure() : op.define(*result);
}

/// Reads the cotangent of a result that has windows `axes` of `volume`.
static FailureOr<Array> getCotangent(Geometry &op, unsigned operand,
                                     ArrayRef<Size> volume,
                                     const FailureOr<WindowAxes> &axes) {
  if (failed(axes) || failed(op.b.requireKind(operand, Floats)))
    return failure();
  FailureOr<Array> g = op.getVolume(operand, "the gradient");
  Shape expected = getOutputShape(volume, *axes);
  if (failed(g) ||
      failed(op.b.requireSameShape("the gradient", expected, g->shape)))
    return failure();
  return op.b.describe(g->value, expected);
}

static LogicalResult importAvgPoolGrad(Geometry &op) {
  FailureOr<Shape> shape = op.getVolumeShape(0, "orig_input_shape");
  if (failed(shape))
    return failure();
  FailureOr<WindowAxes> axes = op.resolve(*shape);
  FailureOr<Array> g = getCotangent(op, 1, *shape, axes);
  if (failed(g))
    return failure();
  return op.define(op.b.describe(
      spreadMeans(op.b, g->value, *axes, /*countsPadding=*/false), *shape));
}

/// TensorFlow's kernel for volumes gives the whole of a window's gradient to
/// each tap within 1e-5 of the maximum.
static Value spreadToTies(Importer &b, const Array &g, const Array &input,
                          const Array &maxima, const WindowAxes &axes) {
  constexpr float kTie = 1e-5F;
  Type type = widen(g.getElement());
  auto read = [&](const Array &tensor, ArrayRef<Size> at) {
    return Scalar{&b, b.convert(b.extract(tensor.value, at), type)};
  };
  auto term = [&](ArrayRef<Size> window, ArrayRef<Size> taps) {
    Shape at(window);
    for (auto [axis, tap] : llvm::zip_equal(axes, taps))
      at[axis.dim] = axis.getPosition(at[axis.dim], tap);
    // Up to a stride of positions are computed past the input, and dropped.
    for (const WindowAxis &axis : axes)
      at[axis.dim] = min(max(at[axis.dim], 0), axis.inputSize - 1);
    Scalar gap = absolute(read(input, at) - read(maxima, window));
    return select(gap < gap.like(kTie), read(g, window), gap.like(0)).value;
  };
  return b.convert(sumOverReaders(b, input.shape, axes, type, term),
                   g.getElement());
}

static LogicalResult importMaxPoolGrad(Geometry &op) {
  Importer &b = op.b;
  FailureOr<Array> input = op.getVolume(0, "the input");
  if (failed(input) || failed(b.requireOneType(0, 3)))
    return failure();
  FailureOr<WindowAxes> axes = op.resolve(input->shape);
  FailureOr<Array> maxima = getCotangent(op, 1, input->shape, axes);
  if (failed(maxima))
    return failure();
  FailureOr<Array> g = getCotangent(op, 2, input->shape, axes);
  if (failed(g))
    return failure();
  Value result = op.rank == 5
                     ? spreadToTies(b, *g, *input, *maxima, *axes)
                     : spreadToMaxima(b, g->value, input->value, *axes);
  return op.define(b.describe(result, input->shape));
}

/// The shape of a filter as DHWIO. A depthwise one has a group for each of its
/// input channels, and a multiplier in place of the outputs.
static FailureOr<Shape> getFilterShape(Geometry &op, Shape shape,
                                       bool isDepthwise) {
  if (static_cast<int64_t>(shape.size()) != op.rank)
    return op.b.error() << "the filter must have rank " << op.rank
                        << ", but has rank " << shape.size();
  if (op.rank < 5)
    shape.insert(shape.begin(), 1);
  if (isDepthwise)
    shape[4] = std::exchange(shape[3], 1) * shape[4];
  return shape;
}

static FailureOr<Convolution>
getConvolution(Geometry &op, ArrayRef<Size> volume, ArrayRef<Size> filter) {
  Importer &b = op.b;
  op.sizes = getStaticShape(filter.take_front(3));
  if (ShapedType::isDynamicShape(op.sizes))
    return b.error() << "the filter's window must have a fixed size, but that "
                        "is known only at run time";
  op.sizes.insert(op.sizes.begin(), 1);
  op.sizes.push_back(1);
  Size channels = volume.back(), ins = filter[3], outs = filter[4];
  int64_t groups = 1;
  if (channels.getConstant() > 0 && ins.getConstant() > 0)
    groups = std::max<int64_t>((channels / ins).getStatic(), 1);
  FailureOr<WindowAxes> axes = op.resolve(volume);
  if (failed(axes) ||
      failed(b.require(channels == ins * groups,
                       "the input must have the filter's {} channels, or a "
                       "fixed multiple of them, but has {}",
                       {ins, channels})) ||
      failed(b.require(outs % groups == 0,
                       "the {} groups must divide the filter's {} outputs",
                       {groups, outs})))
    return failure();
  Shape result = getOutputShape(volume, *axes);
  result.back() = outs;
  if (failed(b.requireShape(result)))
    return failure();
  return Convolution{b, *axes, groups};
}

namespace {
/// Which of a convolution's three tensors an op gives. It has the other two.
enum class Unknown : uint8_t { Result, Input, Filter };
} // namespace

static LogicalResult importConvolution(Geometry &op, Unknown unknown,
                                       bool isDepthwise) {
  Importer &b = op.b;
  Type element = b.getResultElement();
  for (auto [i, operand] : llvm::enumerate(b.operands)) {
    bool isShape = (i == 0 && unknown == Unknown::Input) ||
                   (i == 1 && unknown == Unknown::Filter);
    if (!isShape &&
        (!isa<FloatType>(element) || operand.getElement() != element))
      return b.error() << "needs floats of one type, but has "
                       << operand.getElement() << " and " << element;
  }
  FailureOr<Array> input = Array();
  FailureOr<Shape> volume, declared = b.operands[1].shape;
  if (unknown == Unknown::Input)
    volume = op.getVolumeShape(0, "input_sizes");
  else if (input = op.getVolume(0, "the input"); succeeded(input))
    volume = input->shape;
  if (unknown == Unknown::Filter)
    declared = b.getSizes(1, "filter_sizes");
  if (failed(volume) || failed(declared) || failed(b.requireShape(*declared)))
    return failure();
  FailureOr<Shape> shape = getFilterShape(op, *declared, isDepthwise);
  if (failed(shape))
    return failure();
  FailureOr<Convolution> convolution = getConvolution(op, *volume, *shape);
  if (failed(convolution))
    return failure();

  auto getFilter = [&] {
    return b.describe(b.reshape(b.operands[1], *shape), *shape);
  };
  if (unknown == Unknown::Result)
    return op.define(convolution->apply(*input, getFilter()));
  Shape outputs = *volume;
  outputs.back() = shape->back();
  FailureOr<Array> g = getCotangent(op, 2, outputs, convolution->axes);
  if (failed(g))
    return failure();
  if (unknown == Unknown::Input)
    return op.define(convolution->applyToInput(*g, getFilter()));
  return b.define(b.reshape(convolution->applyToFilter(*g, *input), *declared),
                  *declared);
}

void tf::addWindowRules(OpRules &rules) {
  constexpr int64_t kImage = 4, kVolume = 5;
  auto pool = [](unsigned operands, int64_t rank, auto import) {
    return OpRule{operands, [=](Importer &b) {
                    Geometry op(b, rank);
                    return failed(op.read(/*isPool=*/true)) ? failure()
                                                            : import(op);
                  }};
  };
  auto convolution = [](int64_t rank, Unknown unknown,
                        bool isDepthwise = false) {
    return OpRule{unknown == Unknown::Result ? 2U : 3U, [=](Importer &b) {
                    Geometry op(b, rank);
                    return failed(op.read(/*isPool=*/false))
                               ? failure()
                               : importConvolution(op, unknown, isDepthwise);
                  }};
  };
  constexpr bool kDepthwise = true;
  // clang-format off
  rules.insert({
      {"AvgPool3D", {1, importPool3D<AvgPool3DOp>, OpRule::Unranked}},
      {"MaxPool3D", {1, importPool3D<MaxPool3DOp>, OpRule::Unranked}},
      {"ExtractVolumePatches", {1, importPatches, OpRule::Unranked}},
      {"AvgPool", pool(1, kImage, importPool<AvgPool3DOp>)},
      {"MaxPool", pool(1, kImage, importPool<MaxPool3DOp>)},
      {"AvgPoolGrad", pool(2, kImage, importAvgPoolGrad)},
      {"AvgPool3DGrad", pool(2, kVolume, importAvgPoolGrad)},
      {"MaxPoolGrad", pool(3, kImage, importMaxPoolGrad)},
      {"MaxPool3DGrad", pool(3, kVolume, importMaxPoolGrad)},
      {"Conv3D", convolution(kVolume, Unknown::Result)},
      {"Conv3DBackpropInputV2", convolution(kVolume, Unknown::Input)},
      {"Conv3DBackpropFilterV2", convolution(kVolume, Unknown::Filter)},
      {"Conv2D", convolution(kImage, Unknown::Result)},
      {"Conv2DBackpropInput", convolution(kImage, Unknown::Input)},
      {"Conv2DBackpropFilter", convolution(kImage, Unknown::Filter)},
      {"DepthwiseConv2dNative", convolution(kImage, Unknown::Result, kDepthwise)},
      {"DepthwiseConv2dNativeBackpropInput", convolution(kImage, Unknown::Input, kDepthwise)},
      {"DepthwiseConv2dNativeBackpropFilter", convolution(kImage, Unknown::Filter, kDepthwise)},
  });
  // clang-format on
}
