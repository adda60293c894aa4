//===- Reshape.cpp - The same elements in another shape -------------------===//

#include "Arrays/ArrayBuilder.h"
#include "Dialect/Vox/IR/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"

using namespace mlir;
using namespace mlir::vox;

static Shape dropOnes(ArrayRef<Size> sizes) {
  return llvm::filter_to_vector<5>(sizes,
                                   [](Size size) { return !size.is(1); });
}

static bool areKnownEqual(Size x, Size y) { return (x == y).is(1); }

static bool differOnlyByOnes(ArrayRef<Size> a, ArrayRef<Size> b) {
  return llvm::equal(dropOnes(a), dropOnes(b), areKnownEqual);
}

Value ArrayBuilder::reshape(const Array &tensor, ArrayRef<Size> shape) {
  if (!differOnlyByOnes(tensor.shape, shape))
    return reshape(tensor.value, shape);
  Shape core = dropOnes(tensor.shape);
  auto getType = [&](ArrayRef<Size> sizes) {
    return RankedTensorType::get(getStaticShape(sizes), tensor.getElement());
  };
  auto groupUnitDims = [&](ArrayRef<Size> sizes) {
    return *linalg::getReassociationMapForFoldingUnitDims(getMixed(sizes));
  };
  Value value = cast(tensor.value, getType(tensor.shape));
  if (core.size() < tensor.shape.size())
    value = create<tensor::CollapseShapeOp>(getType(core), value,
                                            groupUnitDims(tensor.shape));
  if (core.size() < shape.size())
    value = create<tensor::ExpandShapeOp>(
        getType(shape), value, groupUnitDims(shape), getMixed(shape));
  return value;
}

namespace {
/// A size as a product of a constant and of values, found by looking through
/// multiplications.
struct Factors {
  Factors(ArrayBuilder &b, Size size) {
    constexpr size_t kMaxFactors = 32;
    values.push_back(b.getValue(size));
    for (size_t i = 0; i < values.size();) {
      auto multiply = values[i].getDefiningOp<arith::MulIOp>();
      if (std::optional<int64_t> known = getConstantIntValue(values[i])) {
        constant = constant * *known;
        values.erase(values.begin() + i);
      } else if (multiply && values.size() < kMaxFactors) {
        values[i] = multiply.getLhs();
        values.push_back(multiply.getRhs());
      } else {
        ++i;
      }
    }
  }

  Size constant = 1;
  SmallVector<Value> values;
};
} // namespace

Size ArrayBuilder::divideExactly(Size dividend, Size divisor) {
  Factors factors(*this, dividend);
  if (!divisor.getConstant() || !(factors.constant % divisor).is(0))
    return dividend / divisor;
  return product(get(getAsOpFoldResult(factors.values))) *
         (factors.constant / divisor);
}

/// Whether `size` is a product of the sizes of tensors, and so is never -1.
static bool isKnownSize(ArrayBuilder &b, Size size) {
  Factors factors(b, size);
  return factors.constant.getConstant() >= 0 &&
         llvm::all_of(factors.values, [](Value factor) {
           return factor.getDefiningOp<tensor::DimOp>();
         });
}

/// Replaces the -1 in `shape`, if it has one, and checks the rest.
static LogicalResult resolveReshape(ArrayBuilder &b, const Array &input,
                                    Shape &shape) {
  Size elements = product(input.shape);
  Shape asked = shape, known;
  Size unknowns = 0;
  for (Size size : shape) {
    Size isUnknown = isKnownSize(b, size) ? Size(false) : size == -1;
    known.push_back(select(isUnknown, 1, size));
    unknowns = unknowns + select(isUnknown, 1, 0);
  }
  if (failed(b.requireValidShape(known)) ||
      failed(b.require(unknowns <= 1, "at most one size may be -1, but {} are",
                       unknowns)))
    return failure();
  // As in TensorFlow, sizes of zero are left out on both sides.
  auto countNonZero = [](ArrayRef<Size> sizes) {
    return product(
        llvm::map_to_vector(sizes, [](Size s) { return max(s, 1); }));
  };
  if (!unknowns.is(0)) {
    Size available =
        select(product(known) == 0, countNonZero(input.shape), elements);
    Size missing = b.divideExactly(available, countNonZero(known));
    // In `[n, -1]`, an `n` that the input has too cancels, even if it is 0.
    if (Size first = known.front(); !input.shape.empty() &&
                                    !first.getConstant() &&
                                    areKnownEqual(first, input.shape.front())) {
      Size rest = product(ArrayRef(input.shape).drop_front());
      Size others = product(ArrayRef(known).drop_front());
      if (rest.getConstant() > 0 && others.getConstant() > 0)
        missing = rest / others;
    }
    for (auto [size, given] : llvm::zip_equal(shape, known))
      size = select(size == given, size, missing);
  }
  asked.insert(asked.begin(), elements);
  return b.require(elements == product(shape),
                   "{} elements can't be reshaped to " +
                       getShapePlaceholders(shape.size()),
                   asked);
}

/// A general reshape finds each element by dividing its flat index by the
/// input's sizes, which is slow if those are dynamic. Often it only splits the
/// last dimension, as from [n, m] to [n, h, w], and then multiplications will
/// do. Whether it does may be known only at run time, so this builds both ways
/// behind a branch.
static Value splitRows(ArrayBuilder &b, const Array &input,
                       ArrayRef<Size> shape) {
  Value general = b.reshape(input, shape);
  size_t outer = input.shape.size() - 1;
  if (input.getRank() < 2 || shape.size() <= outer ||
      input.shape.back().getConstant() || hasStrings(input.value.getType()))
    return general;
  Size keepsRows = true;
  for (size_t dim : llvm::seq(outer))
    keepsRows = keepsRows & (input.shape[dim] == shape[dim]);
  if (keepsRows.is(0))
    return general;
  return b.generate(shape, input.getElement(), [&](ArrayRef<Size> position) {
    auto readRow = [&] {
      Shape source(position.take_front(outer + 1));
      for (size_t dim : llvm::seq(outer + 1, shape.size()))
        source.back() = source.back() * shape[dim] + position[dim];
      return b.extract(input.value, source);
    };
    return b.choose(keepsRows, readRow,
                    [&] { return b.extract(general, position); });
  });
}

FailureOr<Array> ArrayBuilder::resolveAndReshape(Array input, Shape shape) {
  if (llvm::equal(input.shape, shape, areKnownEqual))
    return input;
  if (differOnlyByOnes(input.shape, shape))
    return toArray(reshape(input, shape), shape);
  if (failed(resolveReshape(*this, input, shape)))
    return failure();
  // A static result tells the one dynamic size of the input.
  auto isDynamic = [](Size size) { return !size.getConstant(); };
  Size elements = product(shape);
  if (elements.getConstant() > 0 &&
      llvm::count_if(input.shape, isDynamic) == 1) {
    Size &size = *llvm::find_if(input.shape, isDynamic);
    size = 1;
    Size others = product(input.shape);
    if (others.is(0) || !(elements % others).is(0))
      return fail("{} elements can't be made of rows of {}",
                  {elements, others});
    size = elements / others;
    input.value =
        cast(input.value, RankedTensorType::get(getStaticShape(input.shape),
                                                input.getElement()));
  }
  return toArray(splitRows(*this, input, shape), shape);
}

Array ArrayBuilder::expandDims(const Array &input, unsigned axis) {
  Shape shape = input.shape;
  shape.insert(shape.begin() + axis, 1);
  return toArray(reshape(input, shape), shape);
}
