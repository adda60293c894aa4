//===- Index.h - Polynomial index arithmetic ------------------------------===//
//
// With dynamic sizes, the address of an element is a polynomial, such as
// `(i * W + j) * C + c`. AffineExpr can hold such products, but doesn't
// simplify them. An Index is kept as a sorted sum of products, so equal
// polynomials compare equal, and differences cancel.
//
// What is no polynomial becomes an unknown of its own, an atom. A quotient is
// one, and a remainder is then spelled `a - b * (a / b)`. So if a flat position
// `l` is split into a row and a channel, their address is
//
//   (l / C) * C + (l - C * (l / C))  =  l
//
// for any `C`. That is how vectors can go across the rows of a dynamic shape.
//
// Each atom also has an interval. Those decide many comparisons at compile
// time, and so dynamic sizes mostly get the same code as static ones.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_INDEX_H
#define VOX_LIB_CODEGEN_ANALYSIS_INDEX_H

#include "Codegen/Analysis/EqualSizes.h"

#include <limits>

namespace mlir::vox {

/// An unknown of an Index, numbered by an IndexContext.
using Atom = unsigned;

/// A polynomial in atoms, with integer coefficients.
class Index {
public:
  struct Term {
    /// Sorted, with repeats for powers.
    SmallVector<Atom, 3> atoms;
    int64_t coefficient;

    bool operator==(const Term &other) const {
      return atoms == other.atoms && coefficient == other.coefficient;
    }
  };

  Index(int64_t constant = 0) : Index(Term{{}, constant}) {}
  explicit Index(Term term);
  static Index fromAtom(Atom atom) { return Index(Term{{atom}, 1}); }

  ArrayRef<Term> getTerms() const { return terms; }
  std::optional<int64_t> getConstant() const;
  /// Its value where all atoms are 0.
  int64_t getConstantTerm() const;
  /// The atom that this is, if it is nothing more.
  std::optional<Atom> getAtom() const;
  /// The coefficient of the term that is `atom` alone.
  int64_t getCoefficient(Atom atom) const;
  /// Whether `divisor` divides each coefficient.
  bool isMultipleOf(int64_t divisor) const;

  Index operator+(const Index &other) const;
  Index operator-(const Index &other) const { return *this + other * -1; }
  Index operator*(const Index &other) const;
  bool operator==(const Index &other) const { return terms == other.terms; }
  bool operator!=(const Index &other) const { return !(*this == other); }

private:
  /// Sorted by atoms. No coefficient is zero.
  SmallVector<Term, 2> terms;
};

using Indices = SmallVector<Index, 0>;

Index product(ArrayRef<Index> factors);

/// The number of `position` among all positions in `extents`, in row-major
/// order. It is the inverse of IndexContext::delinearize().
Index linearize(ArrayRef<Index> position, ArrayRef<Index> extents);

/// The positions from `low`, `size` of them along each dimension.
struct Box {
  Indices low, size;
};

/// Inclusive bounds. The extremes of int64_t stand for infinities.
struct Interval {
  static constexpr int64_t kInfinity = std::numeric_limits<int64_t>::max();
  int64_t low = -kInfinity, high = kInfinity;
};

/// Owns atoms, of three kinds. A variable stands for a position or an
/// iteration, and has to be substituted before any IR is built. A symbol stands
/// for an SSA value. A quotient stands for one Index divided by another.
///
/// A copy keeps the atoms' numbers. So assumptions that hold only within a
/// branch are undone by restoring a copy, after which no atom that was created
/// since may be used.
class IndexContext {
public:
  /// `equal`, if any, has to outlive this.
  explicit IndexContext(const EqualSizes *equal = nullptr) : equal(equal) {}

  /// An unknown within `interval`, or a constant if that has only one value.
  Index createVariable(Interval interval);
  /// A variable from 0 up to, but not including, `end`.
  Index createCounter(const Index &end);
  /// A constant for a constant, else an atom that stands for `value`.
  Index getSymbol(OpFoldResult value, Interval interval = {});
  /// Rounds down. `divisor` must be positive.
  Index floorDiv(const Index &dividend, const Index &divisor);
  Index ceilDiv(const Index &dividend, const Index &divisor) {
    return floorDiv(dividend + divisor - 1, divisor);
  }
  Index mod(const Index &dividend, const Index &divisor) {
    return dividend - floorDiv(dividend, divisor) * divisor;
  }
  /// The position in `extents` that is the `linear`-th in row-major order.
  Indices delinearize(Index linear, ArrayRef<Index> extents);

  using Substitution = DenseMap<Atom, Index>;
  /// Replaces variables and symbols, inside quotients too, which are then
  /// simplified again.
  Index substitute(const Index &index, const Substitution &substitution);

  /// Whether `test` holds for a variable or a symbol anywhere in `index`.
  bool anyAtom(const Index &index, function_ref<bool(Atom)> test) const;
  bool dependsOn(const Index &index, Atom atom) const {
    return anyAtom(index, [&](Atom other) { return other == atom; });
  }

  /// Holds every value of `index`, but may be wider: each term is bounded by
  /// itself.
  Interval getInterval(const Index &index) const;
  bool isNonNegative(const Index &index) const {
    return getInterval(index).low >= 0;
  }
  /// Records that `index` is `low` or more, if it is an atom.
  void assumeAtLeast(const Index &index, int64_t low);
  void assumeAtMost(const Index &index, int64_t high);

  /// The terms of `index` and of its quotients, as often as they are met. The
  /// time that it takes to work with `index` grows with this.
  int64_t getWeight(const Index &index) const;
  /// Whether no part of `index` can wrap if the whole doesn't. A remainder is a
  /// small difference of large terms, and multiples of those grow fast.
  bool canSplit(const Index &index) const;

  /// What heuristics take a dynamic size to be.
  static constexpr int64_t kTypicalSize = 128;
  /// A likely value of `index`, for cost models. Nothing that has to be right
  /// may depend on it.
  double estimate(const Index &index, int64_t dynamicSize = kTypicalSize) const;
  /// Makes estimate() take `index` for `size`, if it is an atom.
  void setTypical(const Index &index, int64_t size);

  /// The value that `atom` stands for, if any.
  Value getValue(Atom atom) const { return atoms[atom].value; }
  /// The dividend and divisor of `atom`, if it is a quotient.
  std::optional<std::pair<Index, Index>> getQuotient(Atom atom) const {
    return atoms[atom].quotient;
  }

private:
  struct AtomInfo {
    Value value;
    std::optional<std::pair<Index, Index>> quotient;
    Interval interval;
    int64_t weight = 0;
    std::optional<int64_t> typical = std::nullopt;
    /// What a counter stays below.
    std::optional<Index> end = std::nullopt;
  };
  Index addAtom(AtomInfo info);
  /// Whether `index` is in [0, end) for any value of its counters.
  bool isBelow(const Index &index, const Index &end);

  const EqualSizes *equal;
  std::vector<AtomInfo> atoms;
  SmallVector<Atom> quotients;
  DenseMap<EqualSizes::Key, Atom> symbols;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_INDEX_H
