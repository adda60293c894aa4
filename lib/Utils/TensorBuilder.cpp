//===- TensorBuilder.cpp - Short spellings of tensor computations ---------===//

#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::vox;

Type vox::getSumType(Type type, Size terms) {
  constexpr int64_t kMaxF32Terms = 256;
  if (auto complex = dyn_cast<ComplexType>(type))
    return ComplexType::get(getSumType(complex.getElementType(), terms));
  if (!isa<FloatType>(type) || type.isF64())
    return type;
  Builder builder(type.getContext());
  return (terms <= kMaxF32Terms).is(1) ? Type(builder.getF32Type())
                                       : builder.getF64Type();
}

Value TensorBuilder::zero(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  if (!complex)
    return create<arith::ConstantOp>(builder.getZeroAttr(type));
  Attribute part = builder.getZeroAttr(complex.getElementType());
  return create<complex::ConstantOp>(type, builder.getArrayAttr({part, part}));
}

Value TensorBuilder::constant(Type type, double number) {
  if (isa<FloatType>(type))
    return create<arith::ConstantOp>(builder.getFloatAttr(type, number));
  return create<arith::ConstantOp>(
      builder.getIntegerAttr(type, llvm::APIntOps::RoundDoubleToAPInt(
                                       number, type.getIntOrFloatBitWidth())));
}

Value TensorBuilder::add(Value x, Value y) {
  if (isa<FloatType>(getElementTypeOrSelf(x)))
    return create<arith::AddFOp>(x, y);
  return create<arith::AddIOp>(x, y);
}

Size TensorBuilder::toSize(Value integer) {
  if (integer.getType().isIndex())
    return get(integer);
  return get(builder.createOrFold<arith::IndexCastOp>(
      loc, builder.getIndexType(), integer));
}

Value TensorBuilder::fromSize(Size size, Type type) {
  return builder.createOrFold<arith::IndexCastOp>(loc, type, getValue(size));
}

std::pair<Size, Size> TensorBuilder::divideUnsigned(Size dividend,
                                                    Size divisor) {
  // A signed division rounds toward zero, so the code generator could simplify
  // it only by proving a sign. An unsigned one says that there is none to
  // prove.
  Value lhs = getValue(dividend), rhs = getValue(divisor);
  Size remainder = get(builder.createOrFold<arith::RemUIOp>(loc, lhs, rhs));
  return {get(builder.createOrFold<arith::DivUIOp>(loc, lhs, rhs)), remainder};
}

Value TensorBuilder::convert(Value value, Type type, bool isUnsigned) {
  if (getElementTypeOrSelf(value) == type)
    return value;
  if (isa<TensorType>(value.getType()))
    return map(value, type,
               [&](Value x) { return convert(x, type, isUnsigned); });
  return convertScalarToDtype(builder, loc, value, type, isUnsigned);
}

Value TensorBuilder::convertTerm(Value term, Type sumType) {
  if (!sumType.isF64() || term.getType().isF64())
    return convert(term, sumType);
  return create<arith::ExtFOp>(
      sumType, convert(term, builder.getF32Type()),
      arith::FastMathFlagsAttr::get(builder.getContext(),
                                    arith::FastMathFlags::reassoc));
}

void TensorBuilder::replace(Operation *op, ValueRange results) {
  for (auto [from, to] : llvm::zip_equal(op->getResults(), results))
    from.replaceAllUsesWith(cast(to, from.getType()));
  op->erase();
}

Value TensorBuilder::empty(ArrayRef<Size> shape, Type element) {
  return create<tensor::EmptyOp>(getMixed(shape), element);
}

Value TensorBuilder::fill(ArrayRef<Size> shape, Value element) {
  return create<linalg::FillOp>(element, empty(shape, element.getType()))
      .getResult(0);
}

Value TensorBuilder::cast(Value tensor, Type type) {
  return tensor.getType() == type ? tensor
                                  : create<tensor::CastOp>(type, tensor);
}

