//===- Index.cpp - Polynomial index arithmetic ----------------------------===//

#include "Codegen/Analysis/Index.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::vox;

Index::Index(Term term) {
  if (term.coefficient != 0)
    terms.push_back(std::move(term));
}

std::optional<int64_t> Index::getConstant() const {
  if (terms.empty())
    return 0;
  return terms.back().atoms.empty() ? std::optional(terms.back().coefficient)
                                    : std::nullopt;
}

int64_t Index::getConstantTerm() const {
  return !terms.empty() && terms.front().atoms.empty()
             ? terms.front().coefficient
             : 0;
}

std::optional<Atom> Index::getAtom() const {
  if (terms.size() != 1 || terms[0].coefficient != 1 ||
      terms[0].atoms.size() != 1)
    return std::nullopt;
  return terms[0].atoms[0];
}

int64_t Index::getCoefficient(Atom atom) const {
  for (const Term &term : terms)
    if (ArrayRef(term.atoms) == ArrayRef(atom))
      return term.coefficient;
  return 0;
}

bool Index::isMultipleOf(int64_t divisor) const {
  return llvm::all_of(
      terms, [&](const Term &term) { return term.coefficient % divisor == 0; });
}

// Coefficients wrap, as the IR does.
Index Index::operator+(const Index &other) const {
  Index sum = *this;
  for (const Term &term : other.terms) {
    Term *place = llvm::partition_point(
        sum.terms, [&](const Term &t) { return t.atoms < term.atoms; });
    if (place == sum.terms.end() || place->atoms != term.atoms) {
      sum.terms.insert(place, term);
      continue;
    }
    llvm::AddOverflow(place->coefficient, term.coefficient, place->coefficient);
    if (place->coefficient == 0)
      sum.terms.erase(place);
  }
  return sum;
}

Index Index::operator*(const Index &other) const {
  Index result;
  for (const Term &a : terms) {
    for (const Term &b : other.terms) {
      Term term = a;
      llvm::append_range(term.atoms, b.atoms);
      llvm::sort(term.atoms);
      llvm::MulOverflow(a.coefficient, b.coefficient, term.coefficient);
      result = result + Index(std::move(term));
    }
  }
  return result;
}

Index vox::product(ArrayRef<Index> factors) {
  return llvm::accumulate(factors, Index(1), std::multiplies());
}

Index vox::linearize(ArrayRef<Index> position, ArrayRef<Index> extents) {
  assert(position.size() == extents.size() &&
         "a position needs an index for each extent");
  Index linear;
  for (auto [index, extent] : llvm::zip_equal(position, extents))
    linear = linear * extent + index;
  return linear;
}

Index IndexContext::addAtom(AtomInfo info) {
  atoms.push_back(std::move(info));
  return Index::fromAtom(atoms.size() - 1);
}

Index IndexContext::createVariable(Interval interval) {
  if (interval.low == interval.high)
    return interval.low;
  return addAtom({nullptr, std::nullopt, interval});
}

Index IndexContext::createCounter(const Index &end) {
  int64_t last = getInterval(end - 1).high;
  Index counter = createVariable({0, std::max<int64_t>(last, 0)});
  if (std::optional<Atom> atom = counter.getAtom())
    atoms[*atom].end = end;
  return counter;
}

Index IndexContext::getSymbol(OpFoldResult symbol, Interval interval) {
  if (equal && isa<Value>(symbol))
    symbol = equal->getLeader(cast<Value>(symbol));
  if (std::optional<int64_t> constant = getConstantIntValue(symbol))
    return *constant;
  auto value = cast<Value>(symbol);
  auto [entry, isNew] =
      symbols.try_emplace(EqualSizes::getKey(value), atoms.size());
  if (isNew)
    return addAtom({value, std::nullopt, interval});
  assumeAtLeast(Index::fromAtom(entry->second), interval.low);
  return Index::fromAtom(entry->second);
}

