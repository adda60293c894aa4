//===- StepEmitter.cpp - The stages of a sweep, for one step --------------===//

#include "Codegen/Emit/CPU/StepEmitter.h"
#include "Codegen/Emit/CPU/NestEmitter.h"
#include "Codegen/Emit/CPU/ProductEmitter.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::vox;

StepEmitter::StepEmitter(IndexBuilder &ib, SymbolTable &symbols,
                         const SweepPlan &plan, const Indices &tile,
                         const Indices &step, const Index &workers)
    : ib(ib), indices(ib.indices), symbols(symbols), plan(plan),
      sweep(plan.sweep), buffers(plan.memory), memory(plan.memory) {
  planScratch(tile, step, workers);
  planWriters(step, workers);
}

void StepEmitter::planScratch(const Indices &tile, const Indices &step,
                              const Index &workers) {
  perWorker = kScratchPadding;
  for (const Sweep::Part &part : sweep.getMembers()) {
    if (!part.hasScratch())
      continue;
    Scratch layout(
        indices, part, plan.schedule.getOrder(), tile, step,
        [&](const Index &size) { return ib.materialize(ib.max(size, 0)); });
    for (Value result : part.node->values) {
      slots.try_emplace(result, Slot{layout, perWorker});
      buffers.insert_or_assign(result, layout.buffer);
      Index bytes = layout.buffer.elements * getElementSize(result);
      perWorker = ib.materialize(
          perWorker + indices.ceilDiv(bytes, kCacheLine) * kCacheLine);
    }
  }
  for (auto [part, place] :
       llvm::zip_equal(sweep.getMembers(), plan.schedule.getStages())) {
    if (!place.getBlocks())
      continue;
    Indices size;
    for (auto [axis, extent] : llvm::zip_equal(part.axes, part.node->extents))
      size.push_back(ib.clamp(axis.count(axis.needed, step), 0, extent));
    tableEntries = ib.max(tableEntries,
                          ib.materialize(countTableEntries(
                              *part.node->product, place.getBlocks(), size)));
  }
  tableStart = perWorker + kScratchPadding;
  Index tableBytes = tableEntries * static_cast<int64_t>(sizeof(int64_t));
  perWorker = tableStart + indices.ceilDiv(tableBytes, kCacheLine) * kCacheLine;
  if (!slots.empty() || tableEntries != 0)
    scratch = memref::AllocOp::create(
        ib, MemRefType::get(ShapedType::kDynamic, ib.getI8Type()),
        ib.emit(perWorker * workers), ib.getI64IntegerAttr(kCacheLine));
}

void StepEmitter::planWriters(const Indices &step, const Index &workers) {
  Index moved;
  for (const Sweep::Part &part : sweep.parts)
    if (part.isInput() || part.isInMemory())
      moved = moved + product(part.node->extents) * part.node->bytes;

  for (auto [part, place] :
       llvm::zip_equal(sweep.getMembers(), plan.schedule.getStages())) {
    if (!part.isInMemory())
      continue;
    Value isStreamed = ib.areNonNegative(moved - place.getStream());
    Box box{Indices(part.axes.size()), part.count(&Sweep::Axis::owned, step)};
    Index piece =
        getPieceLength({*part.node->nest, box, buffers}, place.getVectors());
    for (Value result : part.node->values) {
      memory[result].prefetchBytes = place.getClaim();
      if (place.getStream() != 0 && !isZeroInteger(isStreamed))
        memory[result].isStreamed = isStreamed;
      if (!part.hasScratch())
        writers[result] = std::make_unique<ResultWriter>(
            ib, memory[result], box.size, piece, workers);
    }
  }
}

void StepEmitter::beginWorker(const Index &number) {
  worker = number;
  for (auto &[result, writer] : writers)
    writer->beginWorker();
  if (tableEntries != 0)
    table = memref::ViewOp::create(
        ib, MemRefType::get(ShapedType::kDynamic, ib.getIndexType()), scratch,
        ib.emit(worker * perWorker + tableStart), ib.emit(tableEntries));
  for (auto &[result, slot] : slots) {
    auto type =
        MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(result));
    Value start = ib.emit(worker * perWorker + slot.start);
    buffers[result].flat = memref::ViewOp::create(
        ib, type, scratch, start, ib.emit(slot.layout.buffer.elements));
  }
}

/// Puts the first element that a stage holds now at the start of its scratch.
void StepEmitter::moveScratch(const Sweep::Part &part, const Box &tile,
                              const Box &step) {
  const Scratch &layout = slots.find(part.node->values.front())->second.layout;
  const Buffer &buffer = layout.buffer;
  Index offset;
  for (auto [i, axis, stride] : llvm::enumerate(part.axes, buffer.strides)) {
    if (stride == 0 || (buffer.ring && buffer.ring->axis == i))
      continue;
    Span held = layout.spansTile[i] ? axis.cover(axis.needed, tile)
                                    : axis.cover(axis.held, step);
    offset = offset - ib.max(held.low, 0) * stride;
  }
  for (Value result : part.node->values)
    buffers[result].offset = offset;
}

