//===- MatrixDiagPart.cpp - Shape rule and folder of diagonals ------------===//

#include "Dialect/Vox/IR/Band.h"
#include "Dialect/Vox/IR/ShapeRule.h"
#include "Dialect/Vox/IR/Window.h"

using namespace mlir;
using namespace mlir::vox;

Band::Band(MatrixDiagPartOp::Adaptor op, ArrayRef<Size> input)
    : low(op.getK()[0]), high(op.getK()[1]), align(op.getAlign()),
      rows(input.drop_back().back()), columns(input.back()) {}

/// The length of the longest diagonal from `low` to `high`.
static Size getLongest(const Band &band, Size low, Size high) {
  Size rows = band.rows + min(high, 0);
  return min(rows, band.columns - max(low, 0));
}

Size Band::getLength() const { return getLongest(*this, low, high); }

Band::Cell Band::locate(Size index, Size i) const {
  if (low == high)
    return {i + max(-low, 0), i + max(low, 0), true};

  Size diagonal = high - index;
  Size length = getLongest(*this, diagonal, diagonal);
  Size slack = getLength() - length;
  bool pushSuper =
      align == DiagAlign::RIGHT_LEFT || align == DiagAlign::RIGHT_RIGHT;
  bool pushSub =
      align == DiagAlign::LEFT_RIGHT || align == DiagAlign::RIGHT_RIGHT;
  Size step =
      i - select(diagonal < 0, pushSub ? slack : 0, pushSuper ? slack : 0);
  return {step + max(0 - diagonal, 0), step + max(diagonal, 0),
          (0 <= step) & (step < length)};
}

RuleResult vox::applyShapeRule(MatrixDiagPartOp::Adaptor op,
                               SizeBuilder &builder,
                               const ShapeRuleInput &input) {
  ArrayRef<int64_t> k = op.getK();
  if (k.size() != 2)
    return builder.fail("k must have 2 entries, but has " + Twine(k.size()));
  if (k[0] > k[1])
    return builder.fail("k[0] must not exceed k[1], but k is [{}, {}]",
                        {k[0], k[1]});
  if (k[0] < -kMaxElements || k[1] > kMaxElements)
    return builder.fail("k must not exceed the limit of 2^56, but is [{}, {}]",
                        {k[0], k[1]});
  if (!input.shape)
    return std::optional<Shape>();
  if (input.shape->size() < 2)
    return builder.fail("input must have rank 2 or more, but has rank " +
                        Twine(input.shape->size()));

  Band band(op, *input.shape);
  for (auto [i, bound] : llvm::enumerate(k))
    if (bound != 0 &&
        failed(builder.require(
            bound < 0 ? -bound < band.rows : bound < band.columns,
            "k[" + Twine(i) +
                "] must name a diagonal of the {}x{} matrix, but is {}",
            {band.rows, band.columns, bound})))
      return failure();

  Shape shape(ArrayRef(*input.shape).drop_back(2));
  if (band.getNumDiagonals() > 1)
    shape.push_back(band.getNumDiagonals());
  shape.push_back(band.getLength());
  return {std::move(shape)};
}

OpFoldResult MatrixDiagPartOp::fold(FoldAdaptor adaptor) {
  auto input = dyn_cast_if_present<DenseElementsAttr>(adaptor.getInput());
  auto fill = dyn_cast_if_present<DenseElementsAttr>(adaptor.getPaddingValue());
  RankedTensorType type = getFoldableType(*this);
  if (!input || !type || (getPaddingValue() && !fill))
    return {};

  SizeBuilder builder(std::nullopt, "");
  Band band(*this, builder.getShape(getInput()));
  int64_t matrices =
      ShapedType::getNumElements(input.getType().getShape().drop_back(2));
  SmallVector<std::optional<int64_t>> offsets;
  forEachPosition(
      {matrices, band.getNumDiagonals(), band.getLength().getStatic()},
      [&](ArrayRef<int64_t> position) {
        Band::Cell cell = band.locate(position[1], position[2]);
        Size offset =
            (position[0] * band.rows + cell.row) * band.columns + cell.column;
        offsets.push_back(cell.isInside.is(1) ? offset.getConstant()
                                              : std::nullopt);
      });
  return gatherElements(type, input, offsets, fill);
}
