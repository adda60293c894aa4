//===- BlockGraph.cpp - Which dimensions are cut, and into which sweeps ---===//

#include "Blocks/BlockGraph.h"
#include "Blocks/Motion.h"
#include "Codegen/Form/Gather.h"
#include "Codegen/Form/LinalgBody.h"
#include "Dialect/Runtime/Runtime.h"
#include "Utils/Structured.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::vox;

SmallVector<Value> vox::getInputs(Operation *op) {
  llvm::SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs.takeVector();
}

const BlockGraph::CutShape *BlockGraph::findCutShape(Value value) const {
  auto found = cutShapes.find(value);
  return found == cutShapes.end() ? nullptr : &found->second;
}

const BlockGraph::Stored *BlockGraph::findStored(Value value,
                                                 unsigned level) const {
  auto found = stored.find(value);
  return found == stored.end() || found->second.level > level ? nullptr
                                                              : &found->second;
}

Nest *BlockGraph::findNest(Operation *op) const {
  auto found = nests.find(op);
  return found == nests.end() ? nullptr : found->second.get();
}

Operation *BlockGraph::findReduction(Operation *op) {
  auto reduction = dyn_cast<linalg::LinalgOp>(op);
  Operation *combiner = reduction ? findCombiner(reduction) : nullptr;
  if (!combiner || reduction.getNumDpsInputs() != 1 ||
      !isGather(op->getOperand(0).getDefiningOp()) ||
      !reduction.getIndexingMapsArray().front().isPermutation() ||
      !llvm::is_contained(combiner->getOperands(),
                          reduction.getBlock()->getArgument(0)))
    return nullptr;
  auto fill = op->getOperand(1).getDefiningOp<linalg::FillOp>();
  Attribute initial;
  return fill && matchPattern(fill.value(), m_Constant(&initial)) &&
                 initial == getNeutralElement(combiner)
             ? combiner
             : nullptr;
}

SmallVector<std::optional<unsigned>> BlockGraph::getKeptDims(Operation *op) {
  auto maps = cast<linalg::LinalgOp>(op).getIndexingMapsArray();
  return llvm::map_to_vector(maps.front().getResults(), [&](AffineExpr loop) {
    return maps.back().getResultPosition(loop);
  });
}

bool BlockGraph::isShapeOnly(const Index &index) const {
  return !indices.anyAtom(index, [&](Atom atom) {
    Value symbol = indices.getValue(atom);
    return symbol && !isShapeOnly(symbol);
  });
}

SmallVector<Operation *> BlockGraph::getEffects(unsigned level) const {
  SmallVector<Operation *> found;
  for (auto [op, first] : effects)
    if (first <= level)
      found.push_back(op);
  return found;
}

bool BlockGraph::hasShapeOnlyInputs(Operation *op) const {
  return llvm::all_of(getInputs(op), [&](Value v) { return isShapeOnly(v); });
}

static bool isReturned(Operation *op) {
  return llvm::any_of(op->getUsers(), [](Operation *user) {
    return isa<func::ReturnOp>(user) ||
           (isa<tensor::CastOp>(user) && isReturned(user));
  });
}

void BlockGraph::addCutShapes(Operation *op) {
  CutShape shape;
  if (isGather(op)) {
    Nest &nest = *(nests[op] = std::make_unique<Nest>(indices, op));
    shape = {nest.getExtents(), llvm::SmallBitVector(nest.dims.size())};
    for (const Nest::Access &access : nest.accesses)
      if (const CutShape *source = findCutShape(access.source))
        for (unsigned axis : source->isCut.set_bits())
          if (auto dim =
                  findDominantVariable(nest, nest.dims, access.position[axis]))
            shape.isCut.set(*dim);
    // What is broadcast to the shape of an argument, as the gradient of a sum
    // is, moves along nothing. It is no smaller for that.
    for (const Stored &argument : llvm::make_second_range(stored))
      if (argument.extents == shape.extents && isReturned(op))
        shape.isCut |= argument.isCut;
  } else if (findReduction(op)) {
    const CutShape &terms = cutShapes.at(op->getOperand(0));
    size_t rank = cast<ShapedType>(op->getResult(0).getType()).getRank();
    shape = {Indices(rank), llvm::SmallBitVector(rank)};
    for (auto [dim, kept] : llvm::enumerate(getKeptDims(op)))
      if (kept) {
        shape.extents[*kept] = terms.extents[dim];
        shape.isCut[*kept] = terms.isCut[dim];
      }
  } else {
    return;
  }
  for (Value result : op->getResults())
    cutShapes[result] = shape;
}

/// Finds each cut dimension of `from` in a reshape of it to `extents`.
static std::optional<llvm::SmallBitVector>
matchCutDims(const BlockGraph::CutShape &from, ArrayRef<Index> extents) {
  llvm::SmallBitVector isCut(extents.size());
  size_t next = 0;
  for (unsigned dim : from.isCut.set_bits()) {
    Index before = product(ArrayRef(from.extents).take_front(dim));
    while (next < extents.size() &&
           (extents[next] != from.extents[dim] ||
            product(extents.take_front(next)) != before))
      ++next;
    if (next == extents.size())
      return std::nullopt;
    isCut.set(next++);
  }
  return isCut;
}

