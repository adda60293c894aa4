//===- Reverse.h - The walk back over what was computed -------------------===//
//
// Reverse-mode differentiation copies a function, and then walks back over the
// copy. The cotangent of a value is the gradient of the results with respect to
// it. The rule of an op pulls back: it takes the cotangent of its result, and
// adds a term to that of each operand. For `z = sin(x * y)`, with the cotangent
// `dz`:
//
//   t = x * y          the copy, or tape
//   z = sin(t)
//   dt = dz * cos(t)   the rule of sin
//   dx = dt * y        the rule of *
//   dy = dt * x
//
// The users of a value come after it, so its cotangent is complete when the
// walk reaches it. A value is active if it may depend on an argument that gets
// a gradient, and only active values get cotangents.
//
// Rules build ordinary ops, so a gradient is compiled like any program, and can
// be differentiated again. Nothing is kept from inside a region: its rule
// computes the region again, and walks back over that copy.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIFFERENTIATION_REVERSE_H
#define VOX_LIB_DIFFERENTIATION_REVERSE_H

#include "Differentiation/Vjps.h"
#include "Utils/TensorBuilder.h"

namespace mlir::vox {

/// A reason for Vjps::refuse().
constexpr StringLiteral kNeedsRanks =
    "for unranked tensors; give the arguments their ranks and run "
    "--vox-infer-shapes";

/// The state of one walk: which values are active, and their cotangents so far.
class Reverse {
public:
  Reverse(Vjps &vjps, OpBuilder &builder, Location loc)
      : vjps(vjps), b(builder, loc) {}

  using Tape = SmallVector<Operation *>;
  /// Returns the ops that `build` builds, and finds which values are active.
  Tape record(function_ref<void()> build);
  /// Applies the rule of each op that a cotangent has reached, the last first.
  void pullBack(const Tape &tape);
  /// Takes the cotangent of `result` back through another way to compute it,
  /// which `build` builds. So a rule can say what its op means in ops that have
  /// rules.
  void pullBackAs(Value result, function_ref<Value()> build);
  /// Copies `block`, and takes `seeds` back from what the copy yields. A null
  /// seed is zero.
  void pullBackCopy(Block &block, ValueRange arguments, ArrayRef<Value> seeds);

  /// Makes `value` active, unless it is an empty tensor.
  void activate(Value value);
  bool isActive(Value value) const { return active.contains(value); }
  /// The active floats that the regions of `op` take from outside.
  SmallVector<Value> getActiveCaptures(Operation *op) const;

  /// Null if nothing has been added to it.
  Value getCotangent(Value value) const { return cotangents.lookup(value); }
  SmallVector<Value> getCotangents(ValueRange values) const;
  Value getCotangentOrZeros(Value value);
  Value getZeros(Value like);
  /// Adds to the cotangent of `value`, if that is active.
  void add(Value value, Value term);
  /// The same, but the term is built only if it is needed.
  void add(Value value, function_ref<Value()> build) {
    if (isActive(value))
      add(value, build());
  }
  void setCotangents(ValueRange values, ArrayRef<Value> updated);

  /// Fills the `body` of a branch or a loop. `build` starts with only the
  /// `initial` cotangents of `values`, and what becomes of them is yielded.
  void pullBackInto(Block &body, ValueRange values, ArrayRef<Value> initial,
                    function_ref<void()> build);

  /// For an induction variable that is in here, the rule of its loop pulls back
  /// through only that iteration. The rule of a linalg op uses this where it
  /// sums over the iterations itself.
  DenseMap<Value, Value> onlyIterations;

  Vjps &vjps;
  TensorBuilder b;

private:
  void findActiveResults(Operation *op);
  bool dependsOnActive(Operation *op, function_ref<bool(Value)> filter) const;
  bool castsBits(Operation *root, function_ref<bool(Value)> filter) const;
  void applyRule(Operation *op);

  DenseSet<Value> active;
  bool isInMemory = false;
  DenseMap<Value, Value> cotangents;
};

} // namespace mlir::vox

#endif // VOX_LIB_DIFFERENTIATION_REVERSE_H
