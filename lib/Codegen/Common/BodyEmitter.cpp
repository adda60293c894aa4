//===- BodyEmitter.cpp - The body of a nest, on vectors -------------------===//

#include "Codegen/Common/BodyEmitter.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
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
  bool varies = run.varies(nest.getDependencies(like));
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
  if (nest.isPolynomial(op))
    return (void)computeEarly(nest.getIndex(original));
  for (Value operand : op->getOperands())
    computeEarly(operand);
  emitOp(op);
}

BodyEmitter::Interior BodyEmitter::findInterior() {
  unsigned dim = run.dims.front();
  const Index &position = nest.dims[dim].index, &size = job.box.size[dim];
  Index begin = 0, end = size, origin = 0;
  Indices uniform;
  for (auto &[op, guard] : nest.guards) {
    for (auto [bound, kind] : llvm::zip(guard.bounds, run.bounds.lookup(op))) {
      if (kind == BoundKind::Unknown)
        continue;
      int64_t step = bound.getCoefficient(*position.getAtom());
      Index first =
          computeEarly(*minimizeOverLoops(nest, bound) - position * step) +
          job.box.low[dim] * step;
      if (step == 0)
        uniform.push_back(first);
      else if (step > 0)
        begin = b.max(begin, b.indices.ceilDiv(first * -1, step));
      else
        end = b.min(end, b.indices.floorDiv(first, -step) + 1);
      origin = step == 1 ? first : origin;
    }
  }
  begin = b.min(begin, size);
  return {begin, b.max(end, begin), origin, uniform};
}

Value BodyEmitter::computeLanes(const Index &offset, int64_t count,
                                Zone where) {
  lanes = count;
  zone = where;
  lane = b.indices.createVariable({0, lanes - 1});
  run.bind(job, offset + lane, substitution);
  emitOps(*nest.op.getBody());
  return b.widen(getValue(nest.op.getBody()->back().getOperand(0)), lanes);
}

void BodyEmitter::emitLanes(const Index &offset, int64_t count, Zone where,
                            bool mayStream) {
  Value elements = computeLanes(offset, count, where);
  storeLanes(b, job.getResultBuffer(),
             atLane(getIndex(job.getResultAddress()), 0), elements, mayStream);
}

/// Whether `op` only serves guards, which are emitted from their bounds.
static bool onlyFeedsBounds(Nest &nest, Operation *op) {
  return isa<arith::AndIOp, arith::CmpIOp>(op) &&
         llvm::all_of(op->getUsers(),
                      [&](Operation *user) {
                        return isa<scf::IfOp>(user) ||
                               (isa<arith::AndIOp>(user) &&
                                onlyFeedsBounds(nest, user));
                      }) &&
         llvm::none_of(nest.guards, [&](const auto &guard) {
           return llvm::is_contained(guard.second.conditions, op->getResult(0));
         });
}

