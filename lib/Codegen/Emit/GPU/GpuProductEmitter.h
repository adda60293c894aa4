//===- GpuProductEmitter.h - A product, tile by tile ----------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_GPUPRODUCTEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_GPU_GPUPRODUCTEMITTER_H

#include "Codegen/Emit/EmitKernels.h"
#include "Codegen/Emit/GPU/Launcher.h"

namespace mlir::vox {

/// Fails with a message unless `plan` has one stage, whose register blocks fit.
LogicalResult verifyGpuProduct(IndexBuilder &ib, const SweepPlan &plan);

void emitGpuProduct(IndexBuilder &ib, const SweepPlan &plan,
                    const Buffers &buffers, Launcher &launcher);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_GPUPRODUCTEMITTER_H
