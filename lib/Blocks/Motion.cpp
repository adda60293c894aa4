//===- Motion.cpp - Roughly, how an index follows a position --------------===//

#include "Blocks/Motion.h"

using namespace mlir;
using namespace mlir::vox;

/// What is left of `i - i / 3 * 3` is rounding, and no slope.
static bool cancel(double a, double b) {
  return std::abs(a + b) <= 1e-9 * std::abs(a);
}

double vox::estimateLarge(const Nest &nest, const Index &extent) {
  return nest.indices.estimate(extent, /*dynamicSize=*/1 << 16);
}

static Motion followAtom(Nest &nest, ArrayRef<Nest::Variable> variables,
                         Atom atom) {
  Motion motion(variables.size());
  auto follow = [&](const Index &index) {
    return Motion(nest, variables, index);
  };
  auto divide = [&](const Index &dividend, const Index &divisor) {
    motion.add(follow(dividend),
               1 / std::max(estimateLarge(nest, divisor), 1.0));
    return motion;
  };
  if (auto quotient = nest.indices.getQuotient(atom))
    return divide(quotient->first, quotient->second);
  for (auto [slope, variable] : llvm::zip_equal(motion.slopes, variables))
    slope = variable.index.getAtom() == atom;

  Value value = nest.indices.getValue(atom);
  Operation *op = value ? value.getDefiningOp() : nullptr;
  if (auto division = dyn_cast_if_present<arith::DivSIOp>(op))
    return divide(nest.getIndex(division.getLhs()),
                  nest.getIndex(division.getRhs()));
  if (!isa_and_present<arith::MaxSIOp, arith::MinSIOp, arith::SelectOp>(op))
    return motion;
  Motion first = follow(nest.getIndex(op->getOperands().drop_back().back()));
  Motion second = follow(nest.getIndex(op->getOperands().back()));
  return llvm::sum_of(first.slopes) >= llvm::sum_of(second.slopes) ? first
                                                                   : second;
}

Motion::Motion(Nest &nest, ArrayRef<Nest::Variable> variables,
               const Index &index)
    : Motion(variables.size()) {
  for (const Index::Term &term : index.getTerms()) {
    auto factor = static_cast<double>(term.coefficient);
    std::optional<Atom> moving;
    for (Atom atom : term.atoms) {
      Index alone = Index::fromAtom(atom);
      if (!moving && !nest.getDependencies(alone).empty())
        moving = atom;
      else
        factor *= estimateLarge(nest, alone);
    }
    // An offset that isn't known yet is mostly a pad's, and small.
    if (moving)
      add(followAtom(nest, variables, *moving), factor);
    else if (term.atoms.empty())
      offset += factor;
  }
}

void Motion::add(const Motion &other, double factor) {
  for (auto [slope, added] : llvm::zip_equal(slopes, other.slopes))
    slope = cancel(slope, added * factor) ? 0 : slope + added * factor;
  offset += other.offset * factor;
}

Motion Motion::compose(ArrayRef<Motion> variables, size_t rank) const {
  Motion result(rank);
  result.offset = offset;
  for (auto [slope, variable] : llvm::zip_equal(slopes, variables))
    result.add(variable, slope);
  return result;
}

bool Motion::moves() const {
  return llvm::any_of(slopes, [](double slope) { return slope != 0; });
}

bool Motion::keepsPaceWith(const Motion &other) const {
  return llvm::equal(slopes, other.slopes,
                     [](double a, double b) { return cancel(a, -b); });
}

std::optional<unsigned>
vox::findDominantVariable(Nest &nest, ArrayRef<Nest::Variable> variables,
                          const Index &index) {
  Nest::Dependencies dependencies = nest.getDependencies(index);
  Motion motion(nest, variables, index);
  std::optional<unsigned> dominant;
  std::pair<double, double> best;
  for (auto [i, variable, slope] : llvm::enumerate(variables, motion.slopes)) {
    double extent = estimateLarge(nest, variable.extent);
    std::pair distance(std::abs(slope) * extent, extent);
    if (variable.isAmong(dependencies) && (!dominant || distance > best))
      std::tie(dominant, best) = std::pair(i, distance);
  }
  return dominant;
}
