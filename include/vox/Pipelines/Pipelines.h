//===- Pipelines.h - Vox's pass pipelines ---------------------------------===//
//
// Each pipeline runs on a module, and starts from any mix of vox ops and
// upstream ops on tensors.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_PIPELINES_PIPELINES_H
#define VOX_PIPELINES_PIPELINES_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::vox {

struct ImportTFOptions : PassPipelineOptions<ImportTFOptions> {
  Option<bool> keepUnknown{*this, "keep-unknown",
                           llvm::cl::desc("Leave unsupported ops in place")};
};

/// `--vox-import-tf`: a TensorFlow export as vox and upstream ops, with its
/// entry named `@main`. Without TensorFlow's dialect, the context has to allow
/// unregistered ones.
void buildImportTFPipeline(OpPassManager &pm,
                           const ImportTFOptions &options = {});

struct DifferentiateOptions : PassPipelineOptions<DifferentiateOptions> {
  Option<std::string> function{
      *this, "function",
      llvm::cl::desc(
          "The function (default: the only public one, else @main)")};
  ListOption<unsigned> wrt{
      *this, "wrt",
      llvm::cl::desc(
          "The arguments to give gradients for (default: all floats)")};
  Option<bool> withResults{
      *this, "with-results",
      llvm::cl::desc("Return the function's results first")};
};

/// `--vox-differentiate`: adds `@NAME_vjp`, which takes the arguments of
/// `@NAME` and a cotangent for each float result, and returns gradients.
void buildDifferentiatePipeline(OpPassManager &pm,
                                const DifferentiateOptions &options = {});

/// `--convert-vox-to-linalg`: upstream dialects only, on tensors. Run-time
/// checks become `cf.assert`.
void buildConvertVoxToLinalgPipeline(OpPassManager &pm);

/// `--vox-lower-to-affine`: plain affine loops on memrefs.
void buildLowerToAffinePipeline(OpPassManager &pm);

struct CpuPipelineOptions : PassPipelineOptions<CpuPipelineOptions> {
  Option<std::string> triple{*this, "triple",
                             llvm::cl::desc("The target (default: this host)")};
  Option<std::string> cpu{
      *this, "cpu", llvm::cl::desc("The processor (default: this host's)")};
  Option<bool> threads{*this, "threads", llvm::cl::desc("Use OpenMP"),
                       llvm::cl::init(true)};
  Option<bool> explain{*this, "explain",
                       llvm::cl::desc("Report what was fused, as remarks")};
};

/// `--vox-lower-to-cpu`: fused, vectorized and threaded code in the LLVM
/// dialect, with MLIR's usual calling convention for memrefs.
void buildLowerToCpuPipeline(OpPassManager &pm,
                             const CpuPipelineOptions &options = {});

struct CudaPipelineOptions : PassPipelineOptions<CudaPipelineOptions> {
  Option<std::string> arch{*this, "arch",
                           llvm::cl::desc("The GPU architecture"),
                           llvm::cl::init("sm_75")};
  Option<bool> explain{*this, "explain",
                       llvm::cl::desc("Report what was fused, as remarks")};
};

/// `--vox-lower-to-cuda`: the LLVM dialect with a `gpu.binary` of PTX, for
/// MLIR's CUDA runtime. Memrefs are on the device, unless marked `vox.host`.
void buildLowerToCudaPipeline(OpPassManager &pm,
                              const CudaPipelineOptions &options = {});

} // namespace mlir::vox

#endif // VOX_PIPELINES_PIPELINES_H
