//===- ArrayBuilder.h - Tensors with NumPy's semantics --------------------===//
//
// What the front ends have in common. They read their own arguments, and leave
// broadcasts, slices, layouts, reductions and contractions to this.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_ARRAYS_ARRAYBUILDER_H
#define VOX_LIB_ARRAYS_ARRAYBUILDER_H

#include "Utils/TensorBuilder.h"

#include "mlir/IR/TypeUtilities.h"

#include <map>
#include <set>

namespace mlir::vox {

/// A tensor with its sizes. Its integers are signless.
struct Array {
  bool hasRank() const { return isa<RankedTensorType>(value.getType()); }
  int64_t getRank() const { return static_cast<int64_t>(shape.size()); }
  Type getElement() const { return getElementTypeOrSelf(value); }

  Value value;
  /// Passed on from op to op, so that equal dynamic sizes are known to be.
  Shape shape;
};

enum class Reduction : uint8_t { Sum, Mean, Product, Min, Max };

/// What can't be known to hold is checked at run time. Failures have been
/// reported.
class ArrayBuilder : public TensorBuilder {
public:
  /// What a dynamic size does where it is broadcast against another.
  enum class DynamicSizes : uint8_t { MayStretch, MustMatch };

  ArrayBuilder(OpBuilder &builder, DynamicSizes dynamicSizes);

  Array toArray(Value value);
  /// The type gets the static sizes of `shape`.
  Array toArray(Value value, ArrayRef<Size> shape);

  /// Builds and verifies a vox op, with the type that its shape rule gives.
  FailureOr<Array> createVoxOp(StringRef name, ValueRange operands,
                               ArrayRef<NamedAttribute> clauses, Type element);

  /// The shape that all of `shapes` broadcast to.
  FailureOr<Shape> broadcastShapes(ArrayRef<Shape> shapes);
  /// Returns what to read for `tensor` at each position of `shape`, and where.
  /// The last `kept` dimensions take no part, and the map leaves them out.
  std::pair<Value, SmallVector<AffineExpr>>
  broadcast(const Array &tensor, ArrayRef<Size> shape, size_t kept = 0);
  FailureOr<Array> broadcastTo(const Array &input, ArrayRef<Size> shape);
  /// `compute` gets the elements of all `inputs` at a position.
  FailureOr<Array> broadcastAndZip(ArrayRef<Array> inputs, Type element,
                                   function_ref<Value(ValueRange)> compute);

  /// `dividend / divisor`, which has no remainder. Factors cancel, so that
  /// `(n * 8) / 8` is known to be `n`.
  Size divideExactly(Size dividend, Size divisor);

  using TensorBuilder::reshape;
  /// If only sizes of 1 come and go, reading the result needs no division.
  Value reshape(const Array &tensor, ArrayRef<Size> shape);
  /// One of the sizes may be -1, and all are checked.
  FailureOr<Array> resolveAndReshape(Array input, Shape shape);
  Array expandDims(const Array &input, unsigned axis);

  /// `order` is a permutation of the dimensions.
  Array transpose(const Array &input, ArrayRef<int64_t> order);
  Array flip(const Array &input, ArrayRef<bool> isReversed);
  /// The inputs have one element type.
  FailureOr<Array> concatenate(ArrayRef<Array> inputs, unsigned axis);
  FailureOr<Array> stack(ArrayRef<Array> inputs, unsigned axis);
  /// `amounts` has what comes before and after each dimension, in turns.
  FailureOr<Array> padWithConstant(const Array &input, ArrayRef<Size> amounts,
                                   Value element);

  /// The result has the input's element type.
  Array reduce(Reduction kind, const Array &input, ArrayRef<bool> isReduced,
               bool keepsDims, bool isUnsigned);
  /// Leaves a size of 1 along each of `axes`, and the type that was added in.
  /// Returns the terms of each result.
  Size accumulate(Reduction kind, Array &tensor, ArrayRef<unsigned> axes,
                  bool isUnsigned);
  /// The adjoint of a broadcast from `shape`, which has the input's rank.
  Array sumTo(const Array &input, ArrayRef<Size> shape);

  /// Sums the products of `factors`, which are read at `positions`, over the
  /// loops past the rank of `shape`. Those have `terms` turns in all.
  Array contract(ValueRange factors,
                 ArrayRef<SmallVector<AffineExpr>> positions,
                 ArrayRef<Size> shape, Size terms);
  /// The dimensions before the last two are broadcast.
  FailureOr<Array> multiplyMatrices(const Array &lhs, bool isLhsTransposed,
                                    const Array &rhs, bool isRhsTransposed);
  FailureOr<Array> einsum(StringRef equation, ArrayRef<Array> inputs);

protected:
  /// The sizes that broadcasts have given so far. Those that were built in a
  /// region have to be forgotten after it.
  using Sources = std::set<const void *>;
  struct {
    DenseMap<Value, Sources> sources;
    std::map<Sources, Size> sizes;
  } broadcasts;

private:
  Sources getSources(Size size);
  FailureOr<Size> broadcastSizes(Size a, Size b, size_t dim);

  DynamicSizes dynamicSizes;
};

/// Starts as the whole of an array.
struct Slice {
  explicit Slice(const Array &input)
      : input(input), offsets(input.shape.size(), 0), sizes(input.shape),
        strides(input.shape.size(), 1) {}

  /// Narrows dimension `dim` to Python's `begin:end:stride`.
  void takeRange(unsigned dim, std::optional<Size> begin,
                 std::optional<Size> end, Size stride);
  /// Narrows it to one index, which counts from the end if it is negative.
  LogicalResult takeIndex(ArrayBuilder &b, unsigned dim, Size index);
  /// `shape` may differ from `sizes` by sizes of 1.
  FailureOr<Array> build(ArrayBuilder &b, ArrayRef<Size> shape) const;
  /// The adjoint of that: the input's shape, with `part` among zeros.
  Array spread(ArrayBuilder &b, const Array &part) const;

  const Array &input;
  Shape offsets, sizes, strides;
};

} // namespace mlir::vox

#endif // VOX_LIB_ARRAYS_ARRAYBUILDER_H
