//===- Pieces.cpp - What one block needs of each tensor -------------------===//

#include "Blocks/Pieces.h"
#include "Blocks/Passes.h"
#include "Utils/Structured.h"

using namespace mlir;
using namespace mlir::vox;

/// Reads that lie nearer than this share a piece.
static constexpr double kNear = 32;
/// The most pieces of one tensor, which bounds the time to compile.
static constexpr size_t kMaxPieces = 32;
/// A loop of more iterations along a cut axis is a reduction, and no window.
static constexpr double kMaxTripCount = 1024;

void vox::nameLocations(func::FuncOp function) {
  for (Operation &op : function.getOps())
    op.setLoc(NameLoc::get(op.getName().getIdentifier(), op.getLoc()));
}

InFlightDiagnostic vox::refuseToCut(Operation *op) {
  auto named = op->getLoc()->findInstanceOf<NameLoc>();
  return emitError(op->getLoc(), "'")
         << (named ? named.getName() : op->getName().getIdentifier()).strref()
         << "' op can't be split into blocks: ";
}

ArrayRef<Piece *> Pieces::getComputed(Operation *op) const {
  auto found = computed.find(op);
  return found == computed.end() ? ArrayRef<Piece *>() : found->second;
}

Piece Pieces::getAll(Value value) const {
  Piece piece{value, graph.findStored(value, sweep.level)};
  if (const BlockGraph::CutShape *shape = graph.findCutShape(value)) {
    for (const Index &extent : shape->extents)
      piece.bounds.spans.push_back({0, extent - 1});
    piece.motions.resize(shape->extents.size());
  }
  return piece;
}

Piece Pieces::getOwn(Value value) const {
  Piece piece = getAll(value);
  piece.bounds.margin = block.margin;
  for (auto [dim, axis] :
       llvm::enumerate(graph.findCutShape(value)->isCut.set_bits())) {
    piece.bounds.spans[axis] = block.spans[dim];
    piece.motions[axis].emplace(block.spans.size()).slopes[dim] = 1;
  }
  return piece;
}

Piece Pieces::getTerms(const Piece &piece) const {
  Operation *op = piece.value.getDefiningOp();
  Piece terms = getAll(op->getOperand(0));
  terms.bounds.margin = piece.bounds.margin;
  for (auto [dim, kept] : llvm::enumerate(BlockGraph::getKeptDims(op)))
    if (kept) {
      terms.bounds.spans[dim] = piece.bounds.spans[*kept];
      terms.motions[dim] = piece.motions[*kept];
    }
  return terms;
}

/// Whether the offsets between `lhs` and `rhs` stay within `distance`
/// everywhere.
static bool moveTogether(const Piece &lhs, const Piece &rhs, double distance) {
  return llvm::equal(lhs.motions, rhs.motions,
                     [&](const auto &x, const auto &y) {
                       if (!x || !y)
                         return !x && !y;
                       return x->keepsPaceWith(*y) &&
                              std::abs(x->offset - y->offset) <= distance;
                     });
}

/// Returns a piece that holds `wanted`. It is `neighbour` if that moves in
/// another way, as the interior of a pad does beside its mirrored border.
const Piece *Pieces::request(Piece wanted, const Piece *neighbour) {
  SmallVector<Piece *> &list =
      wanted.stored ? stored : computed[wanted.value.getDefiningOp()];
  auto others = llvm::filter_to_vector(
      list, [&](Piece *other) { return other->stored == wanted.stored; });
  auto find = [&](function_ref<bool(Piece *)> test) {
    Piece **found = llvm::find_if(others, test);
    return found == others.end() ? nullptr : *found;
  };
  constexpr double kAnywhere = std::numeric_limits<double>::infinity();
  Piece *piece = find([&](Piece *other) {
    return other == neighbour && !moveTogether(*other, wanted, kAnywhere);
  });
  if (!piece)
    piece = find([&](Piece *p) { return moveTogether(*p, wanted, kNear); });
  if (!piece && others.size() < kMaxPieces)
    return list.emplace_back(&all.emplace_back(std::move(wanted)));
  if (!piece)
    piece = find([&](Piece *p) { return moveTogether(*p, wanted, kAnywhere); });
  if (!piece)
    piece = others.back();

  piece->bounds = ib.unite(piece->bounds, wanted.bounds);
  for (auto [axis, motion] : llvm::enumerate(wanted.motions))
    if (!motion || !piece->motions[axis]) {
      piece->motions[axis].reset();
      piece->bounds.spans[axis] = getAll(piece->value).bounds.spans[axis];
    }
  return piece;
}

