//===- SubPipelines.h - The parts that pipelines are made of --------------===//

#ifndef VOX_LIB_PIPELINES_SUBPIPELINES_H
#define VOX_LIB_PIPELINES_SUBPIPELINES_H

#include "vox/Pipelines/Pipelines.h"

namespace mlir::vox {

/// Whether results are returned, as MLIR's are, or written through the C ABI.
enum class Abi : uint8_t { MemRef, C };

/// Refuses what can't be compiled, inlines calls and infers shapes. Nothing
/// that needs a check is folded away.
void addPreparation(OpPassManager &pm, Abi abi);

/// Checks a prepared module at run time, and leaves only upstream's ops, in the
/// forms that the code generator trusts.
void addToUpstream(OpPassManager &pm, Abi abi);

/// Takes a prepared module to where cutIntoBlocks() starts.
void addBlockPreparation(OpPassManager &pm);

/// Each goes on from addToUpstream() to the LLVM dialect, with the entries that
/// the C ABI calls.
void addReferenceLowering(OpPassManager &pm);
void addCpuLowering(OpPassManager &pm, const CpuPipelineOptions &options);
void addCudaLowering(OpPassManager &pm, const CudaPipelineOptions &options,
                     bool emulate);

/// Forms kernels from bufferized ops in gather form, chooses their schedules,
/// and emits them.
void addCpuKernels(OpPassManager &pm, const CpuPipelineOptions &options);
void addGpuKernels(OpPassManager &pm, const CudaPipelineOptions &options);

} // namespace mlir::vox

#endif // VOX_LIB_PIPELINES_SUBPIPELINES_H
