//===- LoopReductions.h - Which loops of a body can be vectorized ---------===//
//
// Vectors usually go along a stage's last dimensions, with one result in each
// lane. In `y[i] = sum(x[i, k])` those lanes would each read another row of
// `x`. It is better to put consecutive `k` into the lanes, and to combine the
// lanes at the end. A GPU does the same with the threads of a warp.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_LOOPREDUCTIONS_H
#define VOX_LIB_CODEGEN_ANALYSIS_LOOPREDUCTIONS_H

#include "Codegen/Analysis/Nest.h"

namespace mlir::vox {

/// Whether vectors can go along `loop`: it has more than a few iterations,
/// which may be taken in any order, and holds no other such loop.
bool canReduceInLanes(const Nest &nest, scf::ForOp loop);

/// Whether a GPU's warp should share `loop`: it is long, and its iterations
/// read nearer to each other than neighbouring elements of the stage do. The
/// warp's loads are then coalesced.
bool suitsWarp(Nest &nest, scf::ForOp loop);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_LOOPREDUCTIONS_H
