//===- EmitKernels.h - A kernel as one sweep after another ----------------===//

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
  /// The positions that its loops go over.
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
