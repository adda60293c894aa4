//===- InitAll.cpp - All of Vox in one call -------------------------------===//

#include "vox/InitAll.h"
#include "Blocks/Passes.h"
#include "Codegen/Passes.h"
#include "Conversion/Passes.h"
#include "Dialect/Kernel/Kernel.h"
#include "Dialect/Runtime/Runtime.h"
#include "Differentiation/Passes.h"
#include "Pipelines/SubPipelines.h"
#include "vox/Dialect/Vox/IR/Vox.h"
#include "vox/Dialect/Vox/Transforms/Passes.h"
#include "vox/Pipelines/Pipelines.h"

#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/InitAllDialects.h"

using namespace mlir;

void vox::registerVoxDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  func::registerInlinerExtension(registry);
  registry.insert<VoxDialect, kernel::KernelDialect, rt::RuntimeDialect>();
}

void vox::registerVoxPasses() {
  static std::once_flag once;
  std::call_once(once, [] {
    registerVoxBlocksPasses();
    registerVoxCodegenPasses();
    registerVoxConversionPasses();
    registerVoxDialectPasses();
    registerVoxDifferentiationPasses();
    PassPipelineRegistration<ImportTFOptions>(
        "vox-import-tf", "Turn a TensorFlow export into vox and upstream ops",
        buildImportTFPipeline);
    PassPipelineRegistration<DifferentiateOptions>(
        "vox-differentiate",
        "Add a function that gives the gradients of another",
        buildDifferentiatePipeline);
    PassPipelineRegistration<>("convert-vox-to-linalg",
                               "Lower to upstream dialects, on tensors",
                               buildConvertVoxToLinalgPipeline);
    PassPipelineRegistration<>("vox-lower-to-affine",
                               "Lower to plain affine loops on memrefs",
                               buildLowerToAffinePipeline);
    PassPipelineRegistration<CpuPipelineOptions>(
        "vox-lower-to-cpu",
        "Lower to fused, vectorized and threaded code in the LLVM dialect",
        buildLowerToCpuPipeline);
    PassPipelineRegistration<CudaPipelineOptions>(
        "vox-lower-to-cuda",
        "Lower to fused GPU kernels, and host code in the LLVM dialect",
        buildLowerToCudaPipeline);
    PassPipelineRegistration<CpuPipelineOptions>(
        "vox-schedule-cpu",
        "Form kernels, choose their schedules and emit them, for a CPU",
        addCpuKernels);
    PassPipelineRegistration<CudaPipelineOptions>(
        "vox-schedule-gpu",
        "Form kernels, choose their schedules and emit them, for a GPU",
        addGpuKernels);
  });
}

void vox::registerVox(DialectRegistry &registry) {
  registerVoxDialects(registry);
  registerVoxPasses();
}
