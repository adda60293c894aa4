//===- ReadPattern.cpp - How an access goes over its source ---------------===//

#include "Codegen/Form/ReadPattern.h"
#include "Codegen/Analysis/Buffer.h"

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

static Index getAddress(IndexContext &indices, const Nest::Access &access) {
  return Buffer::getRowMajor(getExtents(indices, access.source))
      .getAddress(indices, access.position);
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
  for (const Nest::Variable &dim : reader.dims)
    innermost = dim.index.getAtom() ? dim.index.getAtom() : innermost;
  for (auto &[op, loop] : reader.loops)
    if (op->isAncestor(access.op) && !reader.isShort(op))
      innermost = loop.index.getAtom();
  auto hasDivision = [&](const Index &index) {
    return divides(indices, index, *innermost);
  };
  if (!innermost || llvm::none_of(access.position, hasDivision) ||
      hasDivision(getAddress(indices, access)))
    return false;

  IndexContext::Substitution substitution;
  for (auto [dim, index] : llvm::zip_equal(producer.dims, access.position))
    if (std::optional<Atom> atom = dim.index.getAtom())
      substitution[*atom] = index;
  Indices used;
  for (const Nest::Access &inner : producer.accesses)
    used.push_back(getAddress(indices, inner));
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
  SmallVector<Nest::Variable, 0> variables = reader.dims;
  llvm::append_range(variables, access.loops);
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
      std::optional<Atom> atom = variable.index.getAtom();
      int64_t step = atom ? std::abs(index.getCoefficient(*atom)) : 0;
      if (step == 0)
        continue;
      double extent = indices.estimate(variable.extent);
      points *= extent;
      span += static_cast<double>(step) * (extent - 1);
      bool isTap = i >= reader.dims.size();
      isWindowed |= ++count > 1 || isTap;
      if (static_cast<double>(step) * estimateStride(producer, dim) < kShortRow)
        isAlongRow |= ++near > 1 || isTap;
    }
    reuse *= std::max(points / span, 1.0);
    overlaps |= points > span;
  }
  auto isUsed = [&](const Nest::Variable &variable) {
    std::optional<Atom> atom = variable.index.getAtom();
    return atom && used.contains(*atom);
  };
  for (const Nest::Variable &variable : variables)
    reuse *= isUsed(variable)
                 ? countRepeats(indices, access, *variable.index.getAtom())
                 : indices.estimate(variable.extent);
  for (auto [dim, variable] : llvm::enumerate(reader.dims))
    variesInVector |=
        isUsed(variable) && estimateStride(reader, dim) < kShortRow;
}
