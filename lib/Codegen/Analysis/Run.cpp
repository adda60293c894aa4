//===- Run.cpp - The innermost loop of a nest, and its vectors ------------===//

#include "Codegen/Analysis/Run.h"

#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::vox;

Index Job::getAddress(const Nest::Access &access) const {
  Index address =
      buffers.at(access.source).getAddress(nest.indices, access.position);
  return known.empty() ? address : nest.indices.substitute(address, known);
}

Index Job::getResultAddress(Value result) const {
  return getAddress({nullptr, result, nest.getPosition(), {}, false});
}

Job Job::specialize(int64_t size) const {
  Job job = *this;
  if (std::optional<Atom> atom = nest.dims.back().extent.getAtom())
    job.known[*atom] = size;
  for (Index &index : llvm::concat<Index>(job.box.low, job.box.size))
    index = nest.indices.substitute(index, job.known);
  return job;
}

bool vox::suitsWarp(Nest &nest, scf::ForOp loop) {
  constexpr double kLeastTurns = 32, kMaxStep = 8;
  IndexContext &indices = nest.indices;
  Nest::Variable turn = nest.loops.lookup(loop);
  if (!canReduceInLanes(nest, loop) ||
      indices.estimate(turn.extent) < kLeastTurns)
    return false;
  auto last = llvm::find_if(llvm::reverse(nest.dims), [](const auto &dim) {
    return dim.index.getAtom().has_value();
  });
  return llvm::all_of(nest.accesses, [&](const Nest::Access &access) {
    if (!loop->isAncestor(access.op))
      return true;
    Index address = Buffer::getRowMajor(getExtents(indices, access.source))
                        .getAddress(indices, access.position);
    // The rows of a patch are adjacent only in part, which the first step
    // shows.
    auto getFirstStep = [&](const Nest::Variable &variable) {
      Index step =
          atZero(indices, getStep(indices, address, variable), nest.dims);
      return std::abs(indices.estimate(atZero(indices, step, access.loops)));
    };
    double along = getFirstStep(turn);
    double across = last == nest.dims.rend() ? 0 : getFirstStep(*last);
    return along <= kMaxStep && (across == 0 || across > 2 * along);
  });
}

bool vox::canReduceInLanes(const Nest &nest, scf::ForOp loop) {
  // The bytes of a word are joined better than that.
  constexpr int64_t kFewTurns = 8;
  auto hasFewTurns = [&](Operation *op) {
    return nest.indices.getInterval(nest.loops.lookup(op).extent).high <=
           kFewTurns;
  };
  for (Operation *other : llvm::make_first_range(nest.loops))
    if (loop->isProperAncestor(other) && !hasFewTurns(other))
      return false;
  for (auto [partial, next] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues()))
    if (!findCombiner(partial, next))
      return false;
  return loop.getNumResults() > 0 && !hasFewTurns(loop) &&
         !Run(nest.loops.lookup(loop)).findScalarOp(nest, *loop.getBody());
}

std::optional<Index> vox::minimizeOverLoops(const Nest &nest,
                                            const Index &bound) {
  Index least = bound;
  for (const Nest::Variable &loop : llvm::make_second_range(nest.loops)) {
    std::optional<Atom> atom = loop.index.getAtom();
    if (!atom)
      continue;
    int64_t step = least.getCoefficient(*atom);
    least = least - loop.index * step +
            (loop.extent - 1) * std::min<int64_t>(step, 0);
    if (nest.getDependencies(least).contains(*atom))
      return std::nullopt;
  }
  return least;
}

void Run::bind(const Job &job, const Index &offset,
               IndexContext::Substitution &substitution) const {
  Indices sizes = llvm::map_to_vector<0>(
      dims, [&](unsigned dim) { return job.box.size[dim]; });
  for (auto [dim, index] :
       llvm::zip_equal(dims, job.nest.indices.delinearize(offset, sizes)))
    substitution[*job.nest.dims[dim].index.getAtom()] =
        job.box.low[dim] + index;
}

bool Run::varies(const Nest::Dependencies &dependencies) const {
  return llvm::set_intersects(dependencies, atoms);
}

bool Run::varies(const Nest &nest, Operation *op) const {
  return llvm::any_of(op->getResults(), [&](Value result) {
    return varies(nest.getDependencies(result));
  });
}

static bool canComputeEarly(Nest &nest, const Index &index);

