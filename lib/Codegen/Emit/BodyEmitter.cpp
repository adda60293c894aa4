//===- BodyEmitter.cpp - The body of a stage, on vectors ------------------===//

#include "Codegen/Emit/BodyEmitter.h"
#include "Codegen/Analysis/LoopReductions.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::vox;

void BodyEmitter::bind(unsigned dim, const Index &index) {
  nest.dims[dim].bind(index, substitution);
}

Index BodyEmitter::getIndex(const Index &index) {
  return ib.indices.substitute(index, substitution);
}

Index BodyEmitter::atLane(const Index &index, int64_t which) {
  std::optional<Atom> atom = lane.getAtom();
  return atom ? ib.indices.substitute(index, {{*atom, which}}) : index;
}

bool BodyEmitter::hasVectorSymbol(const Index &index) const {
  return ib.indices.anyAtom(index, [&](Atom atom) {
    Value symbol = ib.indices.getValue(atom);
    return symbol && getLanes(symbol) > 1;
  });
}

/// The distance of each lane from the first, if all of them are constant.
std::optional<SmallVector<int64_t>>
BodyEmitter::getLaneOffsets(const Index &index) {
  if (hasVectorSymbol(index))
    return std::nullopt;
  Index moving;
  for (const Index::Term &term : index.getTerms())
    if (lanes > 1 && ib.indices.dependsOn(Index(term), *lane.getAtom()))
      moving = moving + Index(term);
  Index first = atLane(moving, 0);
  SmallVector<int64_t> offsets;
  for (int64_t which : llvm::seq(lanes)) {
    std::optional<int64_t> offset =
        (atLane(moving, which) - first).getConstant();
    if (!offset)
      return std::nullopt;
    offsets.push_back(*offset);
  }
  return offsets;
}

Value BodyEmitter::emitIndex(const Index &index) {
  std::optional<Atom> atom = lane.getAtom();
  if (!atom || !ib.indices.dependsOn(index, *atom))
    return ib.emit(index);
  Value steps = arith::ConstantOp::create(
      ib, DenseIntElementsAttr::get(VectorType::get(lanes, ib.getIndexType()),
                                    llvm::to_vector(llvm::seq(lanes))));
  return ib.emit(ib.indices.substitute(
      index, {{*atom, ib.indices.getSymbol(steps, {0, lanes - 1})}}));
}

Value BodyEmitter::getValue(Value original) {
  if (!nest.isInside(original))
    return original;
  if (original.getType().isIndex())
    return emitIndex(getIndex(nest.getIndex(original)));
  return values.lookup(original);
}

/// Returns `original` as a vector if `like` varies along the run.
Value BodyEmitter::getBroadcastValue(Value original, Value like) {
  bool varies = run->varies(nest.getDependencies(like));
  return ib.broadcast(getValue(original), varies ? lanes : 1);
}

void BodyEmitter::define(Value original, Value value) {
  values.map(original, value);
  if (original.getType().isIndex())
    if (std::optional<Atom> atom = nest.getIndex(original).getAtom())
      substitution[*atom] = ib.indices.getSymbol(value);
}

Index BodyEmitter::computeEarly(const Index &index) {
  ib.indices.anyAtom(index, [&](Atom atom) {
    if (Value symbol = ib.indices.getValue(atom))
      computeEarly(symbol);
    return false;
  });
  return getIndex(index);
}

void BodyEmitter::computeEarly(Value original) {
  if (!nest.isInside(original) || values.contains(original))
    return;
  Operation *op = original.getDefiningOp();
  if (!op || nest.isPolynomial(op))
    return (void)computeEarly(nest.getIndex(original));
  for (Value operand : op->getOperands())
    computeEarly(operand);
  emitOp(op);
}

void BodyEmitter::hoistInvariants() {
  for (Operation &op : nest.getBody().without_terminator())
    if (!nest.isPolynomial(&op) && !nest.onlyFeedsBounds(&op) &&
        !run->varies(nest, &op))
      emitOp(&op);
  hasHoisted = true;
}

SmallVector<Value> BodyEmitter::computeLanes(const Index &offset, int64_t count,
                                             KnownBounds known) {
  assert(count > 0 && "a vector needs a lane");
  start = offset;
  lanes = count;
  knownBounds = known;
  lane = ib.indices.createVariable({0, lanes - 1});
  run->bind(stage, offset + lane, substitution);
  if (lanes > 1 && run->hasUnsolvedGuards)
    computePhases();
  emitOps(nest.getBody());
  return llvm::map_to_vector(
      nest.getBody().back().getOperands(),
      [&](Value element) { return ib.broadcast(getValue(element), lanes); });
}

