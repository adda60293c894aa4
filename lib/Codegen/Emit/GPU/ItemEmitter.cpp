//===- ItemEmitter.cpp - The steps of one item of a march -----------------===//

#include "Codegen/Emit/GPU/ItemEmitter.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vox;

using Kind = ItemGraph::Kind;

ItemEmitter::ItemEmitter(IndexBuilder &ib, const MarchFrame &frame,
                         ItemGraph items, Index first, Index end, Index isMine)
    : graph(std::move(items)), ib(ib), frame(frame), first(std::move(first)),
      end(std::move(end)), isMine(std::move(isMine)), isNeeded(graph.size()),
      varies(graph.size()), isUnforeseen(graph.size()), ages(graph.size()),
      values(graph.size()) {
  for (const ItemGraph::Element &element : graph.elements)
    for (Id id : element.results)
      visit(id);
  for (const ItemGraph::Store &store : graph.stores)
    for (Id id : store.lanes)
      visit(id);
}

void ItemEmitter::visit(Id id) {
  if (isNeeded[id])
    return;
  isNeeded.set(id);
  const ItemGraph::Node &node = graph[id];
  varies[id] = node.kind == Kind::SharedLoad ||
               llvm::any_of(node.indices, [&](const Index &index) {
                 return ib.indices.dependsOn(index, frame.step);
               });
  for (Id operand : node.operands) {
    visit(operand);
    varies[id] = varies[id] || varies[operand];
    isUnforeseen[id] = isUnforeseen[id] || isUnforeseen[operand];
    ages[id] = std::max(ages[id], ages[operand]);
  }
  if (!varies[id])
    return;
  if (node.kind == Kind::Load && !isUnforeseen[id])
    prefetched.push_back(id);
  if (node.kind == Kind::Delay) {
    delays.push_back(id);
    history = std::max(history, ++ages[id]);
  }
  if (llvm::is_contained({Kind::Load, Kind::SharedLoad, Kind::Delay},
                         node.kind))
    isUnforeseen.set(id);
}

int64_t ItemEmitter::countPrefetchedWords() const {
  constexpr int64_t kWordBytes = 4;
  int64_t words = 0;
  for (Id id : prefetched)
    words += llvm::divideCeilSigned(
        graph[id].number * getElementSize(graph[id].value), kWordBytes);
  return words;
}

/// Emits first all nodes that depend on one source, source by source. Going
/// element by element, a formula of five windows would keep the taps of all
/// five in registers for the item's later elements.
void ItemEmitter::emitBySource() {
  // For each node that is yet to come: its only source, or null if it has many.
  DenseMap<Id, Value> sources;
  llvm::MapVector<Value, SmallVector<Id>> groups;
  for (Id id : isNeeded.set_bits()) {
    const ItemGraph::Node &node = graph[id];
    if (values[id])
      continue;
    if (node.kind == Kind::Load || node.kind == Kind::SharedLoad)
      sources[id] = node.value;
    for (Id operand : node.operands)
      if (auto found = sources.find(operand); found != sources.end()) {
        Value source = found->second;
        Value &own = sources.try_emplace(id, source).first->second;
        own = own == source ? own : nullptr;
      }
    if (Value source = sources.lookup(id))
      groups[source].push_back(id);
  }
  if (llvm::is_contained(llvm::make_second_range(sources), nullptr))
    for (ArrayRef<Id> group : llvm::make_second_range(groups))
      for (Id id : group)
        emit(id);
}

void ItemEmitter::moveTo(const Index &position) {
  current[frame.step] = position;
  for (Id id : varies.set_bits())
    values[id] = nullptr;
}

Index ItemEmitter::resolve(const Index &index) const {
  return ib.indices.substitute(index, current);
}

Value ItemEmitter::test(ArrayRef<Index> bounds) {
  // What is the same in each step goes first, so that it can leave the loop.
  Indices sorted;
  for (bool moves : {false, true})
    for (const Index &bound : bounds)
      if (ib.indices.dependsOn(bound, frame.step) == moves)
        sorted.push_back(resolve(bound));
  return ib.areNonNegative(sorted);
}

/// The constant is added last and in 64 bits, where it is part of the
/// instruction. Neighbouring accesses then share one pointer.
Value ItemEmitter::emitAddress(const Index &index, Interval known) {
  constexpr int64_t kNear = 1 << 15;
  Index address = resolve(index);
  int64_t constant = address.getConstantTerm();
  Interval rest = ib.indices.getInterval(address - constant);
  if (std::abs(constant) < kNear && known.high < Interval::kInfinity)
    rest = {known.low - kNear, known.high + kNear};
  if (rest.low < -INT32_MAX || rest.high > INT32_MAX)
    return ib.emit(address, known);
  return ib.createOrFold<arith::AddIOp>(ib.emit(address - constant, rest),
                                        ib.emit(constant));
}

