//===- Patches.cpp - The shape rules and folders of patches ---------------===//

#include "Dialect/Vox/IR/Folding.h"
#include "Dialect/Vox/IR/Readers.h"
#include "Dialect/Vox/IR/ShapeRule.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::vox;

/// The shape that extraction gives for `volume`.
static FailureOr<Shape> getPatchesShape(SizeBuilder &sb, const Window &window,
                                        ArrayRef<Size> volume) {
  FailureOr<WindowAxes> axes = window.resolve(sb, volume);
  if (failed(axes))
    return failure();
  Shape shape = getOutputShape(volume, *axes), split = shape;
  split.append(getTaps(*axes));
  if (failed(sb.requireWithinLimit("the result", split)))
    return failure();
  // The taps join the channels.
  shape.back() = shape.back() * saturatingProduct(getTaps(*axes));
  return shape;
}

LogicalResult ExtractVolumePatchesOp::applyShapeRule(Adaptor op,
                                                     ShapeRule &rule) {
  auto shape = rule.getShape(op.getInput(), Window::kRank, "input");
  if (succeeded(shape))
    shape = getPatchesShape(rule.builder, Window::ofPatches(op), *shape);
  return failed(shape) ? failure() : rule.define(*shape);
}

OpFoldResult ExtractVolumePatchesOp::fold(FoldAdaptor adaptor) {
  Window window = Window::ofPatches(*this);
  if (window.isIdentity())
    return foldToInput(*this);

  auto input = dyn_cast_if_present<DenseElementsAttr>(adaptor.getInput());
  RankedTensorType type = getFoldableType(*this);
  auto axes = input ? getFoldableAxes(window, input.getType()) : std::nullopt;
  if (!type || !axes)
    return {};
  int64_t channels = input.getType().getShape().back();
  Attribute zero = getZeroElement(type.getElementType());
  return generateElements(type, [&](ArrayRef<int64_t> position) {
    SmallVector<int64_t> output(position);
    output.back() %= channels;
    return getTaps(input, *axes, output, zero)[position.back() / channels];
  });
}

LogicalResult FoldVolumePatchesOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  SizeBuilder &sb = rule.builder;
  ArrayRef<int64_t> sizes = op.getStaticSizes();
  if (sizes.size() != 3)
    return sb.fail("sizes must have 3 entries, but has " + Twine(sizes.size()));
  size_t dynamic = llvm::count_if(sizes, ShapedType::isDynamic);
  if (op.getSizes().size() != dynamic)
    return sb.fail("sizes must have " + Twine(dynamic) + " values, but has " +
                   Twine(op.getSizes().size()));
  if (op.getReduction() == FoldReduction::MEAN &&
      !isa<FloatType>(getElementTypeOrSelf(op.getInput())))
    return sb.fail("reduction MEAN needs floats, but has integers");
  auto patches = rule.getShape(op.getInput(), Window::kRank, "input");
  if (failed(patches))
    return failure();

  Shape volume{patches->front()};
  for (auto [i, mixed] : llvm::enumerate(
           getMixedValues(sizes, op.getSizes(), op.getInput().getContext()))) {
    Size size = volume.emplace_back(rule.getSize(mixed));
    if (failed(sb.require((0 <= size) & (size <= kMaxElements),
                          "sizes[" + Twine(i) +
                              "] must lie between 0 and 2^56, but is {}",
                          size)))
      return failure();
  }
  volume.push_back(1);
  auto ofOneChannel = getPatchesShape(sb, Window::ofPatches(op), volume);
  if (failed(ofOneChannel))
    return failure();
  Size taps = ofOneChannel->pop_back_val(), length = patches->pop_back_val();
  volume.back() = length / taps;
  if (failed(sb.requireSameSizes("the patches", *ofOneChannel, *patches)) ||
      failed(sb.require(length % taps == 0,
                        "the channel axis must be a multiple of the "
                        "window's {} taps, but has {}",
                        {taps, length})) ||
      failed(sb.requireWithinLimit("the result", volume)))
    return failure();
  return rule.define(volume);
}

/// Adds what lands on `position` in the order of the lowering, so that both
/// round alike. `tap` counts the taps of the axes before `axes`.
template <typename Number, typename Read>
static Number sumReaders(ArrayRef<WindowAxis> axes, Shape position, Size tap,
                         const Number &zero, Read read) {
  if (axes.empty())
    return read(position, tap);
  const WindowAxis &axis = axes.front();
  Readers readers(axis);
  Readers::Phase phase = readers.getPhase(position[axis.dim]);
  std::optional<Number> sum;
  for (int64_t which : llvm::seq(readers.getMost().getStatic())) {
    Readers::Reader reader = readers.get(phase, which);
    position[axis.dim] = reader.output;
    Number term = reader.exists.is(1)
                      ? sumReaders(axes.drop_front(), position,
                                   tap * axis.taps + reader.tap, zero, read)
                      : zero;
    sum = sum ? *sum + term : term;
  }
  return *sum;
}

OpFoldResult FoldVolumePatchesOp::fold(FoldAdaptor adaptor) {
  RankedTensorType type = getFoldableType(*this);
  auto input = dyn_cast_if_present<DenseElementsAttr>(adaptor.getInput());
  // Sizes that are values have yet to be checked.
  if (!type || !input || !getSizes().empty())
    return {};
  auto axes = getFoldableAxes(Window::ofPatches(*this), type);
  if (!axes)
    return {};

  Type element = type.getElementType();
  auto getPatchElement = [&](Shape position, Size tap) {
    position.back() = tap * type.getShape().back() + position.back();
    return getElement(input, position);
  };
  return generateElements(type, [&](ArrayRef<int64_t> at) -> Attribute {
    Shape position(at.begin(), at.end());
    if (element.isInteger()) {
      APInt zero = APInt::getZero(element.getIntOrFloatBitWidth());
      return IntegerAttr::get(
          element, sumReaders(*axes, position, 0, zero, [&](auto... where) {
            return cast<IntegerAttr>(getPatchElement(where...)).getValue();
          }));
    }
    Type sumType = getSumType(element, getMostReaders(*axes));
    APFloat sum =
        sumReaders(*axes, position, 0, roundTo(0, sumType), [&](auto... where) {
          return roundTo(getPatchElement(where...), sumType);
        });
    int count = sumReaders(*axes, position, 0, 0, [](auto...) { return 1; });
    if (getReduction() == FoldReduction::MEAN)
      sum = sum / roundTo(std::max(count, 1), sumType);
    return FloatAttr::get(element, roundTo(sum, element));
  });
}
