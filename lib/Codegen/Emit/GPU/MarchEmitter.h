//===- MarchEmitter.h - A sweep whose blocks march ------------------------===//
//
// Analysis/March.h explains the idea. A thread block runs:
//
//   for each of its tiles:
//     compute what is the same in all steps
//     for each step, from the warm-up on:       // carries the rings
//       for each stage:
//         barrier, if it reads what other threads have just written
//         compute this thread's items           // ItemEmitter.h
//     combine the threads' partial results      // MarchReduction.h
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_MARCHEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_GPU_MARCHEMITTER_H

#include "Codegen/Emit/EmitKernels.h"
#include "Codegen/Emit/GPU/MarchReduction.h"

namespace mlir::vox {

class MarchEmitter {
public:
  /// Fails with a message unless the schedule of `plan` is a march that fits.
  static FailureOr<MarchEmitter> create(IndexBuilder &ib, const SweepPlan &plan,
                                        Launcher &launcher);

  /// Whether an item has adjacent elements, which could be one access.
  bool hasLanes() const {
    return llvm::any_of(shapes, [](auto shape) { return shape.lanes > 1; });
  }
  /// Counts and addresses are known to lie in `range`. The version that
  /// `isRare` gets all the registers that it can use.
  void emit(const Buffers &buffers, Interval range, bool isRare);

private:
  MarchEmitter(IndexBuilder &ib, const SweepPlan &plan, Launcher &launcher,
               March march)
      : ib(ib), indices(ib.indices), plan(plan), launcher(launcher),
        march(std::move(march)) {}

  /// The items of each stage.
  using Items = std::vector<std::vector<ItemEmitter>>;

  LogicalResult readSchedule();
  Index chooseLength(const Index &tiles);
  Box getBox(size_t stage, const Box &step);
  MarchFrame getFrame(const Buffers &buffers, const Box &whole);
  std::vector<ItemEmitter> getItems(const MarchFrame &frame, size_t stage,
                                    const Box &whole, const ProcInfo &threads);
  /// For each stage, and for the next step: whether it waits for the block.
  SmallVector<bool> placeBarriers() const;
  /// Returns the partial results of `reduction` after the last step.
  SmallVector<Value> emitSteps(Items &items, const Box &whole,
                               std::optional<MarchReduction> &reduction);
  void emitTile(const Box &whole, const Buffers &buffers,
                const ProcInfo &threads,
                const MarchReduction::Sharing &sharing);

  IndexBuilder &ib;
  IndexContext &indices;
  const SweepPlan &plan;
  Launcher &launcher;
  March march;
  March::Tile tile;
  /// For each stage, those of its root.
  SmallVector<March::ItemShape> shapes;
  SmallVector<March::Grid, 0> grids;
  March::Memory memory;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_MARCHEMITTER_H
