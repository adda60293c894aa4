//===- Run.cpp - The innermost loop of a nest, and its vectors ------------===//

#include "Codegen/Common/Run.h"

#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::vox;

Index Job::getAddress(const Nest::Access &access) const {
  return buffers.at(access.source).getAddress(nest.indices, access.position);
}

Index Job::getResultAddress() const {
  return getResultBuffer().getAddress(
      nest.indices, llvm::map_to_vector<0>(
                        nest.dims, [](const auto &dim) { return dim.index; }));
}

/// The ops in `block` once its loops have been unrolled.
static int64_t countUnrolledOps(const Nest &nest, Block &block) {
  int64_t count = 0;
  for (Operation &op : block) {
    int64_t copies = isUnrolled(nest, &op)
                         ? *nest.loops.lookup(&op).extent.getConstant()
                         : 1;
    count += !nest.isPolynomial(&op);
    for (Region &region : op.getRegions())
      if (!region.empty())
        count += copies * countUnrolledOps(nest, region.front());
  }
  return count;
}

bool vox::isUnrolled(const Nest &nest, Operation *loop) {
  constexpr int64_t kMaxTrips = 16, kMaxOps = 512;
  if (!nest.loops.contains(loop))
    return false;
  std::optional<int64_t> trips = nest.loops.lookup(loop).extent.getConstant();
  return trips && *trips <= kMaxTrips &&
         *trips * countUnrolledOps(nest, loop->getRegion(0).front()) <= kMaxOps;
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

static bool canComputeEarly(Nest &nest, const Index &index);

/// Whether `value` can be computed ahead of the guards and loops around it.
static bool canComputeEarly(Nest &nest, Value value) {
  Operation *op = value.getDefiningOp();
  if (!nest.isInside(value))
    return true;
  if (!op || op->getNumRegions() > 0)
    return false;
  if (nest.isPolynomial(op))
    return canComputeEarly(nest, nest.getIndex(value));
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

/// Fails if the outcome of a guard or the length of a loop varies along the run
/// in a way that can't be solved for.
static LogicalResult classifyControlFlow(const Job &job, Run &run) {
  Nest &nest = job.nest;
  for (const Nest::Variable &loop : llvm::make_second_range(nest.loops))
    if (run.varies(nest.getDependencies(loop.extent)))
      return failure();

  const Index &outer = nest.dims[run.dims.front()].index;
  SmallVector<Operation *> varying;
  bool dependsOnLoops = false;
  for (auto &[op, guard] : nest.guards) {
    for (Value condition : guard.conditions)
      if (run.varies(nest.getDependencies(condition)))
        return failure();
    for (const Index &bound : guard.bounds) {
      std::optional<Index> least = minimizeOverLoops(nest, bound);
      int64_t step = bound.getCoefficient(*outer.getAtom());
      bool isSolved = least && canComputeEarly(nest, *least) &&
                      !run.varies(nest.getDependencies(*least - outer * step));
      BoundKind kind = !isSolved   ? BoundKind::Unknown
                       : step == 0 ? BoundKind::Uniform
                                   : BoundKind::Varying;
      if (!isSolved && run.varies(nest.getDependencies(bound)))
        return failure();
      run.bounds[op].push_back(kind);

      if (kind == BoundKind::Varying) {
        varying.push_back(op);
        dependsOnLoops |= *least != bound;
      }
    }
  }
  run.hasVaryingBounds = !varying.empty();
  if (run.hasVaryingBounds && llvm::all_equal(varying) && !dependsOnLoops)
    run.borderGuard = varying.front();
  return success();
}

/// Returns 1 if some op that varies along the run has no vector form.
static int64_t chooseLanes(const Job &job, const Run &run) {
  Nest &nest = job.nest;
  if (job.effort == Effort::Least || !hasVectorLayout(nest.getResult()))
    return 1;
  int64_t widest = getElementSize(nest.getResult());
  bool hasLongLoop = false;
  WalkResult walk = nest.op.getBody()->walk([&](Operation *op) {
    if (op->getNumResults() == 0 || nest.isPolynomial(op) ||
        !run.varies(nest.getDependencies(op->getResult(0))))
      return WalkResult::advance();
    hasLongLoop |= isa<scf::ForOp>(op) && !isUnrolled(nest, op);
    for (Type type : op->getResultTypes()) {
      if (!type.isIntOrIndexOrFloat())
        return WalkResult::interrupt();
      if (!type.isIndex())
        widest = std::max<int64_t>(widest, type.getIntOrFloatBitWidth() / 8);
    }
    return op->hasTrait<OpTrait::Vectorizable>() ||
                   isa<memref::LoadOp, scf::ForOp, scf::IfOp>(op)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  if (walk.wasInterrupted() || widest > job.machine.vectorBytes)
    return 1;
  if (job.machine.hasLanesInThreads)
    return job.machine.vectorBytes / getElementSize(nest.getResult());
  // Each turn of a long loop waits for the last, so it takes several vectors.
  auto lanes = static_cast<uint64_t>(job.machine.vectorBytes / widest);
  return static_cast<int64_t>(llvm::bit_floor(lanes)) * (hasLongLoop ? 4 : 1);
}

std::optional<int64_t> Run::getStep(const Job &job,
                                    const Index &address) const {
  IndexContext &indices = job.nest.indices;
  Index offset = indices.createVariable({0});
  IndexContext::Substitution substitution;
  bind(job, offset, substitution);
  Index bound = indices.substitute(address, substitution);
  int64_t step = bound.getCoefficient(*offset.getAtom());
  Nest::Dependencies rest = job.nest.getDependencies(bound - offset * step);
  if (rest.contains(*offset.getAtom()) || varies(rest))
    return std::nullopt;
  return step;
}

/// Whether `address` moves by a constant along each dimension of the run.
static bool isAffine(const Job &job, const Run &run, Index address) {
  for (unsigned dim : run.dims) {
    const Index &index = job.nest.dims[dim].index;
    address = address - index * address.getCoefficient(*index.getAtom());
  }
  return !run.varies(job.nest.getDependencies(address));
}

static std::optional<Run> tryRun(const Job &job, ArrayRef<unsigned> dims) {
  Run run;
  run.dims.assign(dims);
  for (unsigned dim : dims) {
    run.atoms.insert(*job.nest.dims[dim].index.getAtom());
    if (dim != dims.front())
      run.inner = run.inner * job.box.size[dim];
  }
  run.lanes = chooseLanes(job, run);
  if (run.lanes == 1 || run.getStep(job, job.getResultAddress()) != 1 ||
      failed(classifyControlFlow(job, run)))
    return std::nullopt;
  if (dims.size() == 1)
    return run;

  bool isInnerShort = run.inner.getConstant().value_or(run.lanes) < run.lanes;
  // Such borders are scalar, where a shorter run would have had vectors.
  if (run.hasVaryingBounds && !run.borderGuard && !isInnerShort)
    return std::nullopt;
  for (const Nest::Access &access : job.nest.accesses) {
    Index address = job.getAddress(access);
    if (run.getStep(job, address))
      continue;
    if (!isInnerShort || !isAffine(job, run, address))
      return std::nullopt;
    run.isPeriodic = true;
  }
  return run;
}

Run Run::choose(const Job &job, ArrayRef<unsigned> order) {
  Run best;
  for (size_t count = 1; count <= order.size(); ++count) {
    std::optional<Run> run = tryRun(job, order.take_back(count));
    if (!run)
      break;
    best = std::move(*run);
  }
  return best;
}
