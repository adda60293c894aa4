//===- ArrayBuilder.h - Tensors with NumPy's semantics --------------------===//
//
// The TensorFlow importer and the tracer both need broadcasts, slices, layouts,
// reductions and contractions with NumPy's meaning. Each reads its own
// arguments, and leaves the building of linalg and tensor ops to this.
//
// The hard part is dynamic sizes. Two tensors of type tensor<?xf32> may have
// equal sizes, or one may be 1 and have to stretch, and code that allows for
// both is slow. So an Array carries its sizes as SSA values, and each function
// here hands them on to its result. In `x * x + x`, all three operands then
// have the very same size, and nothing is checked or stretched.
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
  /// What a dynamic size does where it is broadcast against another. In a
  /// TensorFlow export it may prove to be 1 at run time, and stretch. A trace
  /// requires the two to be equal, and Python traces again if they aren't.
  enum class DynamicSizes : uint8_t { MayStretch, MustMatch };

  ArrayBuilder(OpBuilder &builder, DynamicSizes dynamicSizes);

  /// Asks `value` for its sizes. An unranked tensor gets none.
  Array toArray(Value value);
  /// For sizes that the caller knows. The type gets those that are static.
  Array toArray(Value value, ArrayRef<Size> shape);

  /// Builds and verifies a vox op, with the type that its shape rule gives.
  FailureOr<Array> createVoxOp(StringRef name, ValueRange operands,
                               ArrayRef<NamedAttribute> clauses, Type element);

  /// The shape that all of `shapes` broadcast to.
  FailureOr<Shape> broadcastShapes(ArrayRef<Shape> shapes);
  /// Returns a tensor and a position in it, as a function of the loops over
  /// `shape`, that give the broadcast of `tensor`. For a 3x1 and a shape of
  /// 2x3x4, that is `tensor` itself at (d1, 0). The last `kept` dimensions take
  /// no part, and the position leaves them out.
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
  /// Pads with `element`. `amounts` has what comes before dimension 0, what
  /// comes after it, and so on for the others.
  FailureOr<Array> padWithConstant(const Array &input, ArrayRef<Size> amounts,
                                   Value element);

  /// The result has the input's element type.
  Array reduce(Reduction kind, const Array &input, ArrayRef<bool> isReduced,
               bool keepsDims, bool isUnsigned);
  /// The first half of reduce(). It reduces `tensor` in place, and leaves a
  /// size of 1 along each of `axes`, and the wide type that it was computed in.
  /// Returns the number of terms in each result.
  Size accumulate(Reduction kind, Array &tensor, ArrayRef<unsigned> axes,
                  bool isUnsigned);
  /// The adjoint of a broadcast from `shape`, which has the input's rank.
  Array sumTo(const Array &input, ArrayRef<Size> shape);

  /// Sums the products of `factors`, which are read at `positions`, over the
  /// loops past the rank of `shape`. `terms` is the number of products in each
  /// sum, which decides the type to add in.
  Array contract(ValueRange factors,
                 ArrayRef<SmallVector<AffineExpr>> positions,
                 ArrayRef<Size> shape, Size terms);
  /// The dimensions before the last two are broadcast.
  FailureOr<Array> multiplyMatrices(const Array &lhs, bool isLhsTransposed,
                                    const Array &rhs, bool isRhsTransposed);
  FailureOr<Array> einsum(StringRef equation, ArrayRef<Array> inputs);

protected:
  /// A size that a broadcast has given is known by the set of the original
  /// sizes that went into it (see broadcastSizes()). Those that were built in a
  /// region have to be forgotten after it, since they don't dominate what
  /// follows.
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

/// A strided part of an array, which is narrowed one dimension at a time. It
/// starts as the whole, and refers to `input`, which must outlive it.
struct Slice {
  explicit Slice(const Array &input)
      : input(input), offsets(input.shape.size(), 0), sizes(input.shape),
        strides(input.shape.size(), 1) {}

  /// Narrows dimension `dim` to Python's `begin:end:stride`.
  void takeRange(unsigned dim, std::optional<Size> begin,
                 std::optional<Size> end, Size stride);
  /// Narrows it to one index, which counts from the end if it is negative.
  LogicalResult takeIndex(ArrayBuilder &b, unsigned dim, Size index);
  /// Builds the part. `shape` may differ from `sizes` by sizes of 1.
  FailureOr<Array> build(ArrayBuilder &b, ArrayRef<Size> shape) const;
  /// The adjoint of that: the input's shape, with `part` among zeros.
  Array spread(ArrayBuilder &b, const Array &part) const;

  const Array &input;
  Shape offsets, sizes, strides;
};

} // namespace mlir::vox

#endif // VOX_LIB_ARRAYS_ARRAYBUILDER_H
