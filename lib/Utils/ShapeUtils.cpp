//===- ShapeUtils.cpp - Constant tensors as arrays and shapes -------------===//

#include "vox/Utils/ShapeUtils.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/APSInt.h"

using namespace mlir;
using namespace mlir::vox;

/// A splat can claim any size, and would be expanded here.
static constexpr int64_t kMaxArraySize = int64_t{1} << 24;

/// Returns null for a value that isn't constant.
static Attribute getConstant(Value value) {
  Attribute constant;
  matchPattern(value, m_Constant(&constant));
  return constant;
}

template <typename Int>
static FailureOr<SmallVector<Int>> getArray(Attribute tensor, Location loc) {
  auto elements = dyn_cast_if_present<DenseElementsAttr>(tensor);
  if (!elements)
    return emitError(loc, "expected a constant tensor");
  Type type = elements.getElementType();
  if (!type.isIntOrIndex())
    return emitError(loc, "expected a tensor of integers, but its type is ")
           << elements.getType();
  if (elements.size() > kMaxArraySize)
    return emitError(loc, "expected at most ")
           << kMaxArraySize << " values, but there are " << elements.size();

  SmallVector<Int> values;
  for (const APInt &bits : elements.getValues<APInt>()) {
    llvm::APSInt value(bits, type.isUnsignedInteger() || type.isInteger(1));
    if (value < std::numeric_limits<Int>::min() ||
        value > std::numeric_limits<Int>::max())
      return emitError(loc, "value ")
             << llvm::toString(value, 10) << " does not fit in a signed "
             << sizeof(Int) * 8 << "-bit integer";
    values.push_back(static_cast<Int>(value.getExtValue()));
  }
  return values;
}

FailureOr<SmallVector<int32_t>> ShapeUtils::getIntArray(Value tensor) {
  return getIntArray(getConstant(tensor), tensor.getLoc());
}

FailureOr<SmallVector<int32_t>> ShapeUtils::getIntArray(Attribute tensor,
                                                        Location loc) {
  return getArray<int32_t>(tensor, loc);
}

FailureOr<SmallVector<int64_t>> ShapeUtils::getLongArray(Value tensor) {
  return getLongArray(getConstant(tensor), tensor.getLoc());
}

FailureOr<SmallVector<int64_t>> ShapeUtils::getLongArray(Attribute tensor,
                                                         Location loc) {
  return getArray<int64_t>(tensor, loc);
}

FailureOr<SmallVector<int64_t>> ShapeUtils::toShape(Value tensor) {
  return toShape(getConstant(tensor), tensor.getLoc());
}

FailureOr<SmallVector<int64_t>> ShapeUtils::toShape(Attribute tensor,
                                                    Location loc) {
  FailureOr<SmallVector<int64_t>> shape = getLongArray(tensor, loc);
  if (failed(shape))
    return failure();
  for (auto [i, size] : llvm::enumerate(*shape)) {
    if (size < -1)
      return emitError(loc, "shape[")
             << i << "] must be -1 or more, but is " << size;
    if (size == -1)
      size = ShapedType::kDynamic;
  }
  return shape;
}

FailureOr<SmallVector<int64_t>> ShapeUtils::reduce(ArrayRef<int64_t> shape,
                                                   int64_t axis, Location loc) {
  auto rank = static_cast<int64_t>(shape.size());
  int64_t kept = axis < 0 ? axis + rank : axis;
  if (kept < 1 || kept > rank)
    return emitError(loc, "axis must keep between 1 and ")
           << rank << " dimensions, but is " << axis;

  SmallVector<int64_t> reduced(shape.take_front(kept - 1));
  ArrayRef<int64_t> factors = shape.drop_front(kept - 1);
  int64_t product = llvm::is_contained(factors, 0) ? 0 : 1;
  if (ShapedType::isDynamicShape(factors))
    product = ShapedType::kDynamic;
  else
    for (int64_t factor : factors)
      if (llvm::MulOverflow(product, factor, product))
        return emitError(loc, "the product of [") << factors << "] overflows";
  reduced.push_back(product);
  return reduced;
}
