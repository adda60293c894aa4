//===- TensorBuilder.h - Short spellings of tensor computations -----------===//

#ifndef VOX_LIB_UTILS_TENSORBUILDER_H
#define VOX_LIB_UTILS_TENSORBUILDER_H

#include "Utils/Size.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::vox {

/// The type in which to add up `terms` values of `type`. Long sums are taken in
/// f64, since their errors would add up past 2e-5.
Type getSumType(Type type, Size terms);

/// Builds linalg and tensor ops whose shapes and indices are Sizes.
class TensorBuilder : public SizeBuilder {
public:
  TensorBuilder(OpBuilder &builder, Location loc, std::string subject = "",
                CheckFn check = nullptr)
      : SizeBuilder(builder, loc, std::move(subject), std::move(check)),
        builder(builder), loc(loc) {}

  /// Gives what is built from now on another location and subject.
  void moveTo(Location where, std::string subject) {
    loc = where;
    setSubject(where, std::move(subject));
  }

  template <typename Op, typename... Args>
  Op create(Args &&...args) {
    return Op::create(builder, loc, std::forward<Args>(args)...);
  }

  Value zero(Type type);
  /// A float or an integer, which `number` has to fit.
  Value constant(Type type, double number);
  /// The sum of two floats or integers, or of two tensors of them.
  Value add(Value x, Value y);
  /// An integer as a size. It is sign-extended.
  Size toSize(Value integer);
  Value fromSize(Size size, Type type);

  /// The quotient and the remainder of numbers that aren't negative.
  std::pair<Size, Size> divideUnsigned(Size dividend, Size divisor);
  /// Rounds a scalar, or the elements of a tensor, to `type`.
  Value convert(Value value, Type type, bool isUnsigned = false);
  /// Converts a float to the type of getSumType(). A few such terms may still
  /// be added in f32.
  Value convertTerm(Value term, Type sumType);

  /// Erases `op`, whose users get `results`, cast to the types they expect.
  void replace(Operation *op, ValueRange results);

  Value empty(ArrayRef<Size> shape, Type element);
  Value fill(ArrayRef<Size> shape, Value element);
  /// Does nothing if `tensor` has the type already.
  Value cast(Value tensor, Type type);
  Value extract(Value tensor, ArrayRef<Size> position);
  Value insert(Value element, Value tensor, ArrayRef<Size> position);
  /// `tensor`, with `term` added to one element.
  Value addAt(Value tensor, ArrayRef<Size> position, Value term);
  /// The box of `shape` that starts at `offsets`.
  Value slice(Value tensor, ArrayRef<Size> offsets, ArrayRef<Size> shape);
  /// Adds `padding`, or else zeros, before and after each dimension. A negative
  /// `before` crops.
  Value pad(Value tensor, ArrayRef<Size> before, ArrayRef<Size> after,
            Value padding = nullptr);
  /// What `op` gives, element by element. `getPadding` gets the position.
  Value pad(tensor::PadOp op, function_ref<Value(ArrayRef<Size>)> getPadding);
  /// A tensor.expand_shape to `type`, whose sizes are `shape`.
  Value expand(Value tensor, RankedTensorType type,
               ArrayRef<ReassociationIndices> groups, ArrayRef<Size> shape);
  /// `shape` must hold as many elements as `tensor`.
  Value reshape(Value tensor, ArrayRef<Size> shape);

  /// The tensor whose element at each position is `compute(position)`.
  Value generate(ArrayRef<Size> shape, Type element,
                 function_ref<Value(ArrayRef<Size>)> compute);
  /// The tensor of `compute(x)` for each element `x` of `tensor`.
  Value map(Value tensor, Type element, function_ref<Value(Value)> compute);
  /// The same for the elements at one position of tensors of one shape.
  Value zip(ValueRange tensors, Type element,
            function_ref<Value(ValueRange)> compute);

  /// The first loops of a linalg op, one for each dimension of `tensor`.
  static SmallVector<AffineExpr> getIdentity(Value tensor);
  /// A linalg.generic that reads each input at its entry of `positions`. Loops
  /// past the rank of `init` are reductions. `compute` gets `init`'s element
  /// last.
  Value combine(ValueRange inputs, ArrayRef<SmallVector<AffineExpr>> positions,
                Value init, function_ref<Value(ValueRange)> compute);

  Shape getLoopSizes(linalg::LinalgOp op);
  /// `point` has the dimensions, then the symbols. This builds no affine.apply:
  /// folding a chain of those with `mod` takes exponential time.
  Shape apply(AffineMap map, ArrayRef<Size> point);
  /// Clones `body` and returns what it yields. linalg.index reads `point`.
  SmallVector<Value> inlineBody(Block &body, ValueRange arguments,
                                ArrayRef<Size> point = {});
  /// `mapping` gets the copies.
  SmallVector<Value> inlineBody(Block &body, ValueRange arguments,
                                ArrayRef<Size> point, IRMapping &mapping);

  /// How a window moves along one dimension.
  struct Slide {
    unsigned dim;
    Size outputs;
    int64_t taps, stride, dilation;
  };
  /// Folds each window of `tensor` with `step(partial, element)`.
  Value reduceWindows(Value tensor, const Slide &slide, Value initial,
                      function_ref<Value(Value, Value)> step);

  /// A loop that applies `step(partial, i)` for each `i` below `count`.
  Value fold(Size count, Value initial, function_ref<Value(Value, Size)> step);
  /// The sum of `term(i)`, of `type`, for each `i` below `count`.
  Value sum(Size count, Type type, function_ref<Value(Size)> term);
  /// The same for each position in `shape`, in row-major order.
  SmallVector<Value> foldPositions(
      ArrayRef<Size> shape, ValueRange initial,
      function_ref<SmallVector<Value>(ValueRange, ArrayRef<Size>)> step);

  /// `then()` where `condition` holds, else `otherwise()`.
  Value choose(Size condition, function_ref<Value()> then,
               function_ref<Value()> otherwise);
  Value guard(Size condition, function_ref<Value()> then, Value otherwise) {
    return choose(condition, then, [&] { return otherwise; });
  }

  OpBuilder &builder;
  Location loc;
};

} // namespace mlir::vox

#endif // VOX_LIB_UTILS_TENSORBUILDER_H
