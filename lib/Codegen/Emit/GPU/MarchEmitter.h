//===- MarchEmitter.h - A sweep whose blocks march ------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_MARCHEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_GPU_MARCHEMITTER_H

#include "Codegen/Emit/EmitKernels.h"
#include "Codegen/Emit/GPU/Totals.h"

namespace mlir::vox {

class MarchEmitter {
public:
  /// Fails with a message unless the schedule of `job` is a march that fits.
  static FailureOr<MarchEmitter> create(IndexBuilder &b, const SweepJob &job,
                                        Launcher &launcher);

  /// Whether an item has adjacent elements, which could be one access.
  bool hasLanes() const {
    return llvm::any_of(shapes, [](auto shape) { return shape.lanes > 1; });
  }
  /// Counts and addresses lie in `range`. A kernel that `isRare` gets all the
  /// registers that it can use.
  void emit(const Buffers &buffers, Interval range, bool isRare);

private:
  MarchEmitter(IndexBuilder &b, const SweepJob &job, Launcher &launcher,
               March march)
      : b(b), indices(b.indices), job(job), launcher(launcher),
        march(std::move(march)) {}

  /// The items of each stage.
  using Items = std::vector<std::vector<ItemEmitter>>;

  LogicalResult readSchedule();
  Index chooseLength(const Index &tiles);
  Box getBox(size_t stage, const Box &step);
  MarchFrame getFrame(const Buffers &buffers, const Box &whole);
  std::vector<ItemEmitter> getItems(const MarchFrame &frame, size_t stage,
                                    const Box &whole, const Team &threads);
  /// For each stage, and for the next step: whether it waits for the block.
  SmallVector<bool> placeBarriers() const;
  /// Returns the `partials` of `totals` after the last step.
  SmallVector<Value> emitSteps(Items &items, const Box &whole,
                               std::optional<Totals> &totals);
  void emitTile(const Box &whole, const Buffers &buffers, const Team &threads,
                const Totals::Turn &turn);

  IndexBuilder &b;
  IndexContext &indices;
  const SweepJob &job;
  Launcher &launcher;
  March march;
  March::Tile tile;
  /// For each stage, those of its host.
  SmallVector<March::ItemShape> shapes;
  SmallVector<March::Grid, 0> grids;
  March::Memory memory;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_MARCHEMITTER_H
