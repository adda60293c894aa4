//===- UnrollAndJam.h - Neighbouring runs in one loop ---------------------===//
//
// A window across runs, such as one along the height, spends its time on loads
// from a distant cache. Unrolling the loop over runs, and jamming the copies
// into one inner loop, lets neighbours share those loads. Four windows of 7
// read 28 runs one at a time, and 10 together:
//
//   run     0  1  2  3  4  5  6  7  8  9
//   sum 0   +  +  +  +  +  +  +
//   sum 1      +  +  +  +  +  +  +
//   sum 2         +  +  +  +  +  +  +
//   sum 3            +  +  +  +  +  +  +
//
// Each sum keeps the order of its terms, and so its bits. A group that touches
// a border goes run by run.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_UNROLLANDJAM_H
#define VOX_LIB_CODEGEN_EMIT_CPU_UNROLLANDJAM_H

#include "Codegen/Emit/BodyEmitter.h"
#include "Dialect/Kernel/Kernel.h"

namespace mlir::vox {

/// Emits the loop along the dimension that `vectors` jams across. `body` has
/// bound all others outside the run. Runs at a border go to `emitRun`.
void emitJammedRuns(IndexBuilder &ib, const BoxedStage &stage,
                    const VectorRun &run, kernel::VectorsAttr vectors,
                    const BodyEmitter &body,
                    function_ref<void(const BodyEmitter &)> emitRun);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_UNROLLANDJAM_H
