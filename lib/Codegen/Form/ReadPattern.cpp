//===- ReadPattern.cpp - How an access goes over its source ---------------===//

#include "Codegen/Form/ReadPattern.h"

#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::vox;

/// Elements that lie closer together than this share vectors.
static constexpr double kShortRow = 32;

/// The elements between neighbours along `dim` of `nest`.
static double estimateStride(const Nest &nest, size_t dim) {
  // The dynamic last dimension of a volume is likely to be a few channels.
  constexpr int64_t kChannels = 8;
  double stride = 1;
  for (size_t later : llvm::seq(dim + 1, nest.dims.size()))
    stride *= nest.indices.estimate(nest.dims[later].extent,
                                    later >= 3 && later + 1 == nest.dims.size()
                                        ? kChannels
                                        : IndexContext::kTypicalSize);
  return stride;
}

static bool divides(const IndexContext &indices, const Index &index,
                    Atom variable) {
  return llvm::any_of(index.getTerms(), [&](const Index::Term &term) {
    return llvm::any_of(term.atoms, [&](Atom atom) {
      auto quotient = indices.getQuotient(atom);
      return quotient && indices.dependsOn(quotient->first, variable);
    });
  });
}

static bool hidesDivisions(Nest &reader, const Nest::Access &access,
                           const Nest &producer) {
  IndexContext &indices = reader.indices;
  std::optional<Atom> innermost;
  if (const Nest::Variable *dim = reader.findInnermostDim())
    innermost = dim->index.getAtom();
  for (auto &[op, loop] : reader.loops)
    if (op->isAncestor(access.op) && !reader.isShort(op))
      innermost = loop.index.getAtom();
  auto hasDivision = [&](const Index &index) {
    return divides(indices, index, *innermost);
  };
  if (!innermost || llvm::none_of(access.position, hasDivision) ||
      hasDivision(reader.getRowMajorAddress(access)))
    return false;

  IndexContext::Substitution substitution;
  for (auto [dim, index] : llvm::zip_equal(producer.dims, access.position))
    dim.bind(index, substitution);
  Indices used;
  for (const Nest::Access &inner : producer.accesses)
    used.push_back(producer.getRowMajorAddress(inner));
  for (const Nest::Guard &guard : llvm::make_second_range(producer.guards))
    llvm::append_range(used, guard.bounds);
  return llvm::any_of(used, [&](const Index &index) {
    return hasDivision(indices.substitute(index, substitution));
  });
}

/// How many values of `variable` read one element, as two do in `x[i / 2]`.
static double countRepeats(const IndexContext &indices,
                           const Nest::Access &access, Atom variable) {
  double repeats = 0;
  for (const Index &index : access.position)
    for (const Index::Term &term : index.getTerms())
      for (Atom atom : term.atoms) {
        auto quotient = indices.getQuotient(atom);
        if (atom == variable)
          return 1;
        if (quotient && quotient->first.getCoefficient(variable) == 1 &&
            (repeats == 0 || indices.estimate(quotient->second) < repeats))
          repeats = indices.estimate(quotient->second);
      }
  return std::max(repeats, 1.0);
}

ReadPattern::ReadPattern(Nest &reader, const Nest::Access &access,
                         Nest &producer)
    : isInLoop(!access.loops.empty()),
      hidesDivisions(::hidesDivisions(reader, access, producer)) {
  IndexContext &indices = reader.indices;
  SmallVector<Nest::Variable, 0> variables = reader.getVariables(access);
  for (auto &[op, loop] : reader.loops)
    if (op->isAncestor(access.op)) {
      taps *= indices.estimate(loop.extent);
      isInLongLoop |= !reader.isShort(op);
    }

  Nest::Dependencies used;
  for (auto [dim, index] : llvm::enumerate(access.position)) {
    used.insert_range(reader.getDependencies(index));
    double points = 1, span = 1;
    unsigned count = 0, near = 0;
    for (auto [i, variable] : llvm::enumerate(variables)) {
      int64_t slope = std::abs(variable.getCoefficientIn(index));
      if (slope == 0)
        continue;
      double extent = indices.estimate(variable.extent);
      points *= extent;
      span += static_cast<double>(slope) * (extent - 1);
      bool isTap = i >= reader.dims.size();
      isWindowed |= ++count > 1 || isTap;
      if (static_cast<double>(slope) * estimateStride(producer, dim) <
          kShortRow)
        isAlongRow |= ++near > 1 || isTap;
    }
    reuse *= std::max(points / span, 1.0);
    overlaps |= points > span;
  }

  for (const Nest::Variable &variable : variables)
    reuse *= variable.isAmong(used)
                 ? countRepeats(indices, access, *variable.index.getAtom())
                 : indices.estimate(variable.extent);
  for (auto [dim, variable] : llvm::enumerate(reader.dims))
    variesInVector |=
        variable.isAmong(used) && estimateStride(reader, dim) < kShortRow;
}
