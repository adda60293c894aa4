//===- ProductKernel.h - A product, tile by tile --------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_PRODUCTKERNEL_H
#define VOX_LIB_CODEGEN_EMIT_GPU_PRODUCTKERNEL_H

#include "Codegen/Emit/EmitKernels.h"
#include "Codegen/Emit/GPU/Launcher.h"

namespace mlir::vox {

/// Fails with a message unless the one stage of `job` has blocks that fit.
LogicalResult verifyProductKernel(IndexBuilder &b, const SweepJob &job);

void emitProductKernel(IndexBuilder &b, const SweepJob &job,
                       const Buffers &buffers, Launcher &launcher);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_PRODUCTKERNEL_H
