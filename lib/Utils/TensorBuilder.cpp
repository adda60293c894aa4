//===- TensorBuilder.cpp - Short spellings of tensor computations ---------===//

#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::vox;

Value TensorBuilder::zero(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  if (!complex)
    return create<arith::ConstantOp>(builder.getZeroAttr(type));
  Attribute part = builder.getZeroAttr(complex.getElementType());
  return create<complex::ConstantOp>(type, builder.getArrayAttr({part, part}));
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

Value TensorBuilder::pad(Value tensor, ArrayRef<Size> before,
                         ArrayRef<Size> after) {
  auto isZero = [](Size size) { return size.is(0); };
  auto atLeastZero = [](ArrayRef<Size> sizes) {
    return llvm::map_to_vector(sizes, [](Size size) { return max(size, 0); });
  };
  SmallVector<Size> low = atLeastZero(before), high = atLeastZero(after);
  if (!llvm::all_of(low, isZero) || !llvm::all_of(high, isZero))
    tensor =
        create<tensor::PadOp>(Type(), tensor, getMixed(low), getMixed(high),
                              zero(getElementTypeOrSelf(tensor)));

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
  return create<tensor::ExtractSliceOp>(tensor, getMixed(crop), getMixed(shape),
                                        getMixed(Shape(shape.size(), 1)));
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

static SmallVector<AffineExpr> getIdentity(Value tensor) {
  return llvm::to_vector(
      AffineMap::getMultiDimIdentityMap(
          cast<ShapedType>(tensor.getType()).getRank(), tensor.getContext())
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
  return combine(
      tensor, {getIdentity(tensor)}, empty(getShape(tensor), element),
      [&](ValueRange elements) { return compute(elements.front()); });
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
