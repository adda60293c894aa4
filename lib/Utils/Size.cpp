//===- Size.cpp - Arithmetic on sizes, now or at run time -----------------===//

#include "Utils/Size.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::vox;

Size::Size(SizeBuilder &builder, Value value)
    : value(value), builder(&builder) {
  if (value)
    constant = getConstantIntValue(value);
  if (constant && value.getType().isInteger(1))
    constant = *constant != 0;
}

/// What the operators share. It is a struct so that Size can befriend it.
struct mlir::vox::SizeOps {
  /// Returns `fold(a, b)` if both are constant, else builds an `Op`.
  template <typename Op, typename Fold, typename... Attrs>
  static Size apply(Size a, Size b, Fold fold, Attrs... attrs) {
    if (a.constant && b.constant)
      return fold(*a.constant, *b.constant);
    SizeBuilder &sb = a.constant ? *b.builder : *a.builder;
    if (!sb.builder)
      return sb.getUnknown();
    Value lhs = sb.getValue(a), rhs = sb.getValue(b);
    return {sb, sb.builder->createOrFold<Op>(*sb.loc, attrs..., lhs, rhs)};
  }

  static Size select(Size condition, Size a, Size b) {
    if (condition.constant)
      return *condition.constant ? a : b;
    SizeBuilder &sb = *condition.builder;
    if (!sb.builder)
      return sb.getUnknown();
    Value lhs = sb.getValue(a), rhs = sb.getValue(b);
    return {sb, sb.builder->createOrFold<arith::SelectOp>(
                    *sb.loc, condition.value, lhs, rhs)};
  }
};

// Constants wrap, as the IR does.
Size vox::operator+(Size a, Size b) {
  return SizeOps::apply<arith::AddIOp>(a, b, std::plus<uint64_t>());
}

Size vox::operator-(Size a, Size b) {
  return SizeOps::apply<arith::SubIOp>(a, b, std::minus<uint64_t>());
}

Size vox::operator*(Size a, Size b) {
  return SizeOps::apply<arith::MulIOp>(a, b, std::multiplies<uint64_t>());
}

Size vox::operator/(Size a, Size b) {
  return SizeOps::apply<arith::DivSIOp>(a, b, std::divides());
}

Size vox::operator%(Size a, Size b) {
  return SizeOps::apply<arith::RemSIOp>(a, b, std::modulus());
}

Size vox::floorDiv(Size a, Size b) {
  return SizeOps::apply<arith::FloorDivSIOp>(
      a, b, [](int64_t x, int64_t y) { return llvm::divideFloorSigned(x, y); });
}

Size vox::min(Size a, Size b) {
  return SizeOps::apply<arith::MinSIOp>(
      a, b, [](int64_t x, int64_t y) { return std::min(x, y); });
}

Size vox::max(Size a, Size b) {
  return SizeOps::apply<arith::MaxSIOp>(
      a, b, [](int64_t x, int64_t y) { return std::max(x, y); });
}

Size vox::select(Size condition, Size a, Size b) {
  return SizeOps::select(condition, a, b);
}

Size vox::operator==(Size a, Size b) {
  return SizeOps::apply<arith::CmpIOp>(a, b, std::equal_to(),
                                       arith::CmpIPredicate::eq);
}

Size vox::operator<(Size a, Size b) {
  return SizeOps::apply<arith::CmpIOp>(a, b, std::less(),
                                       arith::CmpIPredicate::slt);
}

Size vox::operator<=(Size a, Size b) {
  return SizeOps::apply<arith::CmpIOp>(a, b, std::less_equal(),
                                       arith::CmpIPredicate::sle);
}

Size vox::operator&(Size a, Size b) {
  if (a.is(0) || b.is(1))
    return a;
  if (a.is(1) || b.is(0))
    return b;
  return SizeOps::apply<arith::AndIOp>(a, b, std::bit_and());
}

Size vox::operator|(Size a, Size b) {
  if (a.is(1) || b.is(0))
    return a;
  if (a.is(0) || b.is(1))
    return b;
  return SizeOps::apply<arith::OrIOp>(a, b, std::bit_or());
}

Size vox::product(ArrayRef<Size> factors) {
  return llvm::accumulate(factors, Size(1), std::multiplies());
}

Size vox::saturatingProduct(ArrayRef<Size> factors) {
  // Constants go first, so that they cost nothing at run time.
  Shape sorted(factors);
  std::partition(sorted.begin(), sorted.end(),
                 [](Size size) { return size.getConstant(); });
  Size product = 1;
  for (Size factor : sorted) {
    if (product.is(1))
      product = factor;
    else
      // The product is first cut down to just what takes it past the limit.
      product = min(product, kMaxElements / max(factor, 1) + 1) * factor;
  }
  return product;
}

SmallVector<int64_t> vox::getStaticShape(ArrayRef<Size> shape) {
  return llvm::map_to_vector(shape, [](Size size) { return size.getStatic(); });
}

