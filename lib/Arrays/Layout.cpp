//===- Layout.cpp - Rearranging, joining and padding ----------------------===//

#include "Arrays/ArrayBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::vox;

Array ArrayBuilder::transpose(const Array &input, ArrayRef<int64_t> order) {
  if (isIdentityPermutation(order))
    return input;
  SmallVector<Size> shape = applyPermutation(input.shape, order);
  auto op =
      create<linalg::TransposeOp>(toArray(input.value, input.shape).value,
                                  empty(shape, input.getElement()), order);
  return toArray(op->getResult(0), shape);
}

Array ArrayBuilder::flip(const Array &input, ArrayRef<bool> isReversed) {
  auto read = [&](ArrayRef<Size> position) {
    Shape source;
    for (auto [i, size, runsBack] :
         llvm::zip_equal(position, input.shape, isReversed))
      source.push_back(runsBack ? size - 1 - i : i);
    return extract(input.value, source);
  };
  return toArray(generate(input.shape, input.getElement(), read), input.shape);
}

FailureOr<Array> ArrayBuilder::concatenate(ArrayRef<Array> inputs,
                                           unsigned axis) {
  Shape shape = inputs.front().shape;
  for (auto [i, input] : llvm::drop_begin(llvm::enumerate(inputs))) {
    if (input.shape.size() != shape.size())
      return fail("operand " + Twine(i) + " has another rank than operand 0");
    if (failed(
            requireSameSizes("operand " + Twine(i), shape, input.shape, axis)))
      return failure();
    // A constant says more than a value that has been checked to equal it.
    for (auto [dim, size, other] : llvm::enumerate(shape, input.shape))
      size = dim == axis ? size + other : other.getConstant() ? other : size;
  }
  auto values =
      llvm::map_to_vector(inputs, [](const Array &t) { return t.value; });
  return toArray(create<tensor::ConcatOp>(axis, values), shape);
}

FailureOr<Array> ArrayBuilder::stack(ArrayRef<Array> inputs, unsigned axis) {
  // An input of too low a rank is left for concatenate() to refuse.
  auto expand = [&](const Array &input) {
    return expandDims(input, std::min<size_t>(axis, input.shape.size()));
  };
  return concatenate(llvm::map_to_vector<0>(inputs, expand), axis);
}

FailureOr<Array> ArrayBuilder::padWithConstant(const Array &input,
                                               ArrayRef<Size> amounts,
                                               Value element) {
  Shape before, after, shape;
  for (auto [i, size] : llvm::enumerate(input.shape)) {
    Size low = before.emplace_back(amounts[2 * i]);
    Size high = after.emplace_back(amounts[2 * i + 1]);
    if (failed(
            require((0 <= min(low, high)) & (max(low, high) <= kMaxElements),
                    "paddings must lie between 0 and 2^56, but are {} and {}",
                    {low, high})))
      return failure();
    shape.push_back(size + low + high);
  }
  if (shape.empty())
    return input;
  if (failed(requireValidShape(shape)))
    return failure();
  return toArray(create<tensor::PadOp>(Type(), input.value, getMixed(before),
                                       getMixed(after), element),
                 shape);
}