/// The op in gather form of which `copy` is only a reshape, if any.
Value BlockGraph::findReshapedSource(Value copy) const {
  const Nest &nest = *findNest(copy.getDefiningOp());
  if (nest.accesses.size() != 1)
    return nullptr;
  const Nest::Access &read = nest.accesses.front();
  if (!findNest(read.source.getDefiningOp()) ||
      !llvm::equal(read.op->getResults(), nest.getBody().back().getOperands()))
    return nullptr;
  Indices from = cutShapes.at(read.source).extents, to = nest.getExtents();
  bool isReshape =
      product(from) == product(to) &&
      linearize(read.position, from) == linearize(nest.getPosition(), to);
  return isReshape ? read.source : nullptr;
}

void BlockGraph::addResult(Value copy, unsigned number) {
  // A result must not be given before the checks of the data have run.
  auto isCheckedLater = [&](Operation *producer) {
    return llvm::any_of(ops, [&](Operation *op) {
      return producer->isBeforeInBlock(op) && !isMemoryEffectFree(op) &&
             !hasShapeOnlyInputs(op);
    });
  };
  Root root{copy, {cutShapes.at(copy), number, 0}, copy};
  Value source = findReshapedSource(copy);
  // Patches are computed fastest with a dimension for each of their parts.
  if (source && !isCheckedLater(source.getDefiningOp()))
    if (auto isCut = matchCutDims(cutShapes.at(source), root.stored.extents);
        isCut && isCut->count() >= root.stored.isCut.count()) {
      root.value = root.walked = source;
      root.stored.isCut = *isCut;
    }
  results[root.value].push_back(root);
}

Indices BlockGraph::getSpace(Value walked) const {
  const CutShape &shape = cutShapes.at(walked);
  Indices space;
  for (unsigned dim : shape.isCut.set_bits())
    space.push_back(shape.extents[dim]);
  return space;
}

void BlockGraph::Wait::include(const Wait &other) {
  if (other.level > level)
    *this = other;
  for (unsigned writer : other.writers)
    if (other.level == level && !llvm::is_contained(writers, writer))
      writers.push_back(writer);
}

/// Leaves in `wait` what the readers of `root` wait for.
void BlockGraph::addToSweep(Root root, Wait &wait) {
  Indices space = getSpace(root.walked);
  // The next level of a pyramid reads the last, and doesn't compute it again.
  unsigned level = wait.level + llvm::any_of(wait.writers, [&](unsigned other) {
                     return sweeps[other].space != space;
                   });
  Sweep *sweep = llvm::find_if(sweeps, [&](const Sweep &other) {
    return other.level == level && other.space == space;
  });
  if (sweep == sweeps.end())
    sweep = &sweeps.emplace_back(Sweep{level, space, {}});
  root.stored.level = level + 1;
  sweep->roots.push_back(root);
  // What is small is computed again, which beats waiting for it.
  if (space.empty())
    return;
  stored[root.value] = root.stored;
  if (root.value == root.walked)
    wait = {level, {static_cast<unsigned>(sweep - sweeps.begin())}};
  else
    wait = {level + 1, {}};
}

/// `floor` is what the checks so far wait for.
void BlockGraph::schedule(Operation *op, Wait &floor) {
  Wait wait = floor;
  for (Value input : getInputs(op))
    wait.include(waits.lookup(input));
  if (!isMemoryEffectFree(op)) {
    floor.level = wait.level + !wait.writers.empty();
    effects.emplace_back(op, floor.level);
  }
  for (Value value : op->getResults()) {
    if (isShapeOnly(value))
      continue;
    Wait own = wait;
    for (const Root &root : results.lookup(value))
      addToSweep(root, own);
    if (Value terms = findReduction(op) ? op->getOperand(0) : nullptr;
        terms && getSpace(terms).size() > getSpace(value).size())
      addToSweep({value, {cutShapes.at(value), numStored++, 0}, terms}, own);
    waits[value] = own;
  }
}

bool BlockGraph::isShapeOnly(Value value) const {
  auto query = value.getDefiningOp<tensor::DimOp>();
  if (query && query.getConstantIndex())
    return isa<BlockArgument>(query.getSource()) ||
           isShapeOnly(query.getSource());
  return !waits.contains(value);
}

BlockGraph::BlockGraph(func::FuncOp function,
                       ArrayRef<llvm::SmallBitVector> axes)
    : indices(&equal),
      ops(llvm::make_pointer_range(function.front().without_terminator())),
      numStored(function.getNumArguments() + function.getNumResults()) {
  for (Value argument : function.getArguments())
    waits.try_emplace(argument);
  for (Operation *op : ops) {
    if (isGather(op) || !hasShapeOnlyInputs(op))
      for (Value value : op->getResults())
        waits.try_emplace(value);
    else if (auto check = dyn_cast<rt::CheckOp>(op))
      equal.assume(check.getCondition());
  }

  for (auto [argument, isCut] :
       llvm::zip_equal(function.getArguments(), axes)) {
    CutShape shape{getExtents(indices, argument), isCut};
    for (auto [dim, extent] : llvm::enumerate(shape.extents))
      if (extent == 1)
        shape.isCut.reset(dim);
    cutShapes[argument] = shape;
    stored[argument] = {shape, argument.getArgNumber(), 0};
  }
  for (Operation *op : ops)
    addCutShapes(op);
  for (auto [i, result] :
       llvm::enumerate(function.front().getTerminator()->getOperands()))
    addResult(getReshapedSource(result), function.getNumArguments() + i);
  Wait floor;
  for (Operation *op : ops)
    schedule(op, floor);
  llvm::sort(sweeps, [](const Sweep &a, const Sweep &b) {
    return std::tie(a.level, a.roots.front().stored.number) <
           std::tie(b.level, b.roots.front().stored.number);
  });
}
