//===- Folding.cpp - What the folders share -------------------------------===//

#include "Dialect/Vox/IR/Folding.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::vox;

RankedTensorType vox::getFoldableType(Operation *op) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type || !type.hasStaticShape() ||
      type.getNumElements() > kMaxFoldedElements)
    return nullptr;
  return type;
}

OpFoldResult vox::foldToInput(Operation *op) {
  auto type = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  return type == op->getResult(0).getType() ? op->getOperand(0)
                                            : OpFoldResult();
}

std::optional<WindowAxes> vox::getFoldableAxes(const Window &window,
                                               ShapedType volume) {
  Shape taps(window.sizes.begin(), window.sizes.end());
  if ((kMaxFoldedElements < saturatingProduct(taps)).is(1))
    return std::nullopt;
  SizeBuilder unchecked(std::nullopt, "");
  return window.resolve(unchecked, getShape(volume));
}

void vox::forEachPosition(ArrayRef<int64_t> shape,
                          function_ref<void(ArrayRef<int64_t>)> fn) {
  SmallVector<int64_t> strides = computeSuffixProduct(shape);
  for (int64_t i : llvm::seq(ShapedType::getNumElements(shape)))
    fn(delinearize(i, strides));
}

DenseElementsAttr
vox::generateElements(RankedTensorType type,
                      function_ref<Attribute(ArrayRef<int64_t>)> compute) {
  SmallVector<Attribute> elements;
  forEachPosition(type.getShape(), [&](ArrayRef<int64_t> position) {
    elements.push_back(compute(position));
  });
  return DenseElementsAttr::get(type, elements);
}

Attribute vox::getElement(DenseElementsAttr tensor, ArrayRef<Size> position) {
  return tensor.getValues<Attribute>()[llvm::to_vector_of<uint64_t>(
      getStaticShape(position))];
}

Attribute vox::getZeroElement(Type type) {
  Builder builder(type.getContext());
  auto complex = dyn_cast<ComplexType>(type);
  if (!complex)
    return builder.getZeroAttr(type);
  Attribute part = builder.getZeroAttr(complex.getElementType());
  return builder.getArrayAttr({part, part});
}

SmallVector<Attribute> vox::getTaps(DenseElementsAttr input,
                                    ArrayRef<WindowAxis> axes,
                                    ArrayRef<int64_t> output,
                                    Attribute padding) {
  SmallVector<Attribute> elements;
  forEachPosition(getStaticShape(getTaps(axes)), [&](ArrayRef<int64_t> taps) {
    Shape position(output.begin(), output.end());
    Size isInside = true;
    for (auto [axis, tap] : llvm::zip_equal(axes, taps)) {
      position[axis.dim] = axis.getPosition(output[axis.dim], tap);
      isInside = isInside & axis.contains(position[axis.dim]);
    }
    elements.push_back(isInside.is(1) ? getElement(input, position) : padding);
  });
  return elements;
}

APFloat vox::roundTo(APFloat x, Type type) {
  bool losesInfo = false;
  x.convert(cast<FloatType>(type).getFloatSemantics(),
            APFloat::rmNearestTiesToEven, &losesInfo);
  return x;
}