/// Returns `term / divisor` if nothing remains.
static std::optional<Index> divideExactly(Index::Term term,
                                          const Index::Term &divisor) {
  if (term.coefficient % divisor.coefficient != 0)
    return std::nullopt;
  term.coefficient /= divisor.coefficient;
  for (Atom atom : divisor.atoms) {
    Atom *found = llvm::find(term.atoms, atom);
    if (found == term.atoms.end())
      return std::nullopt;
    term.atoms.erase(found);
  }
  return Index(std::move(term));
}

static bool isInfinite(int64_t bound) {
  return std::abs(bound) == Interval::kInfinity;
}

static int64_t multiplyBounds(int64_t a, int64_t b) {
  int64_t result = 0;
  if (!llvm::MulOverflow(a, b, result) && result >= -Interval::kInfinity)
    return result;
  return (a < 0) == (b < 0) ? Interval::kInfinity : -Interval::kInfinity;
}

/// Gives `infinity`, whose sign is the caller's, if the sum is unbounded.
static int64_t addBounds(int64_t a, int64_t b, int64_t infinity) {
  int64_t sum = 0;
  bool isUnbounded = isInfinite(a) || isInfinite(b) ||
                     llvm::AddOverflow(a, b, sum) || sum < -Interval::kInfinity;
  return isUnbounded ? infinity : sum;
}

bool IndexContext::isBelow(const Index &index, const Index &end) {
  Substitution highest;
  for (const Index::Term &term : index.getTerms()) {
    if (term.coefficient < 0)
      return false;
    for (Atom atom : term.atoms) {
      if (atoms[atom].quotient || atoms[atom].interval.low < 0)
        return false;
      if (atoms[atom].end)
        highest[atom] = *atoms[atom].end - 1;
    }
  }
  return isNonNegative(end - 1 - substitute(index, highest));
}

Index IndexContext::floorDiv(const Index &dividend, const Index &divisor) {
  constexpr int64_t kMaxShift = int64_t{1} << 20;
  // Only code that never runs divides by zero.
  if (getInterval(divisor).high <= 0)
    return 0;
  // Terms that the divisor divides come out of the quotient: (4 * i + j) / 4 is
  // i + j / 4. If `j` is known to be below 4, no division is left.
  Index whole, rest;
  for (const Index::Term &term : dividend.getTerms()) {
    std::optional<Index> part;
    if (divisor.getTerms().size() == 1)
      part = divideExactly(term, divisor.getTerms().front());
    whole = whole + part.value_or(0);
    rest = rest + (part ? Index() : Index(term));
  }
  if (rest == 0 || isBelow(rest, divisor))
    return whole;

  Interval range = getInterval(rest), interval;
  if (std::optional<int64_t> constant = divisor.getConstant()) {
    if (range.low != -Interval::kInfinity)
      interval.low = llvm::divideFloorSigned(range.low, *constant);
    if (range.high != Interval::kInfinity)
      interval.high = llvm::divideFloorSigned(range.high, *constant);
    if (interval.low == interval.high)
      return whole + interval.low;
    // An unsigned division is cheaper, so shift the dividend up to zero: (i -
    // 3) / 7 is (i + 4) / 7 - 1.
    if (range.low < 0 && range.low > -kMaxShift && *constant < kMaxShift) {
      whole = whole + interval.low;
      rest = rest - interval.low * *constant;
      interval = {0,
                  addBounds(interval.high, -interval.low, Interval::kInfinity)};
    }
  } else if (range.low >= 0) {
    interval = {0, range.high};
  }
  // Equal quotients share an atom, or they would never cancel.
  std::pair quotient(rest, divisor);
  for (Atom atom : quotients)
    if (atoms[atom].quotient == quotient)
      return whole + Index::fromAtom(atom);
  quotients.push_back(atoms.size());
  int64_t weight = getWeight(rest) + getWeight(divisor);
  return whole + addAtom({nullptr, std::move(quotient), interval, weight});
}

Indices IndexContext::delinearize(Index linear, ArrayRef<Index> extents) {
  Indices position(extents.size());
  for (size_t i = extents.size(); i-- > 1;) {
    position[i] = mod(linear, extents[i]);
    linear = floorDiv(linear, extents[i]);
  }
  if (!position.empty())
    position.front() = linear;
  return position;
}

