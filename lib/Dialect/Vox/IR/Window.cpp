//===- Window.cpp - The arithmetic of sliding windows ---------------------===//

#include "Dialect/Vox/IR/Window.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::vox;

static constexpr unsigned kRank = 5;
/// With this bound on each clause, sums of sizes can't overflow.
static constexpr int64_t kMaxClause = int64_t{1} << 31;

Window::Window(AvgPool3DOp::Adaptor op)
    : sizes(op.getKsize()), strides(op.getStrides()),
      dilations(op.getDilations()), explicitPaddings(op.getExplicitPaddings()),
      padding(op.getPadding()), format(op.getDataFormat()),
      ceilMode(op.getCeilMode()) {}

Window::Window(ExtractVolumePatchesOp::Adaptor op)
    : sizesName("ksizes"), sizes(op.getKsizes()), strides(op.getStrides()),
      dilations(op.getDilations()), explicitPaddings(op.getExplicitPaddings()),
      padding(op.getPadding()), mayCrop(true) {}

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
  if (entries.size() != kRank * perAxis)
    return builder.fail(name + " must have " + Twine(kRank * perAxis) +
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
  int64_t span = axis.getSpan();
  axis.outputSize = ceilDiv(axis.inputSize, axis.stride);
  // Stride 1 is spelled out, so that a dynamic size gets constant padding.
  Size total = axis.stride == 1 ? span - 1
                                : (axis.outputSize - 1) * axis.stride + span -
                                      axis.inputSize;
  if (!mayCrop)
    total = span == 1 ? 0 : max(total, 0);
  axis.before = total / 2;
  axis.after = total - axis.before;
}

static LogicalResult resolveExplicit(SizeBuilder &builder, WindowAxis &axis,
                                     StringRef name, bool ceilMode) {
  axis.overhang = ceilMode ? axis.stride - 1 : 0;
  Size padding = axis.before + axis.after;
  Size outputs = (axis.inputSize +
                  (padding + axis.overhang - axis.getSpan() + axis.stride)) /
                 axis.stride;
  if (failed(builder.require(
          0 <= outputs,
          "the window must fit the " + name +
              " axis, but spans {} where the input has {} and the padding {}",
          {axis.getSpan(), axis.inputSize, padding})))
    return failure();
  if (ceilMode) {
    Size startsPastInput = axis.inputSize <= axis.getPosition(outputs - 1, 0);
    outputs = select(startsPastInput, outputs - 1, outputs);
  }
  axis.outputSize = outputs;
  return success();
}

FailureOr<std::array<WindowAxis, 3>>
Window::resolve(SizeBuilder &builder, ArrayRef<Size> input) const {
  if (failed(verifyClauses(builder, *this)))
    return failure();
  if (input.size() != kRank)
    return builder.fail("input must have rank 5, but has rank " +
                        Twine(input.size()));

  std::array<WindowAxis, 3> axes;
  Shape padded(input);
  bool isPadded = false;
  for (auto [i, axis] : llvm::enumerate(axes)) {
    size_t dim = axis.dim = getDepthDim(format) + i;
    StringRef name = getAxisName(format, dim);
    axis.taps = sizes[dim];
    axis.stride = strides[dim];
    axis.dilation = dilations[dim];
    axis.inputSize = input[dim];
    if (axis.getSpan() > kMaxClause)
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
    else if (failed(resolveExplicit(builder, axis, name, ceilMode)))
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

void vox::forEachPosition(ArrayRef<int64_t> shape,
                          function_ref<void(ArrayRef<int64_t>)> fn) {
  SmallVector<int64_t> strides = computeSuffixProduct(shape);
  for (int64_t i : llvm::seq(ShapedType::getNumElements(shape)))
    fn(delinearize(i, strides));
}

void vox::forEachTap(ArrayRef<WindowAxis> axes, ArrayRef<int64_t> inputShape,
                     ArrayRef<int64_t> output,
                     function_ref<void(std::optional<int64_t>)> fn) {
  SmallVector<int64_t> strides = computeSuffixProduct(inputShape);
  forEachPosition({axes[0].taps, axes[1].taps, axes[2].taps},
                  [&](ArrayRef<int64_t> taps) {
                    SmallVector<int64_t> position(output);
                    for (auto [axis, tap] : llvm::zip_equal(axes, taps)) {
                      int64_t &index = position[axis.dim];
                      index = axis.getPosition(index, tap).getStatic();
                      if (index < 0 || index >= inputShape[axis.dim])
                        return fn(std::nullopt);
                    }
                    fn(linearize(position, strides));
                  });
}
