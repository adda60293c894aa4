//===- EmitKernels.h - A kernel as one sweep after another ----------------===//
//
// What the CPU and the GPU share of emission. The layers are, from the outside:
//
//   this file        the sweeps of a kernel, and the memory between them
//   CPU/EmitCpu      the tiles and steps of a sweep, and its threads
//   CPU/StepEmitter  the box of each stage in a step, and its scratch
//   CPU/NestEmitter  the loops over one box
//   BodyEmitter      the body of a stage, for one vector
//
// GPU/ has its own middle layers. A schedule may be written by hand, so one
// that can't be followed is an error, and never an assertion.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_EMITKERNELS_H
#define VOX_LIB_CODEGEN_EMIT_EMITKERNELS_H

#include "Codegen/Analysis/Buffer.h"
#include "Codegen/Analysis/Sweep.h"
#include "Codegen/Emit/Memory.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::vox {

/// A sweep that is about to be emitted, and has elements to write.
struct SweepPlan {
  const Sweep &sweep;
  kernel::SweepAttr schedule;
  /// What it reads from memory, and where its stages in memory go.
  Buffers memory;
  /// The positions that its loops go over. They are those of the last stage, or
  /// more if another result needs them.
  Indices extents;
};

/// Replaces each kernel of `module` by what `emit` makes of its sweeps, and
/// allocates what they hand to each other. Fails if a kernel has no schedule,
/// or one that can't be followed.
LogicalResult emitKernels(
    ModuleOp module, bool isOnDevice,
    function_ref<LogicalResult(IndexBuilder &, const SweepPlan &)> emit);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_EMITKERNELS_H