Value TensorBuilder::extract(Value tensor, ArrayRef<Size> position) {
  return create<tensor::ExtractOp>(tensor, getValues(position));
}

Value TensorBuilder::insert(Value element, Value tensor,
                            ArrayRef<Size> position) {
  return create<tensor::InsertOp>(element, tensor, getValues(position));
}

Value TensorBuilder::addAt(Value tensor, ArrayRef<Size> position, Value term) {
  SmallVector<Value> indices = getValues(position);
  Value sum = add(create<tensor::ExtractOp>(tensor, indices), term);
  return create<tensor::InsertOp>(sum, tensor, indices);
}

Value TensorBuilder::slice(Value tensor, ArrayRef<Size> offsets,
                           ArrayRef<Size> shape) {
  return create<tensor::ExtractSliceOp>(tensor, getMixed(offsets),
                                        getMixed(shape),
                                        getMixed(Shape(shape.size(), 1)));
}

Value TensorBuilder::pad(Value tensor, ArrayRef<Size> before,
                         ArrayRef<Size> after, Value padding) {
  auto isZero = [](Size size) { return size.is(0); };
  auto atLeastZero = [](ArrayRef<Size> sizes) {
    return llvm::map_to_vector(sizes, [](Size size) { return max(size, 0); });
  };
  SmallVector<Size> low = atLeastZero(before), high = atLeastZero(after);
  if (!llvm::all_of(low, isZero) || !llvm::all_of(high, isZero))
    tensor = create<tensor::PadOp>(
        Type(), tensor, getMixed(low), getMixed(high),
        padding ? padding : zero(getElementTypeOrSelf(tensor)));

  Shape crop;
  for (auto [asked, added] : llvm::zip_equal(before, low))
    crop.push_back(added - asked);
  if (llvm::all_of(crop, isZero))
    return tensor;
  Shape shape = getShape(tensor);
  for (auto [size, cropped] : llvm::zip_equal(shape, crop)) {
    cropped = cropped.is(0) ? cropped : min(cropped, size);
    size = size - cropped;
  }
  return slice(tensor, crop, shape);
}

Value TensorBuilder::pad(tensor::PadOp op,
                         function_ref<Value(ArrayRef<Size>)> getPadding) {
  Shape sizes = getShape(op.getSource()), shape;
  Shape lows = get(op.getMixedLowPad()), highs = get(op.getMixedHighPad());
  for (auto [size, low, high] : llvm::zip_equal(sizes, lows, highs))
    shape.push_back(size + low + high);
  return generate(shape, op.getType().getElementType(), [&](ArrayRef<Size> at) {
    Shape source;
    Size isInside = true;
    for (auto [i, size, low, high] : llvm::zip_equal(at, sizes, lows, highs)) {
      source.push_back(i - low);
      if (low.getConstant().value_or(1) > 0)
        isInside = isInside & (0 <= source.back());
      if (high.getConstant().value_or(1) > 0)
        isInside = isInside & (source.back() < size);
    }
    return choose(
        isInside, [&] { return extract(op.getSource(), source); },
        [&] { return getPadding(at); });
  });
}

Value TensorBuilder::expand(Value tensor, RankedTensorType type,
                            ArrayRef<ReassociationIndices> groups,
                            ArrayRef<Size> shape) {
  // Upstream's patterns crash unless each dynamic size is an operand.
  SmallVector<OpFoldResult> sizes;
  for (auto [size, declared] : llvm::zip_equal(shape, type.getShape()))
    sizes.push_back(ShapedType::isDynamic(declared) ? getValue(size)
                                                    : getMixed(size));
  return create<tensor::ExpandShapeOp>(type, tensor, groups, sizes);
}

