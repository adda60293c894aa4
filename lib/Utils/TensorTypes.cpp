//===- TensorTypes.cpp - What types know of a shape -----------------------===//

#include "Utils/TensorTypes.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::vox;

TensorType vox::mergeShapes(Type type, Type other) {
  auto a = cast<TensorType>(type), b = cast<TensorType>(other);
  if (failed(verifyCompatibleShape(a, b)))
    return nullptr;
  if (!b.hasRank())
    return a;
  SmallVector<int64_t> shape(b.getShape());
  if (a.hasRank())
    for (auto [size, known] : llvm::zip_equal(shape, a.getShape()))
      size = ShapedType::isDynamic(size) ? known : size;
  return a.clone(shape);
}

TensorType vox::getCommonType(Type first, Type second) {
  auto a = cast<TensorType>(first), b = cast<TensorType>(second);
  if (!a.hasRank() || !b.hasRank() || a.getRank() != b.getRank())
    return UnrankedTensorType::get(a.getElementType());
  SmallVector<int64_t> shape(a.getShape());
  for (auto [size, other] : llvm::zip_equal(shape, b.getShape()))
    size = size == other ? size : ShapedType::kDynamic;
  return a.clone(shape);
}