/// Has `part` prefetch its largest inputs. Smaller ones stay in the cache.
void StepEmitter::setPrefetch(const Sweep::Part &part, int64_t bytes) {
  auto getVolume = [&](const Sweep::Part &source) {
    bool isSource = source.isInput() &&
                    llvm::is_contained(source.node->readers, part.number);
    return isSource ? indices.estimate(product(source.node->extents)) : 0;
  };
  double largest =
      *llvm::max_element(llvm::map_to_vector(sweep.parts, getVolume));
  for (const Sweep::Part &source : sweep.parts)
    for (Value value : source.node->values)
      if (source.isInput())
        buffers[value].prefetchBytes =
            2 * getVolume(source) >= largest ? bytes : 0;
}

Box StepEmitter::getBox(const Sweep::Part &part, Span Sweep::Axis::*span,
                        const Box &step, const Indices &first,
                        Indices &conditions) {
  Box box;
  for (auto [axis, extent] : llvm::zip_equal(part.axes, part.node->extents)) {
    auto [low, high] = axis.cover(axis.*span, step);
    Indices floors{0}, ceilings{extent - 1};
    if (axis.sliding && sweep.getWarmUp(*axis.sliding) > 0) {
      Span wanted =
          axis.cover(span == &Sweep::Axis::owned ? axis.owned : axis.needed,
                     {first, Indices(first.size(), 1)});
      if (axis.slopes[*axis.sliding] > 0)
        floors.push_back(wanted.low);
      else
        ceilings.push_back(wanted.high);
    } else if (!axis.moves() || (&part == &sweep.getLast() &&
                                 plan.extents == part.node->extents)) {
      floors.clear();
      ceilings.clear();
    }
    // A single row is either there or not. Testing that keeps its size the
    // constant 1, which clipping would lose.
    bool isSingle = low == high;
    for (const Index &floor : floors)
      if (isSingle)
        conditions.push_back(low - floor);
      else
        low = ib.max(low, floor);
    for (const Index &ceiling : ceilings)
      if (isSingle)
        conditions.push_back(ceiling - high);
      else
        high = ib.min(high, ceiling);
    box.low.push_back(low);
    box.size.push_back(high - low + 1);
  }
  return box;
}

void StepEmitter::emitStage(const Sweep::Part &part, kernel::PlaceAttr place,
                            const Box &step, const Indices &first) {
  Indices conditions;
  Box box = getBox(part, &Sweep::Axis::fresh, step, first, conditions);
  setPrefetch(part, place.getPrefetch());
  ib.emitIf(ib.areNonNegative(conditions), [&] {
    for (Value result : part.node->values)
      if (!part.hasScratch())
        buffers[result] = writers[result]->begin(box, worker);
    BoxedStage stage{*part.node->nest, box, buffers};
    if (kernel::BlocksAttr blocks = place.getBlocks())
      emitProduct(ib, symbols, stage, *part.node->product, blocks, table);
    else
      emitNest(ib, stage, place.getVectors());
    for (Value result : part.node->values)
      if (!part.hasScratch())
        writers[result]->finish(box, worker);
  });
  if (!part.hasScratch() || !part.isInMemory())
    return;

  // Neighbouring tiles compute the halo too, so only what is owned goes out.
  conditions.clear();
  box = getBox(part, &Sweep::Axis::owned, step, first, conditions);
  ib.emitIf(ib.areNonNegative(conditions), [&] {
    for (Value result : part.node->values)
      copyBox(ib, buffers[result], memory[result], box);
  });
}

void StepEmitter::emitStep(const Box &tile, const Box &step,
                           const Indices &first) {
  for (auto [part, place] :
       llvm::zip_equal(sweep.getMembers(), plan.schedule.getStages())) {
    if (part.hasScratch())
      moveScratch(part, tile, step);
    emitStage(part, place, step, first);
  }
}

void StepEmitter::endWorker() {
  for (auto &[result, writer] : writers)
    writer->endWorker();
  if (llvm::any_of(llvm::make_second_range(memory),
                   [](const Buffer &buffer) { return buffer.isStreamed; }))
    LLVM::FenceOp::create(ib, LLVM::AtomicOrdering::seq_cst);
}

void StepEmitter::emitDealloc() {
  for (auto &[result, writer] : writers)
    writer->emitDealloc();
  if (scratch)
    memref::DeallocOp::create(ib, scratch);
}