Value TensorBuilder::reshape(Value tensor, ArrayRef<Size> shape) {
  auto source = llvm::cast<RankedTensorType>(tensor.getType());
  RankedTensorType type = source.clone(getStaticShape(shape));
  auto allDims = [](int64_t rank) {
    return SmallVector<ReassociationIndices>(
        rank != 0, llvm::to_vector<2>(llvm::seq(rank)));
  };
  auto getFlatType = [](RankedTensorType type) {
    return type.clone(type.hasStaticShape() ? type.getNumElements()
                                            : ShapedType::kDynamic);
  };
  // Any reshape is a collapse to one dimension and an expansion from there.
  if (source.getRank() == 0)
    tensor =
        create<tensor::ExpandShapeOp>(getFlatType(source), tensor, allDims(0));
  else if (source.getRank() > 1)
    tensor = create<tensor::CollapseShapeOp>(tensor, allDims(source.getRank()));
  tensor = cast(tensor, getFlatType(type));
  if (shape.empty())
    return create<tensor::CollapseShapeOp>(type, tensor, allDims(0));
  if (shape.size() == 1)
    return tensor;
  return create<tensor::ExpandShapeOp>(type, tensor, allDims(type.getRank()),
                                       getMixed(shape));
}

SmallVector<AffineExpr> TensorBuilder::getIdentity(Value tensor) {
  return llvm::to_vector(AffineMap::getMultiDimIdentityMap(
                             llvm::cast<ShapedType>(tensor.getType()).getRank(),
                             tensor.getContext())
                             .getResults());
}

Value TensorBuilder::combine(ValueRange inputs,
                             ArrayRef<SmallVector<AffineExpr>> positions,
                             Value init,
                             function_ref<Value(ValueRange)> compute) {
  SmallVector<AffineExpr> output = getIdentity(init);
  SmallVector<ArrayRef<AffineExpr>> all(positions.begin(), positions.end());
  all.emplace_back(output);
  SmallVector<AffineMap> maps =
      AffineMap::inferFromExprList(all, builder.getContext());
  SmallVector<utils::IteratorType> iterators(all.back().size(),
                                             utils::IteratorType::parallel);
  iterators.resize(maps.back().getNumDims(), utils::IteratorType::reduction);
  auto op = create<linalg::GenericOp>(
      init.getType(), inputs, init, maps, iterators,
      [&](OpBuilder &, Location, ValueRange elements) {
        create<linalg::YieldOp>(compute(elements));
      });
  return op.getResult(0);
}

Value TensorBuilder::generate(ArrayRef<Size> shape, Type element,
                              function_ref<Value(ArrayRef<Size>)> compute) {
  return combine({}, {}, empty(shape, element), [&](ValueRange) {
    Shape position;
    for (size_t dim : llvm::seq(shape.size()))
      position.push_back(get(create<linalg::IndexOp>(dim).getResult()));
    return compute(position);
  });
}

Value TensorBuilder::map(Value tensor, Type element,
                         function_ref<Value(Value)> compute) {
  return zip(tensor, element,
             [&](ValueRange elements) { return compute(elements.front()); });
}

Value TensorBuilder::zip(ValueRange tensors, Type element,
                         function_ref<Value(ValueRange)> compute) {
  return combine(
      tensors, llvm::map_to_vector(tensors, getIdentity),
      empty(getShape(tensors.front()), element),
      [&](ValueRange elements) { return compute(elements.drop_back()); });
}

Shape TensorBuilder::getLoopSizes(linalg::LinalgOp op) {
  Shape sizes;
  for (Value operand : op->getOperands())
    if (isa<RankedTensorType>(operand.getType()))
      sizes.append(getShape(operand));
  return apply(op.getShapesToLoopsMap(), sizes);
}

static Size evaluate(AffineExpr expr, ArrayRef<Size> dims,
                     ArrayRef<Size> symbols) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Size lhs = evaluate(binary.getLHS(), dims, symbols);
  Size rhs = evaluate(binary.getRHS(), dims, symbols);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return lhs + rhs;
  case AffineExprKind::Mul:
    return lhs * rhs;
  case AffineExprKind::Mod:
    return lhs - floorDiv(lhs, rhs) * rhs;
  case AffineExprKind::FloorDiv:
    return floorDiv(lhs, rhs);
  default:
    return floorDiv(lhs - 1, rhs) + 1;
  }
}