Size SizeBuilder::get(OpFoldResult size) {
  if (auto value = dyn_cast<Value>(size))
    return {*this, value};
  return *getConstantIntValue(size);
}

Shape SizeBuilder::get(ArrayRef<OpFoldResult> sizes) {
  return llvm::map_to_vector<5>(sizes,
                                [&](OpFoldResult size) { return get(size); });
}

Shape SizeBuilder::getShape(Value tensor) {
  // A result has the sizes of its init. Asking an empty init directly spares a
  // tensor.dim, which folders would later trace back through each op before it.
  if (auto op = tensor.getDefiningOp<DestinationStyleOpInterface>();
      op && builder) {
    Value init = op.getTiedOpOperand(cast<OpResult>(tensor))->get();
    if (auto empty = init.getDefiningOp<tensor::EmptyOp>())
      return get(empty.getMixedSizes());
  }
  if (builder)
    return get(tensor::getMixedSizes(*builder, *loc, tensor));
  return llvm::map_to_vector<5>(
      cast<ShapedType>(tensor.getType()).getShape(), [&](int64_t size) {
        return ShapedType::isDynamic(size) ? getUnknown() : Size(size);
      });
}

Value SizeBuilder::getValue(Size size) {
  assert(builder && "only a builder of IR can give a value");
  if (size.constant)
    return arith::ConstantIndexOp::create(*builder, *loc, *size.constant);
  return size.value;
}

Value SizeBuilder::getCondition(Size condition) {
  assert(builder && "only a builder of IR can give a value");
  if (condition.constant)
    return arith::ConstantIntOp::create(*builder, *loc, *condition.constant, 1);
  return condition.value;
}

SmallVector<Value> SizeBuilder::getValues(ArrayRef<Size> sizes) {
  return llvm::map_to_vector(sizes, [&](Size size) { return getValue(size); });
}

OpFoldResult SizeBuilder::getMixed(Size size) {
  if (size.constant)
    return builder->getIndexAttr(*size.constant);
  return size.value;
}

SmallVector<OpFoldResult> SizeBuilder::getMixed(ArrayRef<Size> sizes) {
  return llvm::map_to_vector(sizes, [&](Size size) { return getMixed(size); });
}

LogicalResult SizeBuilder::require(Size condition, const Twine &message,
                                   ArrayRef<Size> values) {
  if (condition.is(1) || (!condition.constant && !check))
    return success();

  SmallVector<Value> dynamicValues;
  std::string text =
      fillPlaceholders(message.str(), values.size(), [&](unsigned i) {
        if (std::optional<int64_t> constant = values[i].constant)
          return std::to_string(*constant);
        dynamicValues.push_back(values[i].value);
        return std::string(condition.constant ? "?" : "{}");
      });
  if (condition.constant)
    return emitOptionalError(loc, subject, text);
  check(*builder, *loc, condition.value, subject + text, dynamicValues);
  return success();
}

LogicalResult SizeBuilder::requireValidShape(ArrayRef<Size> shape) {
  for (auto [i, size] : llvm::enumerate(shape))
    if (failed(require(0 <= size,
                       "size " + Twine(i) + " must not be negative, but is {}",
                       size)))
      return failure();
  return requireWithinLimit("the result", shape);
}

LogicalResult SizeBuilder::requireSameSizes(const Twine &what,
                                            ArrayRef<Size> expected,
                                            ArrayRef<Size> found,
                                            std::optional<size_t> freeDim) {
  for (auto [dim, size, other] : llvm::enumerate(expected, found))
    if (dim != freeDim && failed(require(size == other,
                                         "dimension " + Twine(dim) + " of " +
                                             what + " must be {}, but is {}",
                                         {size, other})))
      return failure();
  return success();
}

LogicalResult SizeBuilder::requireDeclaredSizes(ShapedType declared,
                                                ArrayRef<Size> shape) {
  for (auto [dim, size, promised] : llvm::enumerate(shape, declared.getShape()))
    if (ShapedType::isStatic(promised) &&
        failed(require(size == promised,
                       "result dimension " + Twine(dim) +
                           " is declared as {}, but is {}",
                       {promised, size})))
      return failure();
  return success();
}

LogicalResult SizeBuilder::requireWithinLimit(const Twine &what,
                                              ArrayRef<Size> shape) {
  // A size of zero counts as one: strides are products of the other sizes, and
  // must not overflow even if the tensor is empty.
  Shape factors = llvm::map_to_vector<5>(shape, [&](Size size) {
    return size.constant || check ? max(size, 1) : Size(1);
  });
  Shape constants = llvm::filter_to_vector<5>(
      factors, [](Size size) { return size.constant.has_value(); });
  return require((saturatingProduct(constants) <= kMaxElements) &
                     (saturatingProduct(factors) <= kMaxElements),
                 what + " is too large: " + getShapePlaceholders(shape.size()) +
                     " exceeds the limit of 2^56 elements",
                 shape);
}
