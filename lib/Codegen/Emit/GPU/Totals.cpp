//===- Totals.cpp - The reduction that a march ends in --------------------===//

#include "Codegen/Emit/GPU/Totals.h"
#include "Codegen/Emit/Memory.h"
#include "Codegen/Emit/Reductions.h"
#include "Codegen/Schedule/Machine.h"

using namespace mlir;
using namespace mlir::vox;

static constexpr int64_t kWarps = Gpu::kBlockThreads / Gpu::kWarpThreads;

int64_t Totals::getSharedBytes() { return kWarps * Gpu::kAccessBytes; }

void Totals::add(const ItemGraph &item, SmallVectorImpl<Value> &partials) {
  for (auto [result, partial] : llvm::enumerate(node.partials))
    for (auto [i, element] : llvm::enumerate(item.elements)) {
      Share wanted{items, result, element.position};
      for (auto [dim, index] : llvm::enumerate(wanted.position))
        index = isReduced(node, dim) ? 0 : index;
      Share *share = llvm::find_if(shares, [&](const Share &other) {
        return other.item == items && other.result == wanted.result &&
               other.position == wanted.position;
      });
      if (share == shares.end()) {
        share = &shares.emplace_back(wanted);
        partials.push_back(getNeutral(b, partial.combiner));
      }
      share->elements.push_back(i);
    }
  ++items;
}

SmallVector<Value> Totals::update(size_t number, ItemEmitter &item,
                                  ArrayRef<Value> partials) {
  SmallVector<Value> updated(partials);
  for (auto [share, partial] : llvm::zip_equal(shares, updated)) {
    if (share.item != number)
      continue;
    auto [terms, combiner] = node.partials[share.result];
    auto getId = [&, result = cast<OpResult>(terms)](size_t element) {
      return item.graph.elements[element].results[result.getResultNumber()];
    };
    // Most cards are slow in f64, so a few terms are added before that.
    bool widensLater = isa<arith::AddFOp>(combiner) &&
                       llvm::all_of(share.elements, [&](size_t element) {
                         const ItemGraph::Node &term =
                             item.graph[getId(element)];
                         return term.kind == ItemGraph::Kind::Op &&
                                isLooseWidening(term.value.getDefiningOp());
                       });
    Value sum;
    for (size_t element : share.elements) {
      ItemGraph::Id id = getId(element);
      Value term = item.emit(widensLater ? item.graph[id].operands[0] : id);
      Value nothing = widensLater ? arith::ConstantOp::create(
                                        b, b.getFloatAttr(term.getType(), -0.0))
                                  : getNeutral(b, combiner);
      term = b.createOrFold<arith::SelectOp>(
          item.test(item.graph.elements[element].bounds), term, nothing);
      sum = sum ? combine(b, combiner, sum, term) : term;
    }
    if (widensLater)
      sum = arith::ExtFOp::create(b, partial.getType(), sum);
    partial = combine(b, combiner, partial, sum);
  }
  return updated;
}

Value Totals::reduceInBlock(Operation *combiner, Value partial,
                            const Team &threads, int64_t sharedOffset) {
  Buffer ofWarps = viewSharedMemory(b, sharedOffset, kWarps, partial.getType());
  Index warp = b.indices.floorDiv(threads.member, Gpu::kWarpThreads);
  partial = reduceInWarp(b, combiner, partial);
  b.emitIf(b.areNonNegative(warp * Gpu::kWarpThreads - threads.member),
           [&] { storeLanes(b, ofWarps, warp, partial, false); });
  gpu::BarrierOp::create(b);
  Value total = loadLanes(b, ofWarps, 0, 0);
  for (int64_t other : llvm::seq<int64_t>(1, kWarps))
    total = combine(b, combiner, total, loadLanes(b, ofWarps, other, 0));
  gpu::BarrierOp::create(b);
  return total;
}

void Totals::store(ArrayRef<Value> partials, const Box &tile, const Turn &turn,
                   const Team &threads, const Buffers &buffers,
                   int64_t sharedOffset) {
  IndexContext &indices = b.indices;
  Box kept = tile;
  for (size_t dim : llvm::seq(kept.low.size()))
    if (isReduced(node, dim)) {
      kept.low[dim] = 0;
      kept.size[dim] = 1;
    }

  auto storeOne = [&](size_t result, Indices position) {
    Operation *combiner = node.partials[result].combiner;
    Value neutral = getNeutral(b, combiner), mine = neutral;
    for (auto [share, partial] : llvm::zip_equal(shares, partials)) {
      if (share.result != result)
        continue;
      Indices isHere;
      for (auto [own, index] : llvm::zip_equal(share.position, position))
        isHere.append({own - index, index - own});
      mine = combine(b, combiner, mine,
                     b.createOrFold<arith::SelectOp>(b.areNonNegative(isHere),
                                                     partial, neutral));
    }
    Value total = reduceInBlock(combiner, mine, threads, sharedOffset);

    // There may be more slots than blocks, and each needs a value.
    const Buffer &buffer = buffers.at(node.values[result]);
    Indices inside;
    for (auto [index, extent] : llvm::zip(position, node.extents))
      inside.push_back(extent - 1 - index);
    Team slots{turn.blocks.member + threads.member * turn.blocks.size,
               turn.blocks.size * threads.size};
    b.emitIf(b.areNonNegative(inside), [&] {
      emitShare(b, slots, node.extents.back(), {0}, [&](const Index &slot) {
        position.push_back(slot);
        Index address = buffer.getAddress(indices, position);
        Value term = arith::SelectOp::create(
            b, b.areNonNegative(turn.blocks.member - slot), total, neutral);
        auto addToEarlier = [&]() -> SmallVector<Value> {
          return {combine(b, combiner, loadLanes(b, buffer, address, 0), term)};
        };
        storeLanes(b, buffer, address,
                   b.emitChoice(b.areNonNegative(turn.isLater), addToEarlier,
                                [&] { return SmallVector<Value>{term}; })
                       .front(),
                   false);
      });
    });
  };
  emitShare(b, {0, 1}, product(kept.size), {0}, [&](const Index &number) {
    Indices position = indices.delinearize(number, kept.size);
    for (auto [index, low] : llvm::zip_equal(position, kept.low))
      index = index + low;
    for (size_t result : llvm::seq(node.partials.size()))
      storeOne(result, position);
  });
}
