//===- Pad.cpp - The shape rule and folder of pad -------------------------===//

#include "Dialect/Vox/IR/Border.h"
#include "Dialect/Vox/IR/Folding.h"
#include "Dialect/Vox/IR/ShapeRule.h"

using namespace mlir;
using namespace mlir::vox;

LogicalResult Border::verify(SizeBuilder &sb, size_t dim) const {
  Size most = max(low, high);
  if (failed(sb.require((0 <= min(low, high)) & (most <= kMaxClause),
                        "the padding of dimension " + Twine(dim) +
                            " must lie between 0 and 2^31, but is {} and {}",
                        {low, high})))
    return failure();
  Size needed = mode == PadMode::EDGE ? 1 : most + getSkipped();
  return sb.require((most == 0) | (needed <= size),
                    stringifyPadMode(mode) +
                        " padding of {} needs a size of {} or more, "
                        "but dimension " +
                        Twine(dim) + " has {}",
                    {most, needed, size});
}

LogicalResult PadOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  SizeBuilder &sb = rule.builder;
  size_t rank = op.getLow().size();
  if (op.getHigh().size() != rank)
    return sb.fail("high must have " + Twine(rank) +
                   " entries, as low does, but has " +
                   Twine(op.getHigh().size()));
  FailureOr<Shape> shape = rule.getShape(op.getInput(), rank, "input");
  if (failed(shape))
    return failure();
  for (auto [dim, size] : llvm::enumerate(*shape)) {
    Border border(op, dim, size);
    if (failed(border.verify(sb, dim)))
      return failure();
    size = border.getPaddedSize();
  }
  if (failed(sb.requireWithinLimit("the result", *shape)))
    return failure();
  return rule.define(*shape);
}

OpFoldResult PadOp::fold(FoldAdaptor adaptor) {
  if (llvm::all_of(llvm::concat<const int64_t>(getLow(), getHigh()),
                   [](int64_t amount) { return amount == 0; }))
    return foldToInput(*this);
  auto input = dyn_cast_if_present<DenseElementsAttr>(adaptor.getInput());
  RankedTensorType type = getFoldableType(*this);
  if (!input || !type)
    return {};
  return generateElements(type, [&](ArrayRef<int64_t> position) {
    Shape source;
    for (auto [dim, size] : llvm::enumerate(input.getType().getShape())) {
      Border border(*this, dim, size);
      source.push_back(border.map(position[dim] - border.low));
    }
    return getElement(input, source);
  });
}