Value ItemEmitter::emitLoad(const ItemGraph::Node &node) {
  const MarchFrame::View &view = frame.views.at(node.value);
  const Buffer &buffer = node.kind == Kind::Load ? view.memory : view.shared;
  Indices bounds = node.indices;
  Index address = bounds.pop_back_val();
  if (node.kind == Kind::Load) {
    Index step = Index::fromAtom(frame.step);
    if (ib.indices.dependsOn(address, frame.step))
      bounds.append({step - getBegin(), end - 1 - step});
  }
  Value index = emitAddress(address, buffer.addresses);
  auto read = [&]() -> SmallVector<Value> {
    if (node.number == 1)
      return {memref::LoadOp::create(ib, buffer.flat, index)};
    auto op = vector::LoadOp::create(ib, cast<VectorType>(node.type),
                                     buffer.flat, index);
    op.setAlignment(node.number * getElementSize(node.value));
    return {op};
  };
  auto skip = [&]() -> SmallVector<Value> {
    return {ib.broadcast(arith::ConstantOp::create(ib, node.constant),
                         node.number)};
  };
  return ib.emitIfElse(test(bounds), read, skip).front();
}

Value ItemEmitter::emit(Id id) {
  if (values[id])
    return values[id];
  const ItemGraph::Node &node = graph[id];
  auto operands = llvm::map_to_vector(
      node.operands, [&](Id operand) { return emit(operand); });
  if (!node.indices.empty())
    for (auto [operand, value] : llvm::zip_equal(node.operands, operands))
      current[graph.getAtom(operand)] = ib.indices.getSymbol(value);
  auto build = [&]() -> Value {
    switch (node.kind) {
    case Kind::Outside:
      return node.value ?: arith::ConstantOp::create(ib, node.constant);
    case Kind::Index:
      return ib.emit(resolve(node.indices.front()));
    case Kind::Test:
      return test(node.indices);
    case Kind::Load:
    case Kind::SharedLoad:
      return emitLoad(node);
    case Kind::Lane:
      return vector::ExtractOp::create(ib, operands.front(), node.number);
    case Kind::Delay:
      assert(!varies[id] && "a ring is carried from step to step");
      return operands.front();
    case Kind::Select:
      return arith::SelectOp::create(ib, operands[0], operands[1], operands[2]);
    case Kind::Op:
      Operation *copy = ib.clone(*node.value.getDefiningOp());
      copy->setOperands(operands);
      return copy->getResult(cast<OpResult>(node.value).getResultNumber());
    }
    llvm_unreachable("unknown kind of node");
  };
  return values[id] = build();
}

void ItemEmitter::emitStore(const ItemGraph::Store &store) {
  auto lanes =
      llvm::map_to_vector(store.lanes, [&](Id id) { return emit(id); });
  Value index = emitAddress(store.address, store.addresses);
  ib.emitIf(test(store.bounds), [&] {
    auto width = static_cast<int64_t>(lanes.size());
    if (width == 1)
      return (void)memref::StoreOp::create(ib, lanes.front(), store.flat,
                                           index);
    Value all = vector::FromElementsOp::create(
        ib, VectorType::get(width, lanes.front().getType()), lanes);
    vector::StoreOp::create(ib, all, store.flat, index)
        .setAlignment(width * getElementSize(store.flat));
  });
}

void ItemEmitter::emitStart(const Index &begin, bool prefetches,
                            SmallVectorImpl<Value> &state) {
  if (!prefetches)
    prefetched.clear();
  moveTo(begin);
  for (Id id : isNeeded.set_bits())
    if (!varies[id])
      emit(id);
  for (Id id : delays)
    state.push_back(
        arith::ConstantOp::create(ib, ib.getZeroAttr(graph[id].type)));
  for (Id id : prefetched)
    state.push_back(emit(id));
}

void ItemEmitter::emitStep(const Index &now, ValueRange &state,
                           SmallVectorImpl<Value> &next,
                           MutableArrayRef<Value> partials,
                           function_ref<SmallVector<Value>()> finish) {
  moveTo(now);
  for (Id id : llvm::concat<const Id>(delays, prefetched)) {
    values[id] = state.front();
    state = state.drop_front();
  }
  // A ring shifts outside of all branches, where it takes no second set of
  // registers. Only what enters it is computed.
  size_t start = next.size();
  SmallVector<Id> entering;
  for (Id id : delays) {
    Id operand = graph[id].operands.front();
    if (!next.emplace_back(values[operand]))
      entering.push_back(operand);
  }
  next.append(prefetched.size(), nullptr);

  auto compute = [&] {
    emitBySource();
    for (const ItemGraph::Store &store : graph.stores)
      emitStore(store);
    return finish ? finish() : SmallVector<Value>();
  };
  auto advance = [&] {
    auto results =
        llvm::map_to_vector(entering, [&](Id id) { return emit(id); });
    SmallVector<Value> newPartials =
        ib.emitIfElse(ib.areNonNegative(now - first), compute,
                      [&] { return llvm::to_vector_of<Value>(partials); });
    // These loads are under way while the later stages are at work.
    moveTo(now + 1);
    for (Id id : prefetched)
      results.push_back(emit(id));
    results.append(newPartials);
    return results;
  };
  auto idle = [&] {
    SmallVector<Value> results;
    for (Id id : llvm::concat<const Id>(entering, prefetched))
      results.push_back(ub::PoisonOp::create(ib, graph[id].type));
    llvm::append_range(results, partials);
    return results;
  };
  SmallVector<Value> results =
      ib.emitIfElse(ib.areNonNegative(isMine), advance, idle);
  ArrayRef<Value> rest = results;
  for (Value &value : llvm::drop_begin(next, start))
    value = value ?: rest.consume_front();
  llvm::copy(rest, partials.begin());
}
