//===- Nest.h - A tensor computation in gather form -----------------------===//
//
// In gather form, a linalg.generic has no inputs and only parallel loops. Its
// body computes one element of the result from `linalg.index`: it reads with
// `tensor.extract` (`memref.load` once bufferized), reduces with `scf.for` and
// pads with `scf.if`. Fusing two such ops is inlining one into the other. A
// stage of a kernel has the same kind of body.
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

/// The sizes of a tensor or memref. Any query is built where it is defined.
SmallVector<OpFoldResult> getSizes(Value shaped);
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

  struct Access {
    Operation *op;
    Value source;
    Indices position;
    /// The loops around it, outermost first.
    SmallVector<Variable, 0> loops;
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
  Indices getPosition() const;
  bool isInside(Value value) const { return isDefinedIn(value, op); }
  /// Whether `loop` has so few iterations and ops that it is worth unrolling.
  bool isShort(Operation *loop) const { return shortLoops.contains(loop); }
  bool hasLongLoop() const { return shortLoops.size() < loops.size(); }

  /// `value` as a polynomial in the variables and in symbols.
  Index getIndex(Value value);
  /// Adds what `condition` asks for to `guard`.
  void parseCondition(Value condition, Guard &guard);
  /// Whether `op` only does arithmetic that getIndex() looks through.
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
  /// The first window that moves by one tap, if all loops are short.
  std::optional<Window> findSlidingWindow() const;

  /// The variables that `value` depends on, through any ops of the body.
  Dependencies getDependencies(Value value) const;
  Dependencies getDependencies(const Index &index) const;

  /// Splits `index` into a constant multiple of each of `variables`, and a rest
  /// that is the same all over the nest.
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
  /// Returns the ops in `block`, once its short loops have been unrolled.
  int64_t analyze(Block &block, SmallVector<Variable, 0> &around,
                  bool isGuarded);
  int64_t analyze(scf::ForOp loop, SmallVector<Variable, 0> &around,
                  bool isGuarded);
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
