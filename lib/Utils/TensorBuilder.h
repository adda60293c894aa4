//===- TensorBuilder.h - Short spellings of tensor computations -----------===//
//
// Most of Vox says what it computes as a function from a position to an
// element. This reverses a vector `x` of `n` elements:
//
//   b.generate({n}, f32, [&](ArrayRef<Size> at) {
//     return b.extract(x, {n - 1 - at[0]});
//   });
//
// It builds a linalg.generic whose body has a linalg.index, the arithmetic and
// a tensor.extract. Each callback here runs once, at compile time, with the
// insertion point inside the region that it fills.
//
// Where a read is an affine function of the loops, combine() says so in an
// indexing map instead, which upstream's passes can reason about.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_UTILS_TENSORBUILDER_H
#define VOX_LIB_UTILS_TENSORBUILDER_H

#include "Utils/Size.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::vox {

/// The type in which to add up `terms` values of `type`. Floats are added in
/// f32 or wider. Each addition rounds, so the error grows with the terms: past
/// 256 of them, or for a dynamic number, f64 keeps it under 2e-5. Integers keep
/// their type.
Type getSumType(Type type, Size terms);

/// Builds linalg and tensor ops whose shapes and indices are Sizes. Throughout
/// Vox, a variable called `b` is one of these.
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
  /// Converts a float to `sumType`, which is from getSumType(). An extension to
  /// f64 is marked `reassoc`, which lets the code generator add a few such
  /// terms in f32 before it widens their sum.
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
  /// past the rank of `init` are reductions. `compute` gets an element of each
  /// input, and then `init`'s. For a matrix product, the positions are {d0, d2}
  /// and {d2, d1}, and `compute` gives `x[2] + x[0] * x[1]`.
  Value combine(ValueRange inputs, ArrayRef<SmallVector<AffineExpr>> positions,
                Value init, function_ref<Value(ValueRange)> compute);

  /// The trip count of each loop of `op`, from the sizes of its operands.
  Shape getLoopSizes(linalg::LinalgOp op);
  /// Evaluates `map` at `point`, which has the dimensions and then the symbols.
  /// This builds no affine.apply: folding a chain of those with `mod` takes
  /// exponential time.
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

  /// A fold in the functional sense: an scf.for that starts from `initial`, and
  /// applies `step(partial, i)` for each `i` below `count`.
  Value fold(Size count, Value initial, function_ref<Value(Value, Size)> step);
  /// The sum of `term(i)`, of `type`, for each `i` below `count`.
  Value sum(Size count, Type type, function_ref<Value(Size)> term);
  /// Like fold(), for each position in `shape` in row-major order, and for
  /// several values.
  SmallVector<Value> foldPositions(
      ArrayRef<Size> shape, ValueRange initial,
      function_ref<SmallVector<Value>(ValueRange, ArrayRef<Size>)> step);

  /// `then()` where `condition` holds, else `otherwise()`. This is an scf.if,
  /// so a branch may read what is safe only there. For a constant condition,
  /// only the branch that is taken is built.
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