void BodyEmitter::emitLanes(const Index &offset, int64_t count,
                            KnownBounds known, bool mayStream) {
  storeResults(computeLanes(offset, count, known), mayStream);
}

void BodyEmitter::storeResults(ValueRange results, bool mayStream) {
  for (auto [result, elements] : llvm::zip_equal(nest.getResults(), results)) {
    const Buffer &buffer = stage.buffers.at(result);
    Index address = stage.getResultAddress(result);
    bool isAdjacent =
        hasVectorLayout(result) && run->getSlope(stage, address) == 1;
    address = getIndex(address);
    if (lanes == 1 || isAdjacent) {
      storeLanes(ib, buffer, atLane(address, 0), elements, mayStream);
      continue;
    }
    for (int64_t which : llvm::seq(lanes))
      storeLanes(ib, buffer, atLane(address, which),
                 vector::ExtractOp::create(ib, elements, which), false);
  }
}

void BodyEmitter::emitOps(Block &block) {
  bool skipsInvariants = hasHoisted && &block == &nest.getBody();
  for (Operation &op : block.without_terminator())
    if (!nest.isPolynomial(&op) && !nest.onlyFeedsBounds(&op) &&
        (!skipsInvariants || run->varies(nest, &op)))
      emitOp(&op);
}

SmallVector<Value> BodyEmitter::emitBlock(Block &block) {
  emitOps(block);
  SmallVector<Value> results;
  for (auto [yielded, result] : llvm::zip_equal(
           block.back().getOperands(), block.getParentOp()->getResults()))
    results.push_back(getBroadcastValue(yielded, result));
  return results;
}

static bool isIntegerDivision(Operation *op) {
  return isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::DivSIOp,
             arith::DivUIOp, arith::FloorDivSIOp, arith::RemSIOp,
             arith::RemUIOp>(op);
}

void BodyEmitter::emitOp(Operation *op) {
  SmallVector<Value> results;
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    results = emitLoop(loop);
  } else if (auto guard = dyn_cast<scf::IfOp>(op)) {
    results = emitGuard(guard);
  } else if (const Nest::Access *access = nest.getAccess(op)) {
    results = {emitLoad(*access)};
  } else {
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value operand) { return getValue(operand); });
    SmallVector<Type> types(op->getResultTypes());
    // A masked branch is computed for all lanes. Of its ops, only a division of
    // integers can trap, so lanes that are off divide by 1.
    if (mask && run->varies(nest, op) && isIntegerDivision(op)) {
      Value one = arith::ConstantOp::create(ib, ib.getOneAttr(types.front()));
      operands[1] = arith::SelectOp::create(
          ib, mask, ib.broadcast(operands[1], lanes), ib.broadcast(one, lanes));
    }
    if (llvm::any_of(operands, [](Value v) { return getLanes(v) > 1; })) {
      for (Value &operand : operands)
        operand = ib.broadcast(operand, lanes);
      for (Type &type : types)
        type = VectorType::get(lanes, type);
    }
    results = ib.create(op->getLoc(), op->getName().getIdentifier(), operands,
                        types, op->getAttrs())
                  ->getResults();
  }
  for (auto [original, result] : llvm::zip_equal(op->getResults(), results))
    define(original, result);
}

SmallVector<Value> BodyEmitter::emitIteration(scf::ForOp loop,
                                              const Index &iteration,
                                              ValueRange partials) {
  nest.loops.lookup(loop).bind(iteration, substitution);
  for (auto [original, partial] :
       llvm::zip_equal(loop.getRegionIterArgs(), partials))
    define(original, partial);
  return emitBlock(*loop.getBody());
}

SmallVector<Value> BodyEmitter::emitLoop(scf::ForOp loop) {
  if (!reductionWidths.empty() && canReduceInLanes(nest, loop))
    return emitReduction(loop);
  Nest::Variable variable = nest.loops.lookup(loop);
  SmallVector<Value> partials;
  for (auto [init, result] :
       llvm::zip_equal(loop.getInits(), loop.getResults()))
    partials.push_back(getBroadcastValue(init, result));

  if (unrolls && nest.isShort(loop)) {
    llvm::SaveAndRestore inside(unrolled);
    unrolled.push_back(variable);
    for (int64_t iteration = 0; iteration < *variable.extent.getConstant();
         ++iteration)
      partials = emitIteration(loop, iteration, partials);
    return partials;
  }
  llvm::SaveAndRestore inside(unrolled, {});
  Index tripCount = getIndex(variable.extent);
  return ib.emitCarryingLoop(0, tripCount, 1, partials,
                             [&](const Index &iteration, ValueRange arguments) {
                               return emitIteration(loop, iteration, arguments);
                             });
}
