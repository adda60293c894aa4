//===- Transpose.cpp - The gradient of a read, as a gather ----------------===//
//
// A read of x[f(v)] sends its cotangent to dx[f(v)], and threads would race to
// add those up. Instead, each element p of the gradient solves f(v) = p, one
// dimension at a time, and loops over the variables that are left:
//
//   y[i, k] += x[2 * i + j] * w[j, k]
//   dx[p] = sum of dy[i, k] * w[j, k], over k and all 2 * i + j = p
//
// An equation in one or two variables with constant factors, as here, is a
// window, whose solutions Readers.h lists. In any other, all unknowns but one
// are looped over, and the last is found by a division.
//
//===----------------------------------------------------------------------===//

#include "Conversion/VoxToLinalg/Adjoints.h"
#include "Differentiation/AffineRead.h"

using namespace mlir;
using namespace mlir::vox;

namespace {
class Transposer {
public:
  Transposer(TensorBuilder &b, const AffineRead &read,
             function_ref<Value(ArrayRef<Size>)> getTerm);
  Value build();
  Value buildPool(Value g, AffineMap map);

private:
  struct Term {
    unsigned variable;
    Size factor;
  };
  /// An index is the sum of its terms and its offset.
  struct Equation {
    unsigned dim;
    SmallVector<Term, 2> terms;
    Size offset;
  };
  /// The terms of an equation that is a window, which sumOverReaders() solves.
  struct WindowTerms {
    Term output;
    std::optional<Term> tap;
  };
  /// The value of each variable, once it has been found or is being looped
  /// over.
  using Values = SmallVector<std::optional<Size>>;

  Shape evaluate(ArrayRef<AffineExpr> exprs, ArrayRef<Size> variables) const;
  bool tryAsWindow(const Equation &equation, llvm::SmallBitVector &isTaken);
  Value guard(Size condition, function_ref<Value()> then) {
    return b.guard(condition, then, b.zero(type));
  }
  Value sumOver(unsigned variable, Values values,
                function_ref<Value(const Values &)> rest);
  Value solve(ArrayRef<Equation> rest, ArrayRef<Size> position, Values values);
  Value solveFor(Term term, Size product, Values values,
                 function_ref<Value(const Values &)> rest);
  Value finish(const Values &values);
  Value guardByConditions(size_t first, function_ref<Value()> rest);

  TensorBuilder &b;
  const AffineRead &read;
  function_ref<Value(ArrayRef<Size>)> getTerm;
  Shape shape;
  Type type;
  /// The equations that are windows, with their terms, and the other equations.
  SmallVector<WindowAxis> axes;
  SmallVector<WindowTerms> windows;
  SmallVector<Equation, 0> others;
  /// Whether each dimension is known to be no longer than its one variable.
  Shape fits;
};
} // namespace

Shape Transposer::evaluate(ArrayRef<AffineExpr> exprs,
                           ArrayRef<Size> variables) const {
  Shape operands(variables);
  operands.append(read.symbols);
  return b.apply(AffineMap::get(variables.size(), read.symbols.size(), exprs,
                                b.builder.getContext()),
                 operands);
}

/// Adds `equation` to the windows, if it is one and its variables aren't taken.
bool Transposer::tryAsWindow(const Equation &equation,
                             llvm::SmallBitVector &isTaken) {
  ArrayRef<Term> terms = equation.terms;
  if (terms.empty() || terms.size() > 2 || llvm::any_of(terms, [&](Term term) {
        std::optional<int64_t> factor = term.factor.getConstant();
        return isTaken[term.variable] || !factor || *factor > kMaxClause ||
               *factor < -kMaxClause;
      }))
    return false;
  for (Term term : terms)
    isTaken.set(term.variable);
  if (terms.size() == 1 && terms.front().factor.is(1) && equation.offset.is(0))
    return false;

  // A variable with a negative factor is counted from its end.
  WindowAxis &axis = axes.emplace_back();
  axis.dim = equation.dim;
  axis.inputSize = shape[axis.dim];
  axis.before = 0 - equation.offset;
  for (Term term : terms)
    if (term.factor.getStatic() < 0)
      axis.before =
          axis.before - (read.extents[term.variable] - 1) * term.factor;
  WindowTerms &window =
      windows.emplace_back(WindowTerms{terms.front(), std::nullopt});
  axis.outputSize = read.extents[window.output.variable];
  axis.stride = std::abs(window.output.factor.getStatic());
  if (terms.size() == 2) {
    window.tap = terms.back();
    axis.taps = read.extents[window.tap->variable];
    axis.dilation = std::abs(window.tap->factor.getStatic());
  }
  return true;
}

