//===- ItemEmitter.h - The steps of one item of a march -------------------===//
//
// Turns an ItemGraph into IR. Each node is emitted in one of three places:
//
// - before the loop over steps, if it is the same in all of them;
// - a step early, if it is a load whose address is known by then, which hides
//   its latency behind the later stages;
// - in its own step, otherwise.
//
// The loop carries the early loads and the delays.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_ITEMEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_GPU_ITEMEMITTER_H

#include "Codegen/Emit/GPU/ItemGraph.h"
#include "Codegen/Emit/IndexBuilder.h"

#include "llvm/ADT/BitVector.h"

namespace mlir::vox {

class ItemEmitter {
public:
  /// The results are needed from the step `first` on, and up to `end`. A thread
  /// has this item only if `isMine` isn't negative.
  ItemEmitter(IndexBuilder &ib, const MarchFrame &frame, ItemGraph graph,
              Index first, Index end, Index isMine);

  /// The step from which its rings have to be filled.
  Index getBegin() const { return first - history; }
  /// The registers that it takes to load a step ahead.
  int64_t countPrefetchedWords() const;

  /// Appends what is carried into the step `begin`.
  void emitStart(const Index &begin, bool prefetches,
                 SmallVectorImpl<Value> &state);
  /// Emits the step `now`. Takes this item's values off the front of `state`,
  /// and appends those for the next step to `next`. `finish` may use the
  /// elements, and returns the new `partials`.
  void emitStep(const Index &now, ValueRange &state,
                SmallVectorImpl<Value> &next,
                MutableArrayRef<Value> partials = {},
                function_ref<SmallVector<Value>()> finish = nullptr);

  /// These are for the current step.
  Value emit(ItemGraph::Id id);
  Value test(ArrayRef<Index> bounds);

  ItemGraph graph;

private:
  using Id = ItemGraph::Id;
  void visit(Id id);
  void emitBySource();
  void moveTo(const Index &position);
  Index resolve(const Index &index) const;
  Value emitAddress(const Index &index, Interval known);
  Value emitLoad(const ItemGraph::Node &node);
  void emitStore(const ItemGraph::Store &store);

  IndexBuilder &ib;
  const MarchFrame &frame;
  Index first, end, isMine;

  /// The nodes that the results need, and of those the ones that change from
  /// step to step, and that can't be known a step ahead.
  llvm::BitVector isNeeded, varies, isUnforeseen;
  /// For each node, the most delays on the way to it.
  SmallVector<int64_t> ages;
  int64_t history = 0;
  SmallVector<Id> delays, prefetched;

  /// The current step, and the nodes that have been computed for it.
  IndexContext::Substitution current;
  SmallVector<Value> values;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_ITEMEMITTER_H