void BodyEmitter::emitOps(Block &block) {
  for (Operation &op : block.without_terminator())
    if (!nest.isPolynomial(&op) && !onlyFeedsBounds(nest, &op))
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

SmallVector<Value> BodyEmitter::emitLoop(scf::ForOp loop) {
  Nest::Variable variable = nest.loops.lookup(loop);
  auto emitTurn = [&](const Index &turn, ValueRange partials) {
    if (std::optional<Atom> atom = variable.index.getAtom())
      substitution[*atom] = turn;
    for (auto [original, partial] :
         llvm::zip_equal(loop.getRegionIterArgs(), partials))
      define(original, partial);
    return emitBlock(*loop.getBody());
  };
  SmallVector<Value> partials;
  for (auto [init, result] :
       llvm::zip_equal(loop.getInits(), loop.getResults()))
    partials.push_back(getWideValue(init, result));

  bool isWorthUnrolling =
      job.effort == Effort::Full || (zone == Zone::Clear && lanes == run.lanes);
  if (isWorthUnrolling && isUnrolled(nest, loop)) {
    llvm::SaveAndRestore inside(unrolled);
    unrolled.push_back(variable);
    for (int64_t turn = 0; turn < *variable.extent.getConstant(); ++turn)
      partials = emitTurn(turn, partials);
    return partials;
  }
  llvm::SaveAndRestore inside(unrolled, {});
  Value zero = b.emit(0), end = b.emit(getIndex(variable.extent));
  auto emitted = scf::ForOp::create(
      b, zero, end, b.emit(1), partials,
      [&](OpBuilder &, Location, Value turn, ValueRange arguments) {
        scf::YieldOp::create(
            b, emitTurn(b.indices.getSymbol(turn, {0}), arguments));
      });
  return emitted.getResults();
}

SmallVector<Value> BodyEmitter::emitGuard(scf::IfOp op) {
  auto emitBranch = [&](Region &region) {
    return region.empty() ? SmallVector<Value>() : emitBlock(region.front());
  };
  if (zone == Zone::Border && op == run.borderGuard)
    return emitBranch(op.getElseRegion());

  const Nest::Guard &guard = nest.guards[op];
  SmallVector<BoundKind> kinds = run.bounds.lookup(op);
  kinds.resize(guard.bounds.size(), BoundKind::Unknown);
  Indices bounds;
  for (auto [bound, kind] : llvm::zip_equal(guard.bounds, kinds))
    if (kind == BoundKind::Unknown || zone == Zone::Border ||
        (kind == BoundKind::Uniform && zone == Zone::Interior))
      bounds.push_back(getIndex(bound));
  if (bounds.empty() && guard.conditions.empty())
    return emitBranch(op.getThenRegion());

  llvm::SaveAndRestore inside(unrolled, {});
  Value condition = b.areNonNegative(bounds);
  for (Value other : guard.conditions)
    condition = b.createOrFold<arith::AndIOp>(getValue(other), condition);
  if (matchPattern(condition, m_One()))
    return emitBranch(op.getThenRegion());
  if (matchPattern(condition, m_Zero()))
    return emitBranch(op.getElseRegion());
  auto yieldBranch = [&](Region &region) {
    return [&](OpBuilder &, Location) {
      scf::YieldOp::create(b, emitBranch(region));
    };
  };
  return scf::IfOp::create(b, condition, yieldBranch(op.getThenRegion()),
                           yieldBranch(op.getElseRegion()))
      .getResults();
}

/// The distance of each lane from the first, if all of them are constant.
std::optional<SmallVector<int64_t>>
BodyEmitter::getLaneOffsets(const Index &address) {
  if (b.indices.anyAtom(address, [&](Atom atom) {
        Value symbol = b.indices.getValue(atom);
        return symbol && getLanes(symbol) > 1;
      }))
    return std::nullopt;
  Index moving;
  for (const Index::Term &term : address.getTerms())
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

/// How far around `address` the other turns of the unrolled loops read, where
/// that is close enough for them to share loads.
Interval BodyEmitter::getNeighbours(const Index &address) {
  Interval around{0, 0};
  for (const Nest::Variable &loop : unrolled) {
    std::optional<Atom> atom = loop.index.getAtom();
    int64_t step = atom ? address.getCoefficient(*atom) : 0;
    if (step <= 0 || step > lanes ||
        nest.getDependencies(address - loop.index * step).contains(*atom))
      continue;
    int64_t turn = *substitution.at(*atom).getConstant();
    around.low -= step * turn;
    around.high += step * (*loop.extent.getConstant() - 1 - turn);
  }
  return around;
}

/// Returns the buffer that `access` reads. It isn't prefetched if the window
/// before this one has brought the same elements into the cache.
Buffer BodyEmitter::getSource(const Nest::Access &access) {
  Buffer buffer = job.buffers.at(access.source);
  if (!buffer.isPrefetched)
    return buffer;
  Index address = job.getAddress(access);
  for (const Nest::Variable &loop : access.loops) {
    std::optional<Atom> atom = loop.index.getAtom();
    if (!atom || !getIndex(loop.index).getConstant())
      continue;
    int64_t step = address.getCoefficient(*atom);
    int64_t taps = *loop.extent.getConstant();
    int64_t later = taps - 1 - *getIndex(loop.index).getConstant();
    if (step <= 0 ||
        step > kCachedBytes / (taps * getElementSize(access.source)))
      continue;
    for (const Nest::Variable &dim : nest.dims)
      if (std::optional<Atom> position = dim.index.getAtom())
        if (int64_t stride = address.getCoefficient(*position);
            stride > 0 && stride % step == 0 && stride / step <= later)
          buffer.isPrefetched = false;
  }
  return buffer;
}

/// If the loop around `access` reads the bytes of a word in turn, loads the
/// word and takes the byte from it. LLVM then sees a plain load, or a byte
/// swap.
Value BodyEmitter::emitByteOfWord(const Nest::Access &access) {
  if (unrolled.empty() || !unrolled.back().index.getAtom() ||
      !getElementTypeOrSelf(access.source).isInteger(8))
    return nullptr;
  Atom turn = *unrolled.back().index.getAtom();
  int64_t size = *unrolled.back().extent.getConstant();
  Index word = job.getAddress(access) - unrolled.back().index;
  if (!llvm::is_contained({2, 4, 8}, size) ||
      nest.getDependencies(word).contains(turn))
    return nullptr;
  Interval around = getNeighbours(word);
  if (around.low % size != 0 || around.high % size != 0)
    around = {0, 0};
  word = getIndex(word);
  std::optional<SmallVector<int64_t>> offsets = getLaneOffsets(word);
  if (!offsets || llvm::any_of(*offsets, [&](int64_t o) { return o % size; }))
    return nullptr;
  if (!run.varies(nest.getDependencies(access.op->getResult(0))))
    offsets = {0};

  Value words =
      loadLanes(b, getSource(access), atLane(word, 0), *offsets, around, size);
  int64_t byte = *substitution.at(turn).getConstant();
  Value shift = arith::ConstantIntOp::create(
      b, getElementTypeOrSelf(words),
      8 * (job.machine.isBigEndian ? size - 1 - byte : byte));
  words = arith::ShRUIOp::create(b, words, b.widen(shift, getLanes(words)));
  Type type = b.getI8Type();
  if (getLanes(words) > 1)
    type = VectorType::get(lanes, type);
  return arith::TruncIOp::create(b, type, words);
}

Value BodyEmitter::emitLoad(const Nest::Access &access) {
  if (Value byte = emitByteOfWord(access))
    return byte;
  Buffer buffer = getSource(access);
  Index address = getIndex(job.getAddress(access));
  std::optional<SmallVector<int64_t>> offsets = getLaneOffsets(address);
  if (offsets && llvm::all_equal(*offsets))
    offsets = {0};
  if (offsets)
    return loadLanes(b, buffer, atLane(address, 0), *offsets,
                     getNeighbours(job.getAddress(access)));

  bool isGathered = b.indices.anyAtom(address, [&](Atom atom) {
    Value symbol = b.indices.getValue(atom);
    return symbol && getLanes(symbol) > 1;
  });
  Value addresses = isGathered ? materialize(address) : nullptr;
  // The lanes share most of a long sum.
  if (!isGathered && !job.machine.hasLanesInThreads)
    address = b.pin(atLane(address, 0)) + (address - atLane(address, 0));
  SmallVector<Value> elements;
  for (int64_t which : llvm::seq(lanes)) {
    Index one =
        isGathered
            ? b.indices.getSymbol(
                  vector::ExtractOp::create(b, addresses, which).getResult())
            : atLane(address, which);
    elements.push_back(loadLanes(b, buffer, one, 0));
  }
  return vector::FromElementsOp::create(
      b, VectorType::get(lanes, elements.front().getType()), elements);
}
