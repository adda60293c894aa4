//===- VectorRun.cpp - The innermost loop of a nest, and its vectors ------===//

#include "Codegen/Analysis/VectorRun.h"

#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::vox;

std::optional<Index> vox::minimizeOverLoops(const Nest &nest,
                                            const Index &bound) {
  Index least = bound;
  for (const Nest::Variable &loop : llvm::make_second_range(nest.loops)) {
    std::optional<Atom> atom = loop.index.getAtom();
    if (!atom)
      continue;
    int64_t slope = least.getCoefficient(*atom);
    least = least - loop.index * slope +
            (loop.extent - 1) * std::min<int64_t>(slope, 0);
    if (nest.getDependencies(least).contains(*atom))
      return std::nullopt;
  }
  return least;
}

void VectorRun::bind(const BoxedStage &stage, const Index &offset,
                     IndexContext::Substitution &substitution) const {
  Indices sizes = llvm::map_to_vector<0>(
      dims, [&](unsigned dim) { return stage.box.size[dim]; });
  for (auto [dim, index] :
       llvm::zip_equal(dims, stage.nest.indices.delinearize(offset, sizes)))
    substitution[*stage.nest.dims[dim].index.getAtom()] =
        stage.box.low[dim] + index;
}

bool VectorRun::varies(const Nest::Dependencies &dependencies) const {
  return llvm::set_intersects(dependencies, atoms);
}

bool VectorRun::varies(const Nest &nest, Operation *op) const {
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

/// A bound can be solved for if it is `slope * outer + rest`, where `outer` is
/// the run's outermost dimension and `rest` is known before the run starts.
void VectorRun::classify(Nest &nest, Operation *op, const Nest::Guard &guard) {
  for (Value condition : guard.conditions)
    hasUnsolvedGuards |= varies(nest.getDependencies(condition));
  const Index &outer = nest.dims[dims.front()].index;
  for (const Index &bound : guard.bounds) {
    std::optional<Index> least = minimizeOverLoops(nest, bound);
    int64_t slope = bound.getCoefficient(*outer.getAtom());
    bool isSolved = least && canComputeEarly(nest, *least) &&
                    !varies(nest.getDependencies(*least - outer * slope));
    hasUnsolvedGuards |= !isSolved && varies(nest.getDependencies(bound));
    bounds[op].push_back(!isSolved    ? BoundKind::Unknown
                         : slope == 0 ? BoundKind::Uniform
                                      : BoundKind::Varying);
  }
}

VectorRun::VectorRun(const BoxedStage &stage, ArrayRef<int64_t> candidates) {
  Nest &nest = stage.nest;
  for (int64_t dim : candidates) {
    std::optional<Atom> atom = nest.dims[dim].index.getAtom();
    if (!atom || stage.box.size[dim] == 1)
      continue;
    if (!dims.empty())
      inner = inner * stage.box.size[dim];
    dims.push_back(dim);
    atoms.insert(*atom);
  }
  for (auto &[op, guard] : nest.guards)
    if (varies(nest, nest.getBody().findAncestorOpInBlock(*op)))
      classify(nest, op, guard);
}

VectorRun::VectorRun(const Nest::Variable &loop) {
  if (std::optional<Atom> atom = loop.index.getAtom())
    atoms.insert(*atom);
}

bool VectorRun::hasVaryingBounds() const {
  return llvm::any_of(llvm::make_first_range(bounds), [&](Operation *guard) {
    return hasVaryingBounds(guard);
  });
}

Operation *VectorRun::findScalarOp(const Nest &nest, Block &block) const {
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

std::optional<int64_t> VectorRun::getSlope(const BoxedStage &stage,
                                           const Index &address) const {
  // Each dimension must move it as far as all the dimensions inside it do.
  Index rest = address, stride = 1;
  int64_t slope = 0;
  auto take = [&](Atom atom) {
    slope = stride == 1 ? address.getCoefficient(atom) : slope;
    rest = rest - Index(Index::Term{{atom}, slope}) * stride;
  };
  if (dims.empty())
    llvm::for_each(atoms, take);
  for (unsigned dim : llvm::reverse(dims)) {
    take(*stage.nest.dims[dim].index.getAtom());
    stride = stride * stage.box.size[dim];
  }
  if (varies(stage.nest.getDependencies(rest)))
    return std::nullopt;
  return slope;
}

bool VectorRun::isLinear(const BoxedStage &stage) const {
  return llvm::all_of(stage.nest.accesses, [&](const Nest::Access &access) {
    return getSlope(stage, stage.getAddress(access)).has_value();
  });
}

bool VectorRun::hasAdjacentResults(const BoxedStage &stage) const {
  return llvm::all_of(stage.nest.getResults(), [&](Value result) {
    return hasVectorLayout(result) &&
           getSlope(stage, stage.getResultAddress(result)) == 1;
  });
}
