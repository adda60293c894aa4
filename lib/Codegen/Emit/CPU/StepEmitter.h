//===- StepEmitter.h - The stages of a sweep, for one step ----------------===//
//
// In each step, each stage computes its fresh box (Analysis/Sweep.h), clipped
// to its extents. A stage that the sweep reads goes to scratch, and if it is in
// memory too, its owned box is copied out. Any other goes straight to memory.
//
// The scratch of all workers is one allocation, in which each has:
//
//   | padding | stage | stage | ... | padding | table of a product |
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_STEPEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_CPU_STEPEMITTER_H

#include "Codegen/Analysis/Scratch.h"
#include "Codegen/Emit/CPU/ResultWriter.h"
#include "Codegen/Emit/EmitKernels.h"

namespace mlir::vox {

class StepEmitter {
public:
  /// `tile` and `step` are the largest of each. This allocates the scratch.
  StepEmitter(IndexBuilder &ib, SymbolTable &symbols, const SweepPlan &plan,
              const Indices &tile, const Indices &step, const Index &workers);

  /// Comes first in a worker's code.
  void beginWorker(const Index &number);
  /// The rings hold nothing of the positions before `first`.
  void emitStep(const Box &tile, const Box &step, const Indices &first);
  /// Makes a worker's stores visible to other threads.
  void endWorker();
  void emitDealloc();

private:
  void planScratch(const Indices &tile, const Indices &step,
                   const Index &workers);
  void planWriters(const Indices &step, const Index &workers);
  void moveScratch(const Sweep::Part &part, const Box &tile, const Box &step);
  void setPrefetch(const Sweep::Part &part, int64_t bytes);
  /// The box of `span` for `step`, clipped to the stage. During the warm-up, it
  /// is also clipped to what the position `first` needs. It is empty if one of
  /// the bounds that are added to `conditions` is negative.
  Box getBox(const Sweep::Part &part, Span Sweep::Axis::*span, const Box &step,
             const Indices &first, Indices &conditions);
  void emitStage(const Sweep::Part &part, kernel::PlaceAttr place,
                 const Box &step, const Indices &first);

  struct Slot {
    Scratch layout;
    /// Where it starts in a worker's scratch, in bytes.
    Index start;
  };

  IndexBuilder &ib;
  IndexContext &indices;
  SymbolTable &symbols;
  const SweepPlan &plan;
  const Sweep &sweep;
  Index worker;
  /// What the stages read and write, and where those in memory end up.
  Buffers buffers, memory;
  /// The scratch of all workers, and the bytes of each.
  Value scratch;
  Index perWorker;
  llvm::MapVector<Value, Slot> slots;
  /// The table that products share, and its place in a worker's scratch.
  Value table;
  Index tableStart, tableEntries;
  llvm::MapVector<Value, std::unique_ptr<ResultWriter>> writers;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_STEPEMITTER_H
