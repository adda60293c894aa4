//===- Window.cpp - The arithmetic of sliding windows ---------------------===//

#include "Dialect/Vox/IR/Window.h"

#include <numeric>

using namespace mlir;
using namespace mlir::vox;

bool Window::isIdentity() const {
  auto isOne = [](int64_t entry) { return entry == 1; };
  return llvm::all_of(sizes, isOne) && llvm::all_of(strides, isOne) &&
         llvm::all_of(explicitPaddings, [](int64_t pad) { return pad == 0; });
}

static unsigned getDepthDim(DataFormat format) {
  return format == DataFormat::NDHWC ? 1 : 2;
}

static StringRef getAxisName(DataFormat format, unsigned dim) {
  static constexpr StringLiteral spatial[] = {"depth", "height", "width"};
  if (dim == 0)
    return "batch";
  unsigned axis = dim - getDepthDim(format);
  return axis < std::size(spatial) ? spatial[axis] : StringLiteral("channel");
}

/// Verifies a clause with `perAxis` entries for each axis. `least` is both the
/// lowest entry allowed and the one that leaves an axis alone.
static LogicalResult verifyClause(SizeBuilder &builder, DataFormat format,
                                  StringRef name, ArrayRef<int64_t> entries,
                                  size_t perAxis, int64_t least) {
  if (entries.size() != Window::kRank * perAxis)
    return builder.fail(name + " must have " + Twine(Window::kRank * perAxis) +
                        " entries, but has " + Twine(entries.size()));
  for (auto [i, entry] : llvm::enumerate(entries)) {
    StringRef axis = getAxisName(format, i / perAxis);
    std::string rule;
    if (entry < least)
      rule = least ? "must be positive" : "must not be negative";
    else if (entry != least && (axis == "batch" || axis == "channel"))
      rule = ("must be " + Twine(least) + " on the " + axis + " axis").str();
    else if (entry > kMaxClause)
      rule = "must not exceed the limit of 2^31";
    if (!rule.empty())
      return builder.fail(name + "[" + Twine(i) + "] " + rule + ", but is {}",
                          {entry});
  }
  return success();
}

static LogicalResult verifyClauses(SizeBuilder &builder, const Window &window) {
  for (auto [name, entries] : {std::pair(window.sizesName, window.sizes),
                               {"strides", window.strides},
                               {"dilations", window.dilations}})
    if (failed(verifyClause(builder, window.format, name, entries, 1, 1)))
      return failure();
  if (window.ceilMode && window.padding == Padding::SAME)
    return builder.fail("ceil_mode needs VALID or EXPLICIT padding, not SAME");
  if (window.padding == Padding::EXPLICIT)
    return verifyClause(builder, window.format, "explicit_paddings",
                        window.explicitPaddings, 2, 0);
  return builder.require(window.explicitPaddings.empty(),
                         "explicit_paddings needs EXPLICIT padding, not " +
                             stringifyPadding(window.padding));
}

static void resolveSame(WindowAxis &axis, bool mayCrop) {
  Size span = axis.getSpan();
  axis.outputSize = ceilDiv(axis.inputSize, axis.stride);
  // Stride 1 is spelled out, so that a dynamic size gets constant padding.
  Size total = axis.stride == 1 ? span - 1
                                : (axis.outputSize - 1) * axis.stride + span -
                                      axis.inputSize;
  if (!mayCrop)
    total = span.is(1) ? 0 : max(total, 0);
  axis.before = total / 2;
  axis.after = total - axis.before;
}

LogicalResult WindowAxis::countOutputs(SizeBuilder &builder, const Twine &name,
                                       bool ceilMode) {
  overhang = ceilMode ? stride - 1 : 0;
  Size padding = before + after;
  outputSize = (inputSize + (padding + overhang - getSpan() + stride)) / stride;
  if (failed(builder.require(
          0 <= outputSize,
          "the window must fit " + name +
              ", but spans {} where the input has {} and the padding {}",
          {getSpan(), inputSize, padding})))
    return failure();
  if (ceilMode) {
    Size startsPastInput = inputSize <= getPosition(outputSize - 1, 0);
    outputSize = select(startsPastInput, outputSize - 1, outputSize);
  }
  return success();
}