Transposer::Transposer(TensorBuilder &b, const AffineRead &read,
                       function_ref<Value(ArrayRef<Size>)> getTerm)
    : b(b), read(read), getTerm(getTerm), shape(b.getShape(read.source)) {
  Shape origin(read.extents.size(), 0);
  llvm::SmallBitVector isTaken(origin.size());
  for (auto [dim, index] : llvm::enumerate(read.position)) {
    Equation equation{
        static_cast<unsigned>(dim), {}, evaluate(index, origin).front()};
    for (auto [variable, extent] : llvm::enumerate(read.extents)) {
      Size factor = evaluate(getCoefficient(index, variable), origin).front();
      if (!factor.is(0) && !extent.is(1))
        equation.terms.push_back({static_cast<unsigned>(variable), factor});
    }
    auto variable = dyn_cast<AffineDimExpr>(index);
    fits.push_back(!variable ? false
                   : read.coversSource
                       ? true
                       : shape[dim] <= read.extents[variable.getPosition()]);
    if (!tryAsWindow(equation, isTaken))
      others.push_back(equation);
  }

  // Sums inside sums add their errors, so the longest decides.
  Size most = getMostReaders(axes);
  for (auto [variable, extent] : llvm::enumerate(read.extents))
    most = isTaken[variable] ? most : max(most, extent);
  Type element = getElementTypeOrSelf(read.source);
  type = most.is(1) ? element : getSumType(element, most);
}

Value Transposer::sumOver(unsigned variable, Values values,
                          function_ref<Value(const Values &)> rest) {
  return b.sum(read.extents[variable], type, [&](Size iteration) {
    values[variable] = iteration;
    return rest(values);
  });
}

/// Finds the values of a variable for which `term` is `product`.
Value Transposer::solveFor(Term term, Size product, Values values,
                           function_ref<Value(const Values &)> rest) {
  // A dynamic factor may prove to be 0, as in a broadcast. Then every value of
  // the variable is a solution, or none is.
  Size extent = read.extents[term.variable], repeats = term.factor == 0;
  Size divisor = select(repeats, 1, term.factor), quotient = product / divisor;
  Size isExact = term.factor.is(1) ? true : quotient * term.factor == product;
  return guard(isExact & (0 <= quotient) & (quotient < extent), [&] {
    return b.sum(select(repeats, extent, 1), type, [&](Size iteration) {
      values[term.variable] = quotient + iteration;
      return rest(values);
    });
  });
}

/// Builds the sum over all solutions of the equations in `rest`, given
/// `values`.
Value Transposer::solve(ArrayRef<Equation> rest, ArrayRef<Size> position,
                        Values values) {
  if (rest.empty())
    return finish(values);
  const Equation &equation = rest.front();
  auto again = [&](const Values &more) { return solve(rest, position, more); };
  auto next = [&](const Values &more) {
    return solve(rest.drop_front(), position, more);
  };
  Size left = position[equation.dim] - equation.offset;
  SmallVector<Term> unknown;
  for (Term term : equation.terms)
    if (std::optional<Size> value = values[term.variable])
      left = left - *value * term.factor;
    else
      unknown.push_back(term);

  // With nothing left to solve for, the equation is a condition. It needs no
  // test for a dimension of one element that is always read at 0.
  if (unknown.empty())
    return guard(shape[equation.dim].is(1) && equation.terms.empty() &&
                         equation.offset.is(0)
                     ? true
                     : (0 <= left) & (left <= 0),
                 [&] { return next(values); });
  if (unknown.size() > 1)
    return sumOver(unknown.back().variable, values, again);
  Term term = unknown.front();
  if (!isa<AffineDimExpr>(read.position[equation.dim]))
    return solveFor(term, left, values, next);

  // The index is the variable itself, which has to be within its extent. That
  // is usually so for all positions, which the sizes alone tell. The code
  // generator takes a branch on sizes once, outside the kernel.
  values[term.variable] = left;
  Value isInside = b.choose(
      fits[equation.dim], [&] { return b.getCondition(true); },
      [&] { return b.getCondition(left < read.extents[term.variable]); });
  return guard(b.get(isInside), [&] { return next(values); });
}

