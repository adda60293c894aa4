//===- Diagonals.cpp - The shape rules and folders of diagonals -----------===//

#include "Dialect/Vox/IR/Band.h"
#include "Dialect/Vox/IR/Folding.h"
#include "Dialect/Vox/IR/ShapeRule.h"

using namespace mlir;
using namespace mlir::vox;

/// The length of the longest diagonal from `low` to `high`.
static Size getLongest(const Band &band, Size low, Size high) {
  Size rows = band.rows + min(high, 0);
  return min(rows, band.columns - max(low, 0));
}

/// The padding in front of `diagonal`.
static Size getShift(const Band &band, Size diagonal) {
  if (band.low == band.high)
    return 0;
  Size longest = getLongest(band, band.low, band.high);
  Size shortfall = longest - getLongest(band, diagonal, diagonal);
  bool pushSuper = band.align == DiagAlign::RIGHT_LEFT ||
                   band.align == DiagAlign::RIGHT_RIGHT;
  bool pushSub = band.align == DiagAlign::LEFT_RIGHT ||
                 band.align == DiagAlign::RIGHT_RIGHT;
  return select(diagonal < 0, pushSub ? shortfall : 0,
                pushSuper ? shortfall : 0);
}

Band::Place Band::findInMatrices(ArrayRef<Size> position) const {
  Place place{Shape(position), true};
  Size step = place.position.pop_back_val(), diagonal = high;
  if (low != high) {
    diagonal = high - place.position.pop_back_val();
    step = step - getShift(*this, diagonal);
    Size length = getLongest(*this, diagonal, diagonal);
    place.isInside = (0 <= step) & (step < length);
  }
  place.position.append({step + max(0 - diagonal, 0), step + max(diagonal, 0)});
  return place;
}

Band::Place Band::findInDiagonals(ArrayRef<Size> position) const {
  Shape found(position);
  Size column = found.pop_back_val(), row = found.pop_back_val();
  Size diagonal = column - row;
  Size isInside = (low <= diagonal) & (diagonal <= high);
  if (low == high)
    diagonal = high;
  else
    found.push_back(high - diagonal);
  found.push_back(row + min(diagonal, 0) + getShift(*this, diagonal));
  return {found, isInside};
}

/// Checks the band of `op`. Returns the shape of its diagonals, if it is known.
template <typename Adaptor>
static FailureOr<std::optional<Shape>> getDiagonalsShape(Adaptor op,
                                                         ShapeRule &rule) {
  SizeBuilder &sb = rule.builder;
  ArrayRef<int64_t> k = op.getK();
  if (k.size() != 2)
    return sb.fail("k must have 2 entries, but has " + Twine(k.size()));
  if (k[0] > k[1])
    return sb.fail("k[0] must not exceed k[1], but k is [{}, {}]",
                   {k[0], k[1]});
  if (k[0] < -kMaxElements || k[1] > kMaxElements)
    return sb.fail("k must not exceed the limit of 2^56, but is [{}, {}]",
                   {k[0], k[1]});
  std::optional<Shape> shape = rule.getShape(op.getInput());
  if (!shape)
    return shape;
  if (shape->size() < 2)
    return sb.fail("input must have rank 2 or more, but has rank " +
                   Twine(shape->size()));

  Band band(op, *shape);
  for (auto [i, bound] : llvm::enumerate(k))
    if (bound != 0 &&
        failed(sb.require(
            bound < 0 ? -bound < band.rows : bound < band.columns,
            "k[" + Twine(i) +
                "] must name a diagonal of the {}x{} matrix, but is {}",
            {band.rows, band.columns, bound})))
      return failure();

  shape->pop_back_n(2);
  if (band.getNumDiagonals() > 1)
    shape->push_back(band.getNumDiagonals());
  shape->push_back(getLongest(band, band.low, band.high));
  return shape;
}

LogicalResult MatrixDiagPartOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  auto shape = getDiagonalsShape(op, rule);
  if (failed(shape))
    return failure();
  return *shape ? rule.define(**shape) : rule.defineUnranked();
}

LogicalResult MatrixSetDiagOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  auto expected = getDiagonalsShape(op, rule);
  if (failed(expected))
    return failure();
  if (const std::optional<Shape> &shape = *expected) {
    auto found = rule.getShape(op.getDiagonals(), shape->size(), "diagonals");
    if (failed(found) ||
        failed(rule.builder.requireSameSizes("diagonals", *shape, *found)))
      return failure();
  }
  return rule.defineLike(op.getInput());
}

OpFoldResult MatrixDiagPartOp::fold(FoldAdaptor adaptor) {
  auto input = dyn_cast_if_present<DenseElementsAttr>(adaptor.getInput());
  auto fill = dyn_cast_if_present<DenseElementsAttr>(adaptor.getPaddingValue());
  RankedTensorType type = getFoldableType(*this);
  if (!input || !type || (getPaddingValue() && !fill))
    return {};
  Band band(*this, getShape(input.getType()));
  Attribute padding =
      fill ? getElement(fill, {}) : getZeroElement(type.getElementType());
  return generateElements(type, [&](ArrayRef<int64_t> at) {
    Band::Place place = band.findInMatrices(Shape(at.begin(), at.end()));
    return place.isInside.is(1) ? getElement(input, place.position) : padding;
  });
}

OpFoldResult MatrixSetDiagOp::fold(FoldAdaptor adaptor) {
  auto input = dyn_cast_if_present<DenseElementsAttr>(adaptor.getInput());
  auto diagonals =
      dyn_cast_if_present<DenseElementsAttr>(adaptor.getDiagonals());
  RankedTensorType type = getFoldableType(*this);
  if (!input || !diagonals || !type)
    return {};
  Band band(*this, getShape(type));
  return generateElements(type, [&](ArrayRef<int64_t> at) {
    Shape position(at.begin(), at.end());
    Band::Place place = band.findInDiagonals(position);
    return place.isInside.is(1) ? getElement(diagonals, place.position)
                                : getElement(input, position);
  });
}
