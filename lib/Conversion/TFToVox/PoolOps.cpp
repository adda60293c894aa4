//===- PoolOps.cpp - Pools and patches ------------------------------------===//

#include "Arrays/Formulas.h"
#include "Conversion/TFToVox/Geometry.h"
#include "Conversion/VoxToLinalg/Adjoints.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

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

template <typename Op>
static LogicalResult importPool(Geometry &geometry) {
  FailureOr<Array> input = geometry.getVolume(0, "the input");
  if (failed(input))
    return failure();
  FailureOr<Array> result = pool(geometry.b, Op::getOperationName(), *input,
                                 geometry.getPoolClauses(), 4);
  return failed(result) ? failure() : geometry.define(*result);
}

static LogicalResult importAvgPoolGrad(Geometry &geometry) {
  FailureOr<Shape> shape = geometry.getVolumeShape(0, "orig_input_shape");
  if (failed(shape))
    return failure();
  FailureOr<WindowAxes> axes = geometry.resolve(*shape);
  FailureOr<Array> g = geometry.getCotangent(1, *shape, axes);
  if (failed(g))
    return failure();
  return geometry.define(geometry.b.toArray(
      spreadMeans(geometry.b, g->value, *axes, /*countsPadding=*/false),
      *shape));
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

static LogicalResult importMaxPoolGrad(Geometry &geometry) {
  Importer &b = geometry.b;
  FailureOr<Array> input = geometry.getVolume(0, "the input");
  if (failed(input) || failed(b.requireOneType(0, 3)))
    return failure();
  FailureOr<WindowAxes> axes = geometry.resolve(input->shape);
  FailureOr<Array> maxima = geometry.getCotangent(1, input->shape, axes);
  if (failed(maxima))
    return failure();
  FailureOr<Array> g = geometry.getCotangent(2, input->shape, axes);
  if (failed(g))
    return failure();
  Value result = geometry.rank == Geometry::kVolume
                     ? spreadToTies(b, *g, *input, *maxima, *axes)
                     : spreadToMaxima(b, g->value, input->value, *axes);
  return geometry.define(b.toArray(result, input->shape));
}

void tf::addPoolRules(OpRules &rules) {
  constexpr int64_t kImage = Geometry::kImage, kVolume = Geometry::kVolume;
  auto pool = [](unsigned operands, int64_t rank, auto import) {
    return OpRule{operands, [=](Importer &b) {
                    Geometry geometry(b, rank);
                    return failed(geometry.read(/*isPool=*/true))
                               ? failure()
                               : import(geometry);
                  }};
  };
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
  });
  // clang-format on
}