FailureOr<WindowAxes> Window::resolve(SizeBuilder &builder,
                                      ArrayRef<Size> volume) const {
  assert(volume.size() == kRank && "expected a volume");
  if (failed(verifyClauses(builder, *this)))
    return failure();

  WindowAxes axes;
  Shape padded(volume);
  bool isPadded = false;
  for (auto [i, axis] : llvm::enumerate(axes)) {
    size_t dim = axis.dim = getDepthDim(format) + i;
    StringRef name = getAxisName(format, dim);
    axis.taps = sizes[dim];
    axis.stride = strides[dim];
    axis.dilation = dilations[dim];
    axis.inputSize = volume[dim];
    if (axis.getSpan().getStatic() > kMaxClause)
      return builder.fail("the dilated window must not exceed the limit of "
                          "2^31, but spans {} on the " +
                              name + " axis",
                          {axis.getSpan()});

    if (padding == Padding::EXPLICIT) {
      axis.before = explicitPaddings[2 * dim];
      axis.after = explicitPaddings[2 * dim + 1];
    }
    if (padding == Padding::SAME)
      resolveSame(axis, mayCrop);
    else if (failed(
                 axis.countOutputs(builder, "the " + name + " axis", ceilMode)))
      return failure();

    Size added = axis.before + axis.after + axis.overhang;
    padded[dim] = padded[dim] + added;
    isPadded |= !added.is(0);
  }
  if (isPadded &&
      failed(builder.requireWithinLimit("the padded input", padded)))
    return failure();
  return axes;
}

WindowAxes Window::getAxes(ArrayRef<Size> volume) const {
  SizeBuilder unchecked(std::nullopt, "");
  return *resolve(unchecked, volume);
}

FailureOr<WindowAxis> vox::resolveWindow(SizeBuilder &builder,
                                         Correlate1DOp::Adaptor op,
                                         ArrayRef<Size> shape, Size weights) {
  WindowAxis axis{static_cast<unsigned>(op.getAxis()), weights,
                  static_cast<int64_t>(op.getStride())};
  axis.inputSize = shape[axis.dim];
  if (failed(axis.countOutputs(builder, "axis " + Twine(axis.dim))))
    return failure();
  return axis;
}

Shape vox::getOutputShape(ArrayRef<Size> shape, ArrayRef<WindowAxis> axes) {
  Shape outputs(shape);
  for (const WindowAxis &axis : axes)
    outputs[axis.dim] = axis.outputSize;
  return outputs;
}

Size WindowAxis::getDivisor(Size output, bool countPadding) const {
  if (countsAllTaps(countPadding))
    return taps;
  Size start = getPosition(output, 0);
  auto countTapsBefore = [&](Size position) {
    return min(ceilDiv(max(position - start, 0), dilation), taps);
  };
  if (countPadding)
    return max(countTapsBefore(inputSize + after), 1);
  Size skipped = countTapsBefore(0);
  return max(countTapsBefore(inputSize) - skipped, 1);
}

Readers::Readers(const WindowAxis &window) : axis(window) {
  auto swap = [&] {
    std::swap(axis.taps, axis.outputSize);
    std::swap(axis.stride, axis.dilation);
    isSwapped = !isSwapped;
  };
  int64_t most = getMost().getConstant().value_or(kMaxElements);
  if (!axis.outputSize.getConstant())
    return;
  swap();
  if (getMost().getStatic() >= most || axis.taps.is(0))
    swap();
}

Size Readers::getMost() const {
  return ceilDiv(axis.taps, axis.stride / std::gcd(axis.stride, axis.dilation));
}

Readers::Phase Readers::getPhase(Size position) const {
  Size padded = position + axis.before;
  if (axis.stride == 1)
    return {padded, 0};
  Size quotient = floorDiv(padded, axis.stride);
  return {quotient, padded - quotient * axis.stride};
}

/// The number whose product with `factor` is 1, by Euclid's algorithm.
static int64_t invertModulo(int64_t factor, int64_t modulus) {
  factor %= modulus;
  return factor <= 1
             ? factor
             : modulus - (invertModulo(modulus, factor) * modulus - 1) / factor;
}

Readers::Reader Readers::get(Phase position, Size which) const {
  // Modulo the stride, `tap * dilation` is the phase for taps `gap` apart.
  int64_t stride = axis.stride, dilation = axis.dilation;
  int64_t common = std::gcd(stride, dilation), gap = stride / common;
  Size first = position.phase, behind = 0, exists = true;
  if (dilation > 1 && stride > 1) {
    first =
        floorDiv(position.phase, common) * invertModulo(dilation / common, gap);
    first = first - floorDiv(first, gap) * gap;
    Size excess = first * dilation - position.phase;
    behind = floorDiv(excess, stride);
    exists = common == 1 ? true : excess <= behind * stride;
  }
  Size output = position.quotient - behind - which * (dilation / common);
  Size tap = first + which * gap;
  if (gap > 1 && !(axis.taps % gap).is(0))
    exists = exists & (tap < axis.taps);
  exists = exists & (0 <= output) & (output < axis.outputSize);
  return isSwapped ? Reader{tap, output, exists} : Reader{output, tap, exists};
}
