//===- BodyEmitter.cpp - The body of a nest, on vectors -------------------===//

#include "Codegen/Emit/BodyEmitter.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::vox;

void BodyEmitter::bind(unsigned dim, const Index &index) {
  if (std::optional<Atom> atom = nest.dims[dim].index.getAtom())
    substitution[*atom] = index;
}

Index BodyEmitter::getIndex(const Index &index) {
  return b.indices.substitute(index, substitution);
}

Index BodyEmitter::atLane(const Index &index, int64_t which) {
  std::optional<Atom> atom = lane.getAtom();
  return atom ? b.indices.substitute(index, {{*atom, which}}) : index;
}

bool BodyEmitter::hasVectorSymbol(const Index &index) const {
  return b.indices.anyAtom(index, [&](Atom atom) {
    Value symbol = b.indices.getValue(atom);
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
    if (lanes > 1 && b.indices.dependsOn(Index(term), *lane.getAtom()))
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

Value BodyEmitter::materialize(const Index &index) {
  std::optional<Atom> atom = lane.getAtom();
  if (!atom || !b.indices.dependsOn(index, *atom))
    return b.emit(index);
  Value steps = arith::ConstantOp::create(
      b, DenseIntElementsAttr::get(VectorType::get(lanes, b.getIndexType()),
                                   llvm::to_vector(llvm::seq(lanes))));
  return b.emit(b.indices.substitute(
      index, {{*atom, b.indices.getSymbol(steps, {0, lanes - 1})}}));
}

Value BodyEmitter::getValue(Value original) {
  if (!nest.isInside(original))
    return original;
  if (original.getType().isIndex())
    return materialize(getIndex(nest.getIndex(original)));
  return values.lookup(original);
}

/// Returns `original` as a vector if `like` varies along the run.
Value BodyEmitter::getWideValue(Value original, Value like) {
  bool varies = run->varies(nest.getDependencies(like));
  return b.widen(getValue(original), varies ? lanes : 1);
}

void BodyEmitter::define(Value original, Value value) {
  values.map(original, value);
  if (original.getType().isIndex())
    if (std::optional<Atom> atom = nest.getIndex(original).getAtom())
      substitution[*atom] = b.indices.getSymbol(value);
}

Index BodyEmitter::computeEarly(const Index &index) {
  b.indices.anyAtom(index, [&](Atom atom) {
    if (Value symbol = b.indices.getValue(atom))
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
                                             Zone where) {
  start = offset;
  lanes = count;
  zone = where;
  lane = b.indices.createVariable({0, lanes - 1});
  run->bind(job, offset + lane, substitution);
  if (lanes > 1 && run->hasUnsolvedGuards)
    computePhases();
  emitOps(nest.getBody());
  return llvm::map_to_vector(
      nest.getBody().back().getOperands(),
      [&](Value element) { return b.widen(getValue(element), lanes); });
}

void BodyEmitter::emitLanes(const Index &offset, int64_t count, Zone where,
                            bool mayStream) {
  storeResults(computeLanes(offset, count, where), mayStream);
}

void BodyEmitter::storeResults(ValueRange results, bool mayStream) {
  for (auto [result, elements] : llvm::zip_equal(nest.getResults(), results)) {
    const Buffer &buffer = job.buffers.at(result);
    Index address = job.getResultAddress(result);
    bool isAdjacent =
        hasVectorLayout(result) && run->getStep(job, address) == 1;
    address = getIndex(address);
    if (lanes == 1 || isAdjacent) {
      storeLanes(b, buffer, atLane(address, 0), elements, mayStream);
      continue;
    }
    for (int64_t which : llvm::seq(lanes))
      storeLanes(b, buffer, atLane(address, which),
                 vector::ExtractOp::create(b, elements, which), false);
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
    results.push_back(getWideValue(yielded, result));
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
    // Only a division of integers can trap, so lanes that are off divide by 1.
    if (mask && run->varies(nest, op) && isIntegerDivision(op)) {
      Value one = arith::ConstantOp::create(b, b.getOneAttr(types.front()));
      operands[1] = arith::SelectOp::create(
          b, mask, b.widen(operands[1], lanes), b.widen(one, lanes));
    }
    if (llvm::any_of(operands, [](Value v) { return getLanes(v) > 1; })) {
      for (Value &operand : operands)
        operand = b.widen(operand, lanes);
      for (Type &type : types)
        type = VectorType::get(lanes, type);
    }
    results = b.create(op->getLoc(), op->getName().getIdentifier(), operands,
                       types, op->getAttrs())
                  ->getResults();
  }
  for (auto [original, result] : llvm::zip_equal(op->getResults(), results))
    define(original, result);
}

SmallVector<Value> BodyEmitter::emitTurn(scf::ForOp loop, const Index &turn,
                                         ValueRange partials) {
  if (std::optional<Atom> atom = nest.loops.lookup(loop).index.getAtom())
    substitution[*atom] = turn;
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
    partials.push_back(getWideValue(init, result));

  if (unrolls && nest.isShort(loop)) {
    llvm::SaveAndRestore inside(unrolled);
    unrolled.push_back(variable);
    for (int64_t turn = 0; turn < *variable.extent.getConstant(); ++turn)
      partials = emitTurn(loop, turn, partials);
    return partials;
  }
  llvm::SaveAndRestore inside(unrolled, {});
  Index turns = getIndex(variable.extent);
  return b.emitFold(0, turns, 1, partials,
                    [&](const Index &turn, ValueRange arguments) {
                      return emitTurn(loop, turn, arguments);
                    });
}