/// Loops over the variables that no equation has fixed, and builds the term.
Value Transposer::finish(const Values &values) {
  Shape variables;
  for (auto [variable, value] : llvm::enumerate(values)) {
    if (!value)
      return sumOver(variable, values,
                     [&](const Values &more) { return finish(more); });
    variables.push_back(*value);
  }
  Size isInside = true;
  for (auto [expr, size] : read.ranges) {
    Size value = evaluate(expr, variables).front();
    isInside = isInside & (0 <= value) & (value < size);
  }
  return guard(isInside, [&] {
    return b.convertTerm(getTerm(evaluate(read.point, variables)), type);
  });
}

/// Builds `rest` under the read's conditions, from `first` on. They are nested
/// as in the op, so that the code generator expects the same branch to be
/// taken.
Value Transposer::guardByConditions(size_t first, function_ref<Value()> rest) {
  if (first == read.conditions.size())
    return rest();
  auto [condition, expected] = read.conditions[first];
  auto goOn = [&] { return guardByConditions(first + 1, rest); };
  auto stop = [&] { return b.zero(type); };
  return expected ? b.choose(condition, goOn, stop)
                  : b.choose(condition, stop, goOn);
}

Value Transposer::build() {
  auto getSum = [&](ArrayRef<Size> position, ArrayRef<Size> taps) {
    Values values(read.extents.size());
    auto set = [&](Term term, Size value) {
      values[term.variable] = term.factor.getStatic() < 0
                                  ? read.extents[term.variable] - 1 - value
                                  : value;
    };
    for (auto [axis, window, tap] : llvm::zip_equal(axes, windows, taps)) {
      set(window.output, position[axis.dim]);
      if (window.tap)
        set(*window.tap, tap);
    }
    return guardByConditions(0,
                             [&] { return solve(others, position, values); });
  };
  return b.convert(sumOverReaders(b, shape, axes, type, getSum),
                   getElementTypeOrSelf(read.source));
}

/// Returns null unless each loop is an output or a tap of one dimension's
/// window.
Value Transposer::buildPool(Value g, AffineMap map) {
  // The dimension of the source that each variable of `map` moves along.
  SmallVector<AffineExpr> dims(map.getNumDims(),
                               b.builder.getAffineConstantExpr(0));
  llvm::SmallBitVector isUsed(dims.size());
  auto isOutput = [&](Term term) { return map.isFunctionOfDim(term.variable); };
  auto place = [&](Term term, unsigned dim) {
    dims[term.variable] = b.builder.getAffineDimExpr(dim);
    bool isFirst = !isUsed[term.variable];
    isUsed.set(term.variable);
    return isFirst && isOutput(term) && term.factor.getStatic() > 0;
  };
  for (const Equation &equation : others)
    if (!isa<AffineDimExpr>(read.position[equation.dim]) ||
        !llvm::all_of(equation.terms,
                      [&](Term term) { return place(term, equation.dim); }))
      return nullptr;
  for (auto [axis, window] : llvm::zip_equal(axes, windows)) {
    if (!place(window.output, axis.dim) || !axis.taps.getConstant() ||
        (window.tap &&
         (isOutput(*window.tap) || window.tap->factor.getStatic() < 0)))
      return nullptr;
    if (window.tap)
      isUsed.set(window.tap->variable);
    axis.after = axis.getPosition(axis.outputSize - 1, axis.taps - 1) + 1 -
                 axis.inputSize;
  }
  for (auto [variable, extent] : llvm::enumerate(read.extents))
    if (!extent.is(1) && !isUsed[variable])
      return nullptr;

  Type element = getElementTypeOrSelf(read.source),
       wide = getSumType(element, 1);
  auto position = llvm::map_to_vector(map.getResults(), [&](AffineExpr index) {
    return index.replaceDims(dims);
  });
  g = b.combine(g, {position}, b.empty(getOutputShape(shape, axes), wide),
                [&](ValueRange x) { return b.convert(x.front(), wide); });
  return b.convert(spread(b, g, axes), element);
}

Value AffineRead::transposePool(TensorBuilder &b, Value g,
                                AffineMap map) const {
  if (!coversSource || !map.isProjectedPermutation())
    return nullptr;
  return Transposer(b, *this, nullptr).buildPool(g, map);
}

Value AffineRead::transpose(TensorBuilder &b,
                            function_ref<Value(ArrayRef<Size>)> getTerm) const {
  return Transposer(b, *this, getTerm).build();
}
