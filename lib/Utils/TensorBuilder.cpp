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

/// Builds a linalg.generic that maps `inputs` to a tensor like `init`.
static Value buildElementwise(TensorBuilder &b, ValueRange inputs, Value init,
                              function_ref<Value(ValueRange)> compute) {
  int64_t rank = cast<ShapedType>(init.getType()).getRank();
  auto op = b.create<linalg::GenericOp>(
      init.getType(), inputs, init,
      SmallVector<AffineMap>(inputs.size() + 1,
                             b.builder.getMultiDimIdentityMap(rank)),
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &, Location, ValueRange elements) {
        b.create<linalg::YieldOp>(compute(elements));
      });
  return op.getResult(0);
}

Value TensorBuilder::generate(ArrayRef<Size> shape, Type element,
                              function_ref<Value(ArrayRef<Size>)> compute) {
  return buildElementwise(*this, {}, empty(shape, element), [&](ValueRange) {
    Shape position;
    for (size_t dim : llvm::seq(shape.size()))
      position.push_back(get(create<linalg::IndexOp>(dim).getResult()));
    return compute(position);
  });
}

Value TensorBuilder::map(Value tensor, Type element,
                         function_ref<Value(Value)> compute) {
  return buildElementwise(
      *this, tensor, empty(getShape(tensor), element),
      [&](ValueRange elements) { return compute(elements.front()); });
}

Value TensorBuilder::reduceWindows(
    Value tensor, const Slide &slide, Value initial,
    function_ref<Value(Value, Value)> combine) {
  Shape shape = getShape(tensor);
  shape[slide.dim] = slide.outputs;
  unsigned rank = shape.size();

  AffineMap outputMap = builder.getMultiDimIdentityMap(rank + 1);
  AffineExpr tap = outputMap.getResult(rank);
  outputMap = outputMap.dropResult(rank);
  SmallVector<AffineExpr> source(outputMap.getResults());
  source[slide.dim] = source[slide.dim] * slide.stride + tap * slide.dilation;
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  iterators.push_back(utils::IteratorType::reduction);

  // As in upstream's pooling ops, an empty tensor gives the window's size.
  Value window = empty(Size(slide.taps), initial.getType());
  Value init = fill(shape, initial);
  auto op = create<linalg::GenericOp>(
      init.getType(), ValueRange{tensor, window}, init,
      ArrayRef{AffineMap::get(rank + 1, 0, source, builder.getContext()),
               AffineMap::get(rank + 1, 0, tap), outputMap},
      iterators, [&](OpBuilder &, Location, ValueRange elements) {
        create<linalg::YieldOp>(combine(elements[2], elements[0]));
      });
  return op.getResult(0);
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

Value TensorBuilder::guard(Size condition, function_ref<Value()> compute,
                           Value otherwise) {
  if (condition.getConstant())
    return condition.is(0) ? otherwise : compute();
  auto op = create<scf::IfOp>(otherwise.getType(), getCondition(condition),
                              /*withElseRegion=*/true);
  OpBuilder::InsertionGuard restore(builder);
  builder.setInsertionPointToEnd(op.thenBlock());
  create<scf::YieldOp>(compute());
  builder.setInsertionPointToEnd(op.elseBlock());
  create<scf::YieldOp>(otherwise);
  return op.getResult(0);
}
