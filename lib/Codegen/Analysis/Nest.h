//===- Nest.h - A tensor computation in gather form -----------------------===//
//
// In gather form, a linalg.generic has no inputs and only parallel loops, and
// its body computes one element of the result from `linalg.index`. It reads
// with `tensor.extract` (`memref.load` once bufferized), reduces with `scf.for`
// and pads with `scf.if`. This is a padded window of 3, without its types:
//
//   linalg.generic outs(%y) {vox.gather} {
//     %i = linalg.index 0
//     %sum = scf.for %k = 0 to 3 iter_args(%partial = 0.0) {
//       %j = %i + %k - 1
//       %term = scf.if (%j >= 0 and %j < %n) { tensor.extract %x[%j] }
//               else { 0.0 }
//       scf.yield %partial + %term
//     }
//     linalg.yield %sum
//   }
//
// The body says nothing of the order of the elements, and writes nothing. So
// any box of the result can be computed by itself, and fusing two ops is just
// inlining one body for the other's `tensor.extract`. A stage of a kernel has
// the same kind of body.
//
// A Nest is what the code generator knows of such a body. Above, it has the
// dimension `i`, the loop `k`, an access to `x[i + k - 1]`, and a guard with
// the bounds `i + k - 1` and `n - i - k`.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_NEST_H
#define VOX_LIB_CODEGEN_ANALYSIS_NEST_H

#include "Codegen/Analysis/Combiner.h"
#include "Codegen/Analysis/Index.h"
#include "Dialect/Vox/IR/Marks.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::vox {

inline bool isGather(Operation *op) {
  return isa_and_present<linalg::GenericOp>(op) && op->hasAttr(kGatherAttr);
}

/// Whether `value` is defined in a region of `op`.
inline bool isDefinedIn(Value value, Operation *op) {
  return op->isAncestor(value.getParentBlock()->getParentOp());
}

/// The sizes of a tensor or memref. If that takes a `dim` op, it is built right
/// after the definition of `shaped`, where it dominates all uses.
SmallVector<OpFoldResult> getSizes(Value shaped);
/// The same sizes, as polynomials.
Indices getExtents(IndexContext &indices, Value shaped);

/// The body of an op in gather form or of a stage, with its index arithmetic as
/// polynomials.
class Nest {
public:
  Nest(IndexContext &indices, Operation *op);

  /// A set of variables, by their atoms.
  using Dependencies = llvm::SmallDenseSet<Atom, 8>;

  /// A dimension of the result, or a loop of the body, counted from 0.
  struct Variable {
    /// Makes `substitution` replace this variable by `value`.
    void bind(const Index &value,
              IndexContext::Substitution &substitution) const {
      if (std::optional<Atom> atom = index.getAtom())
        substitution[*atom] = value;
    }
    /// The coefficient of the term of `other` that is this variable alone.
    int64_t getCoefficientIn(const Index &other) const {
      std::optional<Atom> atom = index.getAtom();
      return atom ? other.getCoefficient(*atom) : 0;
    }
    bool isAmong(const Dependencies &dependencies) const {
      std::optional<Atom> atom = index.getAtom();
      return atom && dependencies.contains(*atom);
    }

    /// An atom. If `extent` is 1 it is the constant 0 instead, so that all
    /// arithmetic on it folds.
    Index index;
    Index extent;
  };

  /// A `tensor.extract` or a `memref.load` in the body.
  struct Access {
    Operation *op;
    Value source;
    Indices position;
    /// The loops around it, outermost first.
    SmallVector<Variable, 0> loops;
    /// Whether it is in a branch of a guard.
    bool isGuarded;
  };

  /// A dimension and a loop that move along one axis of a source, as in
  /// `x[stride * i + dilation * tap]`.
  struct Window {
    unsigned dim;
    const Variable *tap;
    int64_t stride, dilation;
  };

  /// An scf.if. It takes its first branch when all bounds are zero or more and
  /// all other conditions are true.
  struct Guard {
    Indices bounds;
    SmallVector<Value> conditions;
    bool isInLoop = false;
  };

