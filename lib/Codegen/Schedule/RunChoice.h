//===- RunChoice.h - The longest run that vectorizes well -----------------===//
//
// A run starts as the last dimension, and takes in one more at a time as long
// as its vectors stay cheap. They do in two cases:
//
// - The run is linear: each address moves by a constant from lane to lane, as
//   in a window with the stride 1.
// - The run is periodic. With the stride 2 and 3 channels, the lanes read
//   0 1 2 6 7 8 12 13 ..., which is not linear. But if each iteration starts at
//   channel 0, and so takes a multiple of 3 elements, its shuffles and masks
//   are the same each time.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_RUNCHOICE_H
#define VOX_LIB_CODEGEN_SCHEDULE_RUNCHOICE_H

#include "Codegen/Analysis/VectorRun.h"

namespace mlir::vox {

struct RunChoice {
  /// Without `canMask`, as on a GPU, only a run's interior gets vectors.
  RunChoice(const BoxedStage &stage, int64_t vectorBytes, bool canMask);

  /// It has no dimensions if the stage can't be vectorized.
  VectorRun run;
  int64_t lanes = 1;
  bool isPeriodic = false;
  /// The dimensions of the box that have more than one position.
  size_t available;

private:
  /// Takes the run along `dims`, if it vectorizes well.
  bool tryRun(const BoxedStage &stage, ArrayRef<int64_t> dims,
              int64_t vectorBytes, bool canMask);
};

/// How many elements of the widest type that varies along `run` fit into a
/// vector. `root` is the stage, or the loop that the vectors go along.
int64_t countLanes(const Nest &nest, const VectorRun &run, Operation *root,
                   int64_t vectorBytes);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_RUNCHOICE_H