/// Whether `value` can be computed ahead of the guards and loops around it.
static bool canComputeEarly(Nest &nest, Value value) {
  Operation *op = value.getDefiningOp();
  if (!nest.isInside(value))
    return true;
  if (op ? nest.isPolynomial(op) : value.getParentBlock() == &nest.getBody())
    return canComputeEarly(nest, nest.getIndex(value));
  if (!op || op->getNumRegions() > 0)
    return false;
  const Nest::Access *access = nest.getAccess(op);
  if (!access)
    return isSpeculatable(op) && llvm::all_of(op->getOperands(), [&](Value v) {
             return canComputeEarly(nest, v);
           });
  // An index that is a dimension of the same size can't be out of bounds.
  return llvm::all_of(
      llvm::zip_equal(access->position,
                      getExtents(nest.indices, access->source)),
      [&](auto axis) {
        return llvm::any_of(nest.dims,
                            [&](const Nest::Variable &dim) {
                              return std::tie(dim.index, dim.extent) == axis;
                            }) ||
               std::tuple<Index, Index>(0, 1) == axis;
      });
}

static bool canComputeEarly(Nest &nest, const Index &index) {
  return !nest.indices.anyAtom(index, [&](Atom atom) {
    if (Value symbol = nest.indices.getValue(atom))
      return !canComputeEarly(nest, symbol);
    return llvm::none_of(nest.dims, [&](const Nest::Variable &dim) {
      return dim.index.getAtom() == atom;
    });
  });
}

void Run::classify(Nest &nest, Operation *op, const Nest::Guard &guard) {
  for (Value condition : guard.conditions)
    hasUnsolvedGuards |= varies(nest.getDependencies(condition));
  const Index &outer = nest.dims[dims.front()].index;
  for (const Index &bound : guard.bounds) {
    std::optional<Index> least = minimizeOverLoops(nest, bound);
    int64_t step = bound.getCoefficient(*outer.getAtom());
    bool isSolved = least && canComputeEarly(nest, *least) &&
                    !varies(nest.getDependencies(*least - outer * step));
    hasUnsolvedGuards |= !isSolved && varies(nest.getDependencies(bound));
    bounds[op].push_back(!isSolved   ? BoundKind::Unknown
                         : step == 0 ? BoundKind::Uniform
                                     : BoundKind::Varying);
  }
}

Run::Run(const Job &job, ArrayRef<int64_t> candidates) {
  Nest &nest = job.nest;
  for (int64_t dim : candidates) {
    std::optional<Atom> atom = nest.dims[dim].index.getAtom();
    if (!atom || job.box.size[dim] == 1)
      continue;
    if (!dims.empty())
      inner = inner * job.box.size[dim];
    dims.push_back(dim);
    atoms.insert(*atom);
  }
  for (auto &[op, guard] : nest.guards)
    if (varies(nest, nest.getBody().findAncestorOpInBlock(*op)))
      classify(nest, op, guard);
}

Run::Run(const Nest::Variable &loop) {
  if (std::optional<Atom> atom = loop.index.getAtom())
    atoms.insert(*atom);
}

bool Run::hasVaryingBounds() const {
  return llvm::any_of(llvm::make_first_range(bounds), [&](Operation *guard) {
    return hasVaryingBounds(guard);
  });
}

Operation *Run::findScalarOp(const Nest &nest, Block &block) const {
  Operation *found = nullptr;
  block.walk([&](Operation *op) {
    if (nest.isPolynomial(op) || !varies(nest, op))
      return WalkResult::advance();
    bool hasVectorForm =
        isa<scf::ForOp>(op)
            ? !varies(nest.getDependencies(nest.loops.lookup(op).extent))
            : op->hasTrait<OpTrait::Vectorizable>() ||
                  isa<memref::LoadOp, scf::IfOp, tensor::ExtractOp>(op);
    if (hasVectorForm && llvm::all_of(op->getResultTypes(), [](Type type) {
          return type.isIntOrIndexOrFloat();
        }))
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  });
  return found;
}

std::optional<int64_t> Run::getStep(const Job &job,
                                    const Index &address) const {
  // Each dimension must move it as far as all the dimensions inside it do.
  Index rest = address, stride = 1;
  int64_t step = 0;
  auto take = [&](Atom atom) {
    step = stride == 1 ? address.getCoefficient(atom) : step;
    rest = rest - Index(Index::Term{{atom}, step}) * stride;
  };
  if (dims.empty())
    llvm::for_each(atoms, take);
  for (unsigned dim : llvm::reverse(dims)) {
    take(*job.nest.dims[dim].index.getAtom());
    stride = stride * job.box.size[dim];
  }
  if (varies(job.nest.getDependencies(rest)))
    return std::nullopt;
  return step;
}

bool Run::isLinear(const Job &job) const {
  return llvm::all_of(job.nest.accesses, [&](const Nest::Access &access) {
    return getStep(job, job.getAddress(access)).has_value();
  });
}

bool Run::hasAdjacentResults(const Job &job) const {
  return llvm::all_of(job.nest.getResults(), [&](Value result) {
    return hasVectorLayout(result) &&
           getStep(job, job.getResultAddress(result)) == 1;
  });
}