Shape TensorBuilder::apply(AffineMap map, ArrayRef<Size> point) {
  return llvm::map_to_vector<5>(map.getResults(), [&](AffineExpr expr) {
    return evaluate(expr, point, point.drop_front(map.getNumDims()));
  });
}

SmallVector<Value> TensorBuilder::inlineBody(Block &body, ValueRange arguments,
                                             ArrayRef<Size> point) {
  IRMapping mapping;
  return inlineBody(body, arguments, point, mapping);
}

SmallVector<Value> TensorBuilder::inlineBody(Block &body, ValueRange arguments,
                                             ArrayRef<Size> point,
                                             IRMapping &mapping) {
  mapping.map(body.getArguments(), arguments);
  SmallVector<Value> loops = getValues(point);
  for (Operation &op : body.without_terminator())
    builder.clone(op, mapping);
  body.walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<linalg::LinalgOp>() != body.getParentOp())
      return;
    Value copy = mapping.lookup(index.getResult());
    copy.replaceAllUsesWith(loops[index.getDim()]);
    copy.getDefiningOp()->erase();
    mapping.map(index.getResult(), loops[index.getDim()]);
  });
  return llvm::map_to_vector(body.back().getOperands(), [&](Value result) {
    return mapping.lookupOrDefault(result);
  });
}

Value TensorBuilder::reduceWindows(Value tensor, const Slide &slide,
                                   Value initial,
                                   function_ref<Value(Value, Value)> step) {
  Shape shape = getShape(tensor);
  shape[slide.dim] = slide.outputs;
  AffineExpr tap = builder.getAffineDimExpr(shape.size());
  SmallVector<AffineExpr> source = getIdentity(tensor);
  source[slide.dim] = source[slide.dim] * slide.stride + tap * slide.dilation;
  // As in upstream's pooling ops, an empty tensor gives the window's size.
  Value window = empty(Size(slide.taps), initial.getType());
  return combine({tensor, window}, {source, {tap}}, fill(shape, initial),
                 [&](ValueRange x) { return step(x[2], x[0]); });
}

Value TensorBuilder::fold(Size count, Value initial,
                          function_ref<Value(Value, Size)> step) {
  SmallVector<Value> range = getValues({0, count, 1});
  auto loop = create<scf::ForOp>(
      range[0], range[1], range[2], initial,
      [&](OpBuilder &, Location, Value i, ValueRange partials) {
        create<scf::YieldOp>(step(partials.front(), get(i)));
      });
  return loop.getResult(0);
}

Value TensorBuilder::sum(Size count, Type type,
                         function_ref<Value(Size)> term) {
  if (count.is(1))
    return term(0);
  // Adding to -0.0 changes nothing, so the first addition folds away.
  return fold(count, constant(type, count.getConstant() > 0 ? -0.0 : 0.0),
              [&](Value partial, Size i) { return add(partial, term(i)); });
}

SmallVector<Value> TensorBuilder::foldPositions(
    ArrayRef<Size> shape, ValueRange initial,
    function_ref<SmallVector<Value>(ValueRange, ArrayRef<Size>)> step) {
  SmallVector<Value> zeros(shape.size(), getValue(0));
  SmallVector<Value> ones(shape.size(), getValue(1));
  return scf::buildLoopNest(
             builder, loc, zeros, getValues(shape), ones, initial,
             [&](OpBuilder &, Location, ValueRange at, ValueRange partials) {
               return step(partials, get(getAsOpFoldResult(at)));
             })
      .results;
}

Value TensorBuilder::choose(Size condition, function_ref<Value()> then,
                            function_ref<Value()> otherwise) {
  if (condition.getConstant())
    return condition.is(0) ? otherwise() : then();
  auto op = create<scf::IfOp>(
      getCondition(condition),
      [&](OpBuilder &, Location) { create<scf::YieldOp>(then()); },
      [&](OpBuilder &, Location) { create<scf::YieldOp>(otherwise()); });
  return op.getResult(0);
}