Index IndexContext::substitute(const Index &index,
                               const Substitution &substitution) {
  auto replace = [&](Atom atom) {
    if (auto quotient = getQuotient(atom)) {
      Index dividend = substitute(quotient->first, substitution);
      return floorDiv(dividend, substitute(quotient->second, substitution));
    }
    return substitution.lookup_or(atom, Index::fromAtom(atom));
  };
  Index result;
  for (const Index::Term &term : index.getTerms()) {
    Index replaced = term.coefficient;
    for (Atom atom : term.atoms)
      replaced = replaced * replace(atom);
    result = result + replaced;
  }
  return result;
}

bool IndexContext::anyAtom(const Index &index,
                           function_ref<bool(Atom)> test) const {
  return llvm::any_of(index.getTerms(), [&](const Index::Term &term) {
    return llvm::any_of(term.atoms, [&](Atom atom) {
      auto quotient = getQuotient(atom);
      return quotient ? anyAtom(quotient->first, test) ||
                            anyAtom(quotient->second, test)
                      : test(atom);
    });
  });
}

Interval IndexContext::getInterval(const Index &index) const {
  Interval sum{0, 0};
  for (const Index::Term &term : index.getTerms()) {
    Interval range{term.coefficient, term.coefficient};
    for (Atom atom : term.atoms) {
      Interval factor = atoms[atom].interval;
      std::tie(range.low, range.high) =
          std::minmax({multiplyBounds(range.low, factor.low),
                       multiplyBounds(range.low, factor.high),
                       multiplyBounds(range.high, factor.low),
                       multiplyBounds(range.high, factor.high)});
    }
    sum = {addBounds(sum.low, range.low, -Interval::kInfinity),
           addBounds(sum.high, range.high, Interval::kInfinity)};
  }
  return sum;
}

int64_t IndexContext::getWeight(const Index &index) const {
  int64_t weight = 0;
  for (const Index::Term &term : index.getTerms()) {
    ++weight;
    for (Atom atom : term.atoms)
      weight += atoms[atom].weight;
  }
  return weight;
}

bool IndexContext::canSplit(const Index &index) const {
  // This leaves room for one more remainder, of a position in a tile.
  constexpr int64_t kMaxMagnitude = int64_t{1} << 44;
  return llvm::all_of(index.getTerms(), [&](const Index::Term &term) {
    Interval range = getInterval(Index(term));
    bool isOfRemainder =
        term.coefficient < 0 &&
        llvm::any_of(
            term.atoms,
            [&](Atom atom) { return atoms[atom].quotient.has_value(); });
    return !isOfRemainder ||
           (-kMaxMagnitude <= range.low && range.high <= kMaxMagnitude);
  });
}

void IndexContext::assumeAtLeast(const Index &index, int64_t low) {
  if (std::optional<Atom> atom = index.getAtom())
    atoms[*atom].interval.low = std::max(atoms[*atom].interval.low, low);
}

void IndexContext::assumeAtMost(const Index &index, int64_t high) {
  if (std::optional<Atom> atom = index.getAtom())
    atoms[*atom].interval.high = std::min(atoms[*atom].interval.high, high);
}

void IndexContext::setTypical(const Index &index, int64_t size) {
  if (std::optional<Atom> atom = index.getAtom())
    atoms[*atom].typical = size;
}

double IndexContext::estimate(const Index &index, int64_t dynamicSize) const {
  double sum = 0;
  for (const Index::Term &term : index.getTerms()) {
    auto value = static_cast<double>(term.coefficient);
    for (Atom atom : term.atoms) {
      if (auto quotient = getQuotient(atom))
        value *= estimate(quotient->first, dynamicSize) /
                 std::max(estimate(quotient->second, dynamicSize), 1.0);
      else
        value *= static_cast<double>(
            std::min(atoms[atom].typical.value_or(dynamicSize),
                     atoms[atom].interval.high));
    }
    sum += value;
  }
  return sum;
}