  Block &getBody() const { return op->getRegion(0).front(); }
  ValueRange getResults() const { return op->getResults(); }
  Indices getExtents() const;
  /// The variable of each dimension.
  Indices getPosition() const;
  bool isInside(Value value) const { return isDefinedIn(value, op); }
  /// Whether `loop` has so few iterations and ops that it is worth unrolling.
  bool isShort(Operation *loop) const { return shortLoops.contains(loop); }
  bool hasLongLoop() const { return shortLoops.size() < loops.size(); }

  /// Returns `value` as a polynomial in the variables. What is defined outside,
  /// or by an op that isn't polynomial, becomes a symbol.
  Index getIndex(Value value);
  /// Adds what `condition` asks for to `guard`.
  void parseCondition(Value condition, Guard &guard);
  /// Whether `op` only does arithmetic that getIndex() looks through. Emitters
  /// skip such ops, and build the simplified polynomials where they are used.
  bool isPolynomial(Operation *op) const { return polynomialOps.contains(op); }
  /// Whether `op` only serves the bounds of guards.
  bool onlyFeedsBounds(Operation *op) const;
  /// Null unless `op` is one of the reads of the body.
  const Access *getAccess(Operation *op) const;
  /// The address that `access` reads if its source is stored in row-major
  /// order.
  Index getRowMajorAddress(const Access &access) const;
  /// The dimensions, and then the loops around `access`.
  SmallVector<Variable, 0> getVariables(const Access &access) const;
  /// The innermost dimension that has more than one position, or null.
  const Variable *findInnermostDim() const;

  SmallVector<Window> getWindows(const Access &access) const;
  /// The first window that moves by one tap from each element to the next, so
  /// that neighbours share all their other taps. Nothing if a loop is long.
  std::optional<Window> findSlidingWindow() const;

  /// The variables that `value` depends on, through any ops of the body.
  Dependencies getDependencies(Value value) const;
  Dependencies getDependencies(const Index &index) const;

  /// Splits `index` into a constant multiple of each of `variables`, and a rest
  /// that is the same all over the nest. For `2 * i + k - n` that is {2, 1} and
  /// `-n`. Returns nothing if the rest would vary.
  std::optional<std::pair<SmallVector<int64_t>, Index>>
  decompose(const Index &index, ArrayRef<Variable> variables) const;

  /// Roughly, the instructions that one element takes away from the borders.
  double getCost() const { return cost; }

  IndexContext &indices;
  Operation *op;
  SmallVector<Variable, 0> dims;
  llvm::MapVector<Operation *, Variable> loops;
  SmallVector<Access, 0> accesses;
  llvm::MapVector<Operation *, Guard> guards;
  /// Whether the body does more than find an element and copy it.
  bool computes = false;
  /// Whether some index arithmetic is too involved to be seen through.
  bool hasOpaqueIndices = false;

private:
  std::optional<Index> parse(Operation *op);
  std::optional<Index> floorDiv(const Index &dividend, const Index &divisor);
  std::optional<Index> mod(const Index &dividend, const Index &divisor);
  /// Records the loops, guards and accesses of `block`, which lies in the loops
  /// `around`. Returns the ops that it will have once short loops are unrolled.
  int64_t analyze(Block &block, SmallVector<Variable, 0> &around,
                  bool isGuarded);
  int64_t analyze(scf::ForOp loop, SmallVector<Variable, 0> &around,
                  bool isGuarded);
  /// One round of a fixed-point iteration, which loops need because they carry
  /// values back. Returns whether anything changed.
  bool propagateDependencies();

  DenseMap<Value, Index> parsed;
  DenseSet<Operation *> polynomialOps, shortLoops;
  DenseMap<Value, Dependencies> dependencies;
  double cost = 0;
};

/// `index` where each of `variables` is 0.
Index atZero(IndexContext &indices, const Index &index,
             ArrayRef<Nest::Variable> variables);

/// How far `index` moves from one value of `variable` to the next. Unlike a
/// coefficient, that may be a polynomial, such as a dynamic stride.
Index getSlope(IndexContext &indices, const Index &index,
               const Nest::Variable &variable);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_NEST_H
