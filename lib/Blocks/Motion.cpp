//===- Motion.cpp - Roughly, how an index follows a position --------------===//

#include "Blocks/Motion.h"

using namespace mlir;
using namespace mlir::vox;

/// What is left of `i - i / 3 * 3` is rounding, and no step.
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
  for (auto [step, variable] : llvm::zip_equal(motion.steps, variables))
    step = variable.index.getAtom() == atom;

  Value value = nest.indices.getValue(atom);
  Operation *op = value ? value.getDefiningOp() : nullptr;
  if (auto division = dyn_cast_if_present<arith::DivSIOp>(op))
    return divide(nest.getIndex(division.getLhs()),
                  nest.getIndex(division.getRhs()));
  if (!isa_and_present<arith::MaxSIOp, arith::MinSIOp, arith::SelectOp>(op))
    return motion;
  Motion first = follow(nest.getIndex(op->getOperands().drop_back().back()));
  Motion second = follow(nest.getIndex(op->getOperands().back()));
  return llvm::sum_of(first.steps) >= llvm::sum_of(second.steps) ? first
                                                                 : second;
}

Motion::Motion(Nest &nest, ArrayRef<Nest::Variable> variables,
               const Index &index)
    : Motion(variables.size()) {
  for (const Index::Term &term : index.getTerms()) {
    auto factor = static_cast<double>(term.coefficient);
    std::optional<Atom> moving;
    for (Atom atom : term.atoms) {
      Index alone(Index::Term{{atom}, 1});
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
  for (auto [step, added] : llvm::zip_equal(steps, other.steps))
    step = cancel(step, added * factor) ? 0 : step + added * factor;
  offset += other.offset * factor;
}

Motion Motion::compose(ArrayRef<Motion> variables, size_t rank) const {
  Motion result(rank);
  result.offset = offset;
  for (auto [step, variable] : llvm::zip_equal(steps, variables))
    result.add(variable, step);
  return result;
}

bool Motion::moves() const {
  return llvm::any_of(steps, [](double step) { return step != 0; });
}

bool Motion::keepsPaceWith(const Motion &other) const {
  return llvm::equal(steps, other.steps,
                     [](double a, double b) { return cancel(a, -b); });
}

std::optional<unsigned> vox::findCarrier(Nest &nest,
                                         ArrayRef<Nest::Variable> variables,
                                         const Index &index) {
  Nest::Dependencies dependencies = nest.getDependencies(index);
  Motion motion(nest, variables, index);
  std::optional<unsigned> carrier;
  std::pair<double, double> best;
  for (auto [i, variable, step] : llvm::enumerate(variables, motion.steps)) {
    std::optional<Atom> atom = variable.index.getAtom();
    double extent = estimateLarge(nest, variable.extent);
    std::pair distance(std::abs(step) * extent, extent);
    if (atom && dependencies.contains(*atom) && (!carrier || distance > best))
      std::tie(carrier, best) = std::pair(i, distance);
  }
  return carrier;
}

SmallVector<Nest::Variable, 0> vox::getVariables(const Nest &nest,
                                                 const Nest::Access &access) {
  SmallVector<Nest::Variable, 0> variables = nest.dims;
  llvm::append_range(variables, access.loops);
  return variables;
}
