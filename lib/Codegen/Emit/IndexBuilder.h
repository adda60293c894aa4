//===- IndexBuilder.h - IR from polynomial indices ------------------------===//
//
// Emitters are written once, for sizes that may be dynamic. Whatever the
// intervals of the atoms decide is left out here: `min(i, 8)` is `i` for an `i`
// below 8, a branch on a known condition is just its body, and so is a loop of
// one iteration. With static sizes, little of the general code is left.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_INDEXBUILDER_H
#define VOX_LIB_CODEGEN_EMIT_INDEXBUILDER_H

#include "Codegen/Analysis/Index.h"

#include "mlir/IR/Builders.h"

namespace mlir::vox {

/// Builds arithmetic and control flow on Indices. A body that is passed in is
/// called at most once, and builds at this builder's insertion point.
class IndexBuilder : public ImplicitLocOpBuilder {
public:
  IndexBuilder(IndexContext &indices, Operation *before)
      : ImplicitLocOpBuilder(before->getLoc(), before), indices(indices) {}

  /// Builds `index`, whose variables must all have been substituted. The result
  /// is a vector if one of its symbols is. The caller vouches that it lies in
  /// `known`.
  Value emit(const Index &index, Interval known = {});
  /// Builds `index` here, and returns a symbol for it, as a `let` would. Later
  /// uses then share the value, and their polynomials stay small. The price is
  /// that its terms can't cancel any more.
  Index materialize(const Index &index, Interval known = {});

  Index min(const Index &lhs, const Index &rhs);
  Index max(const Index &lhs, const Index &rhs);
  Index clamp(const Index &index, const Index &low, const Index &high) {
    return min(max(index, low), high);
  }
  Index select(Value condition, const Index &lhs, const Index &rhs);
  /// Where an iteration starts, if iterations of `step` elements cover
  /// `length`, which must be `step` or more. The last is shifted back to end at
  /// `length`, and so repeats some elements, as with Halide's ShiftInwards.
  Index getIterationStart(const Index &iteration, int64_t step,
                          const Index &length) {
    return length.isMultipleOf(step) ? iteration * step
                                     : min(iteration * step, length - step);
  }

  /// Whether each of `bounds` is zero or more. It may be a constant.
  Value areNonNegative(ArrayRef<Index> bounds);
  /// Whether each of `sizes` is 1 or more, so that a box of them has elements.
  Value arePositive(ArrayRef<Index> sizes);

  /// The conjunction of two truth values or masks. `lhs` may be null, for true.
  /// Where it is false, `rhs` may be poison.
  Value emitAnd(Value lhs, Value rhs);
  Value emitNot(Value condition);

  void emitIf(Value condition, function_ref<void()> then,
              function_ref<void()> otherwise = nullptr);
  /// Calls `body` with each `step`-th index in [begin, end), of which there
  /// must be one at least.
  void emitLoop(const Index &begin, const Index &end, int64_t step,
                function_ref<void(const Index &)> body);
  /// Also hoists the loads and the arithmetic that the loop repeats. It must
  /// run at least once, and write nothing that it reads.
  void emitHoistingLoop(const Index &begin, const Index &end,
                        function_ref<void(const Index &)> body);

  /// The values of `then()` if `condition` holds, else those of `otherwise()`.
  SmallVector<Value> emitIfElse(Value condition,
                                function_ref<SmallVector<Value>()> then,
                                function_ref<SmallVector<Value>()> otherwise);
  /// A loop that carries values from iteration to iteration. `step` divides its
  /// length.
  SmallVector<Value> emitCarryingLoop(
      const Index &begin, const Index &end, int64_t step, ValueRange inits,
      function_ref<SmallVector<Value>(const Index &, ValueRange)> body);

  /// Broadcasts `value` unless it is a vector already or `lanes` is 1.
  Value broadcast(Value value, int64_t lanes);

  IndexContext &indices;
  /// Whether to compute in 32 bits whatever fits, or is `known` to.
  bool prefersNarrow = false;
  bool isBigEndian = false;

private:
  template <typename Op>
  Value apply(Value lhs, Value rhs);
  template <bool IsMin>
  Index emitExtremum(const Index &lhs, const Index &rhs);
  Value emitAtom(Atom atom);
  /// Arithmetic in `type` wraps, which does no harm if the result fits.
  Value emitIn(Type type, const Index &index);
  Type chooseType(const Index &index, Interval known);
  Value convert(Value value, Type type);
  Interval intersect(const Index &index, Interval known) const;
};

/// The number of lanes of `value`: 1 for a scalar.
inline int64_t getLanes(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 1;
}

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_INDEXBUILDER_H
