//===- MarchReduction.cpp - The reduction that a march ends in ------------===//

#include "Codegen/Emit/GPU/MarchReduction.h"
#include "Codegen/Emit/Memory.h"
#include "Codegen/Emit/Reductions.h"
#include "Codegen/Schedule/Machine.h"

using namespace mlir;
using namespace mlir::vox;

static constexpr int64_t kWarps = Gpu::kBlockThreads / Gpu::kWarpThreads;

int64_t MarchReduction::getSharedBytes() { return kWarps * Gpu::kAccessBytes; }

void MarchReduction::add(const ItemGraph &item,
                         SmallVectorImpl<Value> &partials) {
  for (auto [result, partial] : llvm::enumerate(node.partials))
    for (auto [i, element] : llvm::enumerate(item.elements)) {
      Accumulator wanted{items, result, element.position};
      for (auto [dim, index] : llvm::enumerate(wanted.position))
        index = isReduced(node, dim) ? 0 : index;
      Accumulator *accumulator =
          llvm::find_if(accumulators, [&](const Accumulator &other) {
            return other.item == items && other.result == wanted.result &&
                   other.position == wanted.position;
          });
      if (accumulator == accumulators.end()) {
        accumulator = &accumulators.emplace_back(wanted);
        partials.push_back(getNeutral(ib, partial.combiner));
      }
      accumulator->elements.push_back(i);
    }
  ++items;
}

SmallVector<Value> MarchReduction::update(size_t number, ItemEmitter &item,
                                          ArrayRef<Value> partials) {
  SmallVector<Value> updated(partials);
  for (auto [accumulator, partial] : llvm::zip_equal(accumulators, updated)) {
    if (accumulator.item != number)
      continue;
    auto [terms, combiner] = node.partials[accumulator.result];
    auto getId = [&, result = cast<OpResult>(terms)](size_t element) {
      return item.graph.elements[element].results[result.getResultNumber()];
    };
    // Most cards are slow in f64, so a few terms are added before that.
    bool widensLater =
        isa<arith::AddFOp>(combiner) &&
        llvm::all_of(accumulator.elements, [&](size_t element) {
          const ItemGraph::Node &term = item.graph[getId(element)];
          return term.kind == ItemGraph::Kind::Op &&
                 isReassociableExtension(term.value.getDefiningOp());
        });
    Value sum;
    for (size_t element : accumulator.elements) {
      ItemGraph::Id id = getId(element);
      Value term = item.emit(widensLater ? item.graph[id].operands[0] : id);
      Value nothing = widensLater
                          ? arith::ConstantOp::create(
                                ib, ib.getFloatAttr(term.getType(), -0.0))
                          : getNeutral(ib, combiner);
      term = ib.createOrFold<arith::SelectOp>(
          item.test(item.graph.elements[element].bounds), term, nothing);
      sum = sum ? applyCombiner(ib, combiner, sum, term) : term;
    }
    if (widensLater)
      sum = arith::ExtFOp::create(ib, partial.getType(), sum);
    partial = applyCombiner(ib, combiner, partial, sum);
  }
  return updated;
}

Value MarchReduction::reduceInBlock(Operation *combiner, Value partial,
                                    const ProcInfo &threads,
                                    int64_t sharedOffset) {
  Buffer ofWarps =
      viewSharedMemory(ib, sharedOffset, kWarps, partial.getType());
  Index warp = ib.indices.floorDiv(threads.id, Gpu::kWarpThreads);
  partial = reduceInWarp(ib, combiner, partial);
  ib.emitIf(ib.areNonNegative(warp * Gpu::kWarpThreads - threads.id),
            [&] { storeLanes(ib, ofWarps, warp, partial, false); });
  gpu::BarrierOp::create(ib);
  Value total = loadLanes(ib, ofWarps, 0, 0);
  for (int64_t other : llvm::seq<int64_t>(1, kWarps))
    total =
        applyCombiner(ib, combiner, total, loadLanes(ib, ofWarps, other, 0));
  gpu::BarrierOp::create(ib);
  return total;
}

void MarchReduction::store(ArrayRef<Value> partials, const Box &tile,
                           const Sharing &sharing, const ProcInfo &threads,
                           const Buffers &buffers, int64_t sharedOffset) {
  IndexContext &indices = ib.indices;
  Box kept = tile;
  for (size_t dim : llvm::seq(kept.low.size()))
    if (isReduced(node, dim)) {
      kept.low[dim] = 0;
      kept.size[dim] = 1;
    }

  auto storeOne = [&](size_t result, Indices position) {
    Operation *combiner = node.partials[result].combiner;
    Value neutral = getNeutral(ib, combiner), mine = neutral;
    for (auto [accumulator, partial] :
         llvm::zip_equal(accumulators, partials)) {
      if (accumulator.result != result)
        continue;
      Indices isHere;
      for (auto [own, index] : llvm::zip_equal(accumulator.position, position))
        isHere.append({own - index, index - own});
      mine = applyCombiner(ib, combiner, mine,
                           ib.createOrFold<arith::SelectOp>(
                               ib.areNonNegative(isHere), partial, neutral));
    }
    Value total = reduceInBlock(combiner, mine, threads, sharedOffset);

    // There may be more slots than blocks, and each needs a value.
    const Buffer &buffer = buffers.at(node.values[result]);
    Indices inside;
    for (auto [index, extent] : llvm::zip(position, node.extents))
      inside.push_back(extent - 1 - index);
    ProcInfo slots{sharing.blocks.id + threads.id * sharing.blocks.count,
                   sharing.blocks.count * threads.count};
    ib.emitIf(ib.areNonNegative(inside), [&] {
      emitGridStrideLoop(
          ib, slots, node.extents.back(), {0}, [&](const Index &slot) {
            position.push_back(slot);
            Index address = buffer.getAddress(indices, position);
            Value term = arith::SelectOp::create(
                ib, ib.areNonNegative(sharing.blocks.id - slot), total,
                neutral);
            auto addToEarlier = [&]() -> SmallVector<Value> {
              return {applyCombiner(ib, combiner,
                                    loadLanes(ib, buffer, address, 0), term)};
            };
            storeLanes(ib, buffer, address,
                       ib.emitIfElse(ib.areNonNegative(sharing.isLater),
                                     addToEarlier,
                                     [&] { return SmallVector<Value>{term}; })
                           .front(),
                       false);
          });
    });
  };
  emitGridStrideLoop(
      ib, {0, 1}, product(kept.size), {0}, [&](const Index &number) {
        Indices position = indices.delinearize(number, kept.size);
        for (auto [index, low] : llvm::zip_equal(position, kept.low))
          index = index + low;
        for (size_t result : llvm::seq(node.partials.size()))
          storeOne(result, position);
      });
}
