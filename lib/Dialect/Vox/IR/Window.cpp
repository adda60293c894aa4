//===- Window.cpp - The arithmetic of sliding windows ---------------------===//

#include "Dialect/Vox/IR/Window.h"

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
static LogicalResult verifyClause(SizeBuilder &sb, DataFormat format,
                                  StringRef name, ArrayRef<int64_t> entries,
                                  size_t perAxis, int64_t least) {
  if (entries.size() != Window::kRank * perAxis)
    return sb.fail(name + " must have " + Twine(Window::kRank * perAxis) +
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
      return sb.fail(name + "[" + Twine(i) + "] " + rule + ", but is {}",
                     {entry});
  }
  return success();
}

static LogicalResult verifyClauses(SizeBuilder &sb, const Window &window) {
  for (auto [name, entries] : {std::pair(window.sizesName, window.sizes),
                               {"strides", window.strides},
                               {"dilations", window.dilations}})
    if (failed(verifyClause(sb, window.format, name, entries, 1, 1)))
      return failure();
  if (window.ceilMode && window.padding == Padding::SAME)
    return sb.fail("ceil_mode needs VALID or EXPLICIT padding, not SAME");
  if (window.padding == Padding::EXPLICIT)
    return verifyClause(sb, window.format, "explicit_paddings",
                        window.explicitPaddings, 2, 0);
  return sb.require(window.explicitPaddings.empty(),
                    "explicit_paddings needs EXPLICIT padding, not " +
                        stringifyPadding(window.padding));
}

/// SAME fixes the number of outputs, and pads as much as the last window needs.
/// An odd cell goes after the input.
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

LogicalResult WindowAxis::countOutputs(SizeBuilder &sb, const Twine &name,
                                       bool ceilMode) {
  // Letting the last window hang over by `stride - 1` rounds the division up.
  overhang = ceilMode ? stride - 1 : 0;
  Size padding = before + after;
  outputSize = (inputSize + (padding + overhang - getSpan() + stride)) / stride;
  if (failed(sb.require(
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

FailureOr<WindowAxes> Window::resolve(SizeBuilder &sb,
                                      ArrayRef<Size> volume) const {
  assert(volume.size() == kRank && "expected a volume");
  if (failed(verifyClauses(sb, *this)))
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
      return sb.fail("the dilated window must not exceed the limit of "
                     "2^31, but spans {} on the " +
                         name + " axis",
                     {axis.getSpan()});

    if (padding == Padding::EXPLICIT) {
      axis.before = explicitPaddings[2 * dim];
      axis.after = explicitPaddings[2 * dim + 1];
    }
    if (padding == Padding::SAME)
      resolveSame(axis, mayCrop);
    else if (failed(axis.countOutputs(sb, "the " + name + " axis", ceilMode)))
      return failure();

    Size added = axis.before + axis.after + axis.overhang;
    padded[dim] = padded[dim] + added;
    isPadded |= !added.is(0);
  }
  if (isPadded && failed(sb.requireWithinLimit("the padded input", padded)))
    return failure();
  return axes;
}

WindowAxes Window::getAxes(ArrayRef<Size> volume) const {
  SizeBuilder unchecked(std::nullopt, "");
  return *resolve(unchecked, volume);
}

FailureOr<WindowAxis> vox::resolveWindow(SizeBuilder &sb,
                                         Correlate1DOp::Adaptor op,
                                         ArrayRef<Size> shape, Size weights) {
  WindowAxis axis{static_cast<unsigned>(op.getAxis()), weights,
                  static_cast<int64_t>(op.getStride())};
  axis.inputSize = shape[axis.dim];
  if (failed(axis.countOutputs(sb, "axis " + Twine(axis.dim))))
    return failure();
  return axis;
}

WindowAxis vox::getWindowAxis(Correlate1DOp op, ArrayRef<Size> shape,
                              Size weights) {
  SizeBuilder unchecked(std::nullopt, "");
  return *resolveWindow(unchecked, op, shape, weights);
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
