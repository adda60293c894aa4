//===- ConvolutionOps.cpp - Convolutions and their gradients --------------===//

#include "Conversion/TFToVox/Convolution.h"
#include "Conversion/TFToVox/Geometry.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

/// The shape of a filter as DHWIO. A depthwise one has a group for each of its
/// input channels, and a multiplier in place of the outputs.
static FailureOr<Shape> getFilterShape(Geometry &geometry, Shape shape,
                                       bool isDepthwise) {
  if (static_cast<int64_t>(shape.size()) != geometry.rank)
    return geometry.b.error() << "the filter must have rank " << geometry.rank
                              << ", but has rank " << shape.size();
  if (geometry.rank == Geometry::kImage)
    shape.insert(shape.begin(), 1);
  if (isDepthwise)
    shape[4] = std::exchange(shape[3], 1) * shape[4];
  return shape;
}

static FailureOr<Convolution> getConvolution(Geometry &geometry,
                                             ArrayRef<Size> volume,
                                             ArrayRef<Size> filter) {
  Importer &b = geometry.b;
  geometry.sizes = getStaticShape(filter.take_front(3));
  if (ShapedType::isDynamicShape(geometry.sizes))
    return b.error() << "the filter's window must have a fixed size, but that "
                        "is known only at run time";
  geometry.sizes.insert(geometry.sizes.begin(), 1);
  geometry.sizes.push_back(1);
  Size channels = volume.back(), ins = filter[3], outs = filter[4];
  int64_t groups = 1;
  if (channels.getConstant() > 0 && ins.getConstant() > 0)
    groups = std::max<int64_t>((channels / ins).getStatic(), 1);
  FailureOr<WindowAxes> axes = geometry.resolve(volume);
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
  if (failed(b.requireValidShape(result)))
    return failure();
  return Convolution{b, *axes, groups};
}

namespace {
/// Which of a convolution's three tensors an op gives. It has the other two.
enum class Unknown : uint8_t { Result, Input, Filter };
} // namespace

static LogicalResult importConvolution(Geometry &geometry, Unknown unknown,
                                       bool isDepthwise) {
  Importer &b = geometry.b;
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
    volume = geometry.getVolumeShape(0, "input_sizes");
  else if (input = geometry.getVolume(0, "the input"); succeeded(input))
    volume = input->shape;
  if (unknown == Unknown::Filter)
    declared = b.getSizes(1, "filter_sizes");
  if (failed(volume) || failed(declared) ||
      failed(b.requireValidShape(*declared)))
    return failure();
  FailureOr<Shape> shape = getFilterShape(geometry, *declared, isDepthwise);
  if (failed(shape))
    return failure();
  FailureOr<Convolution> convolution =
      getConvolution(geometry, *volume, *shape);
  if (failed(convolution))
    return failure();

  auto getFilter = [&] {
    return b.toArray(b.reshape(b.operands[1], *shape), *shape);
  };
  if (unknown == Unknown::Result)
    return geometry.define(convolution->apply(*input, getFilter()));
  Shape outputs = *volume;
  outputs.back() = shape->back();
  FailureOr<Array> g = geometry.getCotangent(2, outputs, convolution->axes);
  if (failed(g))
    return failure();
  if (unknown == Unknown::Input)
    return geometry.define(convolution->applyToInput(*g, getFilter()));
  return b.define(b.reshape(convolution->applyToFilter(*g, *input), *declared),
                  *declared);
}

void tf::addConvolutionRules(OpRules &rules) {
  constexpr int64_t kImage = Geometry::kImage, kVolume = Geometry::kVolume;
  auto convolution = [](int64_t rank, Unknown unknown,
                        bool isDepthwise = false) {
    return OpRule{unknown == Unknown::Result ? 2U : 3U, [=](Importer &b) {
                    Geometry geometry(b, rank);
                    return failed(geometry.read(/*isPool=*/false))
                               ? failure()
                               : importConvolution(geometry, unknown,
                                                   isDepthwise);
                  }};
  };
  constexpr bool kDepthwise = true;
  // clang-format off
  rules.insert({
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
