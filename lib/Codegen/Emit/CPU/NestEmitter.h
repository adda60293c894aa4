//===- NestEmitter.h - The loops over a box of a stage --------------------===//
//
// The dimensions outside the run become plain loops. The run is cut into pieces
// where a guard changes, if the schedule says `split`, and each piece into two
// borders and an interior. Halide calls that loop partitioning.
//
// No store is masked. The last vector of a run overlaps the one before it,
// which is harmless since a stage computes the same values each time. A run
// that is shorter than one vector takes narrower ones. With a window of 5 and 8
// lanes, a padded row of 28 has these iterations:
//
//   0..7     8..15      16..23     20..27
//   border   interior   interior   border
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_NESTEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_CPU_NESTEMITTER_H

#include "Codegen/Analysis/BoxedStage.h"
#include "Codegen/Emit/IndexBuilder.h"
#include "Dialect/Kernel/Kernel.h"

namespace mlir::vox {

/// Emits the loops that compute `stage`, whose box may be empty. The
/// innermost is the first of `versions` that applies, or else scalar.
void emitNest(IndexBuilder &ib, const BoxedStage &stage,
              ArrayRef<kernel::VectorsAttr> versions);

/// The elements that the last of those stores at a stretch.
Index getPieceLength(const BoxedStage &stage,
                     ArrayRef<kernel::VectorsAttr> versions);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_NESTEMITTER_H