LogicalResult Pieces::requestWhole(Operation *user, Value value) {
  if (graph.isShapeOnly(value))
    return success();
  const BlockGraph::CutShape *shape =
      graph.findCutShape(getReshapedSource(value));
  if (shape && shape->isCut.any())
    return refuseToCut(user)
           << "it needs all of a " << value.getType() << " at once";
  wholes[value] = request(getAll(value));
  return success();
}

/// Whether `index` goes far along its axis while the position stands still.
static bool isDrivenByLoop(Nest &nest, const Nest::Access &access,
                           const Index &index) {
  SmallVector<Nest::Variable, 0> variables = nest.getVariables(access);
  std::optional<unsigned> dominant =
      findDominantVariable(nest, variables, index);
  return dominant >= nest.dims.size() &&
         estimateLarge(nest, variables[*dominant].extent) > kMaxTripCount;
}

LogicalResult Pieces::followAccesses(Piece &piece, Nest &nest) {
  size_t rank = block.spans.size();
  auto own = llvm::map_to_vector<0>(piece.motions, [&](const auto &motion) {
    return motion.value_or(Motion(rank));
  });
  // An axis of no elements leaves no position to read from.
  Bounds reader = piece.bounds;
  for (auto [motion, dim] : llvm::zip_equal(piece.motions, nest.dims))
    if (!motion && !graph.indices.isNonNegative(dim.extent - 1))
      reader.margin = ib.min(reader.margin, dim.extent - 1);

  DenseMap<Value, const Piece *> firstReads;
  for (const Nest::Access &access : nest.accesses) {
    const BlockGraph::CutShape *source = graph.findCutShape(access.source);
    if (!source) {
      if (failed(requestWhole(nest.op, access.source)))
        return failure();
      continue;
    }
    Piece wanted = getAll(access.source);
    llvm::SmallBitVector isBoxed = source->isCut;
    for (auto [axis, index] : llvm::enumerate(access.position)) {
      Motion motion = Motion(nest, nest.dims, index).compose(own, rank);
      // A table of divisors reads nothing that is cut, but is as long.
      if (isBoxed[axis] || (motion.moves() && !wanted.stored)) {
        isBoxed.set(axis);
        wanted.motions[axis] = motion;
      }
    }
    BoundsBuilder::Read read =
        ib.follow(nest, access, reader, source->extents, isBoxed);
    for (auto [axis, span, index] :
         llvm::enumerate(read.spans, access.position)) {
      if (source->isCut[axis] && !span)
        return refuseToCut(nest.op)
               << "it may read anywhere along axis " << axis << " of a "
               << access.source.getType();
      if (source->isCut[axis] && isDrivenByLoop(nest, access, index))
        return refuseToCut(nest.op) << "it goes over axis " << axis << " of a "
                                    << access.source.getType()
                                    << " in a way that can't be taken by parts";
      if (span)
        wanted.bounds.spans[axis] = *span;
      else
        wanted.motions[axis].reset();
    }
    // What is whole keeps its static shape, whether or not it is read.
    if (llvm::any_of(wanted.motions, [](const auto &m) { return m; }))
      wanted.bounds.margin = read.margin;
    const Piece *found = piece.sources[access.op] =
        request(std::move(wanted),
                access.isGuarded ? firstReads.lookup(access.source) : nullptr);
    firstReads.try_emplace(access.source, found);
  }
  return success();
}

LogicalResult Pieces::visit(Operation *op) {
  Nest *nest = graph.findNest(op);
  bool isReduction = BlockGraph::findReduction(op);
  for (Piece *piece : SmallVector<Piece *>(getComputed(op))) {
    if (isReduction)
      piece->sources[op] = request(getTerms(*piece));
    if (nest && failed(followAccesses(*piece, *nest)))
      return failure();
  }
  if (isReduction)
    return success();
  for (Value input : getInputs(op))
    if (!(nest && isa<TensorType>(input.getType())) &&
        failed(requestWhole(op, input)))
      return failure();
  return success();
}

LogicalResult Pieces::infer() {
  for (const BlockGraph::Root &root : sweep.roots)
    roots.push_back(request(getOwn(root.walked)));
  SmallVector<Operation *> effects = graph.getEffects(sweep.level);
  for (Operation *op : llvm::reverse(graph.getOps()))
    if ((computed.contains(op) || llvm::is_contained(effects, op)) &&
        failed(visit(op)))
      return failure();
  return success();
}
