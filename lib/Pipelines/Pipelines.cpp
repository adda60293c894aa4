//===- Pipelines.cpp - Vox's pass pipelines -------------------------------===//
//
// Every target goes the same way, and differs only in the middle:
//
//   addPreparation     refuse what can't be compiled, inline, infer shapes
//   addToUpstream      insert the checks, and lower the vox ops to linalg
//   addToPlainLinalg   make the entries, and compute sizes without data
//   addFusion          gather form, inlining and merging       (not reference)
//   addBufferization   upstream's, and then addDeallocation
//   add*Kernels        form kernels, schedule and emit them    (not reference)
//   addPlainLoops      whatever is left
//   addToLLVM
//
//===----------------------------------------------------------------------===//

#include "vox/Pipelines/Pipelines.h"

#include "Blocks/Passes.h"
#include "Codegen/Passes.h"
#include "Conversion/Passes.h"
#include "Differentiation/Passes.h"
#include "Pipelines/SubPipelines.h"
#include "vox/Dialect/Vox/Transforms/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::vox;

static void addCleanup(OpPassManager &pm) {
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
}

void vox::addPreparation(OpPassManager &pm, Abi abi) {
  pm.addPass(createVerifyProgramPass({/*isForRunner=*/abi == Abi::MemRef}));
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addPass(createInferShapesPass());
}

static void addToLinalg(OpPassManager &pm) {
  pm.addPass(createInsertChecksPass());
  pm.addPass(createLowerOpsPass());
}

void vox::addToUpstream(OpPassManager &pm, Abi abi) {
  pm.addPass(createVerifyProgramPass(
      {/*isForRunner=*/abi == Abi::MemRef, /*needsRanks=*/true}));
  pm.addPass(createExpandAffinePass());
  pm.addPass(createIsolateWrappingPass());
  pm.addPass(createDecomposeOpsPass());
  addToLinalg(pm);
  pm.addPass(createExpandScalarsPass());
  pm.addPass(createRegularizePass());
}

/// Leaves linalg ops whose sizes don't depend on each other's results.
static void addToPlainLinalg(OpPassManager &pm, Abi abi) {
  if (abi == Abi::C)
    pm.addPass(createSplitEntriesPass());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createResolveSizesPass());
  pm.addPass(createCSEPass());
  addCleanup(pm);
  pm.addPass(createDropRepeatedChecksPass());
  if (abi == Abi::C) {
    pm.addPass(createPruneShapeFunctionsPass());
    pm.addPass(createCanonicalizerPass());
  }
}

void vox::addBlockPreparation(OpPassManager &pm) {
  addToUpstream(pm, Abi::C);
  pm.addNestedPass<func::FuncOp>(createSpellAsReadsPass());
  // The entries of the C ABI are made afterward, for each sweep.
  addToPlainLinalg(pm, Abi::MemRef);
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createSplitWindowsPass());
  functions.addPass(createToGatherFormPass());
  addCleanup(functions);
  functions.addPass(createExposeReductionsPass());
}

static void addBufferization(OpPassManager &pm, Abi abi) {
  bufferization::OneShotBufferizePassOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.allowReturnAllocsFromLoops = true;
  options.functionBoundaryTypeConversion =
      bufferization::LayoutMapOption::IdentityLayoutMap;
  pm.addPass(createDropEmptyPass());
  pm.addPass(createProtectArgumentsPass());
  pm.addNestedPass<func::FuncOp>(createLimitAliasingPass());
  pm.addPass(bufferization::createOneShotBufferizePass(options));
  // This removes the copies of a slice to itself.
  pm.addPass(createCSEPass());
  pm.addPass(createCanonicalizerPass());
  pm.addNestedPass<func::FuncOp>(createSeparateCopiesPass());
  if (abi == Abi::C)
    pm.addPass(createPassDestinationsPass());
}

/// Upstream's pipeline, whose simplifications run at the end.
static void addDeallocation(OpPassManager &pm) {
  pm.addPass(bufferization::createOwnershipBasedBufferDeallocationPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(bufferization::createBufferDeallocationSimplificationPass());
  pm.addPass(bufferization::createLowerDeallocationsPass());
  addCleanup(pm);
  pm.addPass(createConvertBufferizationToMemRefPass());
}

static void addPlainLoops(OpPassManager &pm) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(bufferization::createOptimizeAllocationLivenessPass());
  functions.addPass(createToAffineLoopsPass());
}

/// Reductions are split while they are still linalg ops, whose maps show their
/// structure. All that follows works on gather form.
static void addFusion(OpPassManager &pm, bool isForCpu) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createSplitWindowsPass());
  if (!isForCpu)
    functions.addPass(createSeparateTermsPass());
  functions.addPass(createStageReductionsPass({/*withBlocks=*/isForCpu}));
  functions.addPass(createCSEPass());
  functions.addPass(createToGatherFormPass());
  addCleanup(functions);
  functions.addPass(createFoldWeightsPass());
  if (isForCpu)
    functions.addPass(createTabulateCountsPass());
  functions.addPass(createUnswitchPass());
  functions.addPass(createCanonicalizerPass());
  functions.addPass(createRecomputePass());
  functions.addPass(createFusePass({/*hasWideVectors=*/isForCpu}));
  addCleanup(functions);
  if (!isForCpu) {
    functions.addPass(createSinkReadsPass());
    functions.addPass(createSplitReductionsPass());
    addCleanup(functions);
  }
  functions.addPass(createMergeSiblingsPass());
  addCleanup(functions);
}

void vox::addCpuKernels(OpPassManager &pm, const CpuPipelineOptions &options) {
  pm.addNestedPass<func::FuncOp>(createFormKernelsPass());
  pm.addPass(createInvertCountsPass({options.triple, options.cpu}));
  pm.addPass(createChooseCpuSchedulePass(
      {options.triple, options.cpu, options.threads}));
  if (options.explain)
    pm.addPass(createExplainPass());
  pm.addPass(createEmitCpuPass({options.triple}));
}

void vox::addGpuKernels(OpPassManager &pm, const CudaPipelineOptions &options) {
  pm.addNestedPass<func::FuncOp>(
      createFormKernelsPass({/*takesCopies=*/false}));
  InvertCountsPassOptions counts;
  counts.isForGpu = true;
  pm.addPass(createInvertCountsPass(counts));
  pm.addPass(createChooseGpuSchedulePass());
  if (options.explain)
    pm.addPass(createExplainPass());
  pm.addPass(createEmitGpuPass());
}

/// `compileKernels`, if any, runs when only the LLVM dialect is left to go to.
static void addToLLVM(OpPassManager &pm, const ExpandMathPassOptions &math = {},
                      std::unique_ptr<Pass> compileKernels = nullptr) {
  pm.addPass(createLowerExpandShapePass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createOutlineLoopsPass());
  pm.addPass(createExpandMathPass(math));
  pm.addPass(createSCFToControlFlowPass());
  if (compileKernels) {
    pm.addPass(createPassPointersPass());
    pm.addPass(std::move(compileKernels));
  }
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createLowerRuntimePass());
  pm.addPass(createReconcileUnrealizedCastsPass());
}

static void addToAffine(OpPassManager &pm, Abi abi) {
  addToPlainLinalg(pm, abi);
  addBufferization(pm, abi);
  addDeallocation(pm);
  addPlainLoops(pm);
}

static void addToCpu(OpPassManager &pm, Abi abi,
                     const CpuPipelineOptions &options) {
  addToPlainLinalg(pm, abi);
  pm.addNestedPass<func::FuncOp>(
      createPackProductsPass({options.triple, options.cpu}));
  addFusion(pm, /*isForCpu=*/true);
  addBufferization(pm, abi);
  addDeallocation(pm);
  addCpuKernels(pm, options);
  pm.addPass(createMergeKernelsPass());
  pm.addPass(createCSEPass());
  addPlainLoops(pm);
  addToLLVM(pm, {/*approximate=*/true, options.triple, options.cpu});
}

static void addToCuda(OpPassManager &pm, Abi abi,
                      const CudaPipelineOptions &options, bool emulate) {
  addToPlainLinalg(pm, abi);
  PackProductsPassOptions products;
  products.isForGpu = true;
  pm.addNestedPass<func::FuncOp>(createPackProductsPass(products));
  addFusion(pm, /*isForCpu=*/false);
  addBufferization(pm, abi);
  pm.addNestedPass<func::FuncOp>(createCopyEscapingPass());
  addDeallocation(pm);
  pm.addNestedPass<func::FuncOp>(
      createInsertTransfersPass({/*keepsConstants=*/abi == Abi::C}));
  addGpuKernels(pm, options);
  pm.addPass(createCSEPass());
  pm.addNestedPass<gpu::GPUModuleOp>(createAlignAccessesPass());
  addPlainLoops(pm);
  addToLLVM(pm, /*math=*/{},
            createKernelsToBinaryPass({options.arch, emulate}));
}

void vox::buildImportTFPipeline(OpPassManager &pm,
                                const ImportTFOptions &options) {
  pm.addPass(createImportFunctionsPass({options.keepUnknown}));
  pm.addPass(createCSEPass());
  pm.addPass(createChecksToAssertsPass());
}

void vox::buildDifferentiatePipeline(OpPassManager &pm,
                                     const DifferentiateOptions &options) {
  pm.addPass(createAddVjpPass(
      {options.function, llvm::to_vector(options.wrt), options.withResults}));
  pm.addPass(createChecksToAssertsPass());
}

void vox::buildConvertVoxToLinalgPipeline(OpPassManager &pm) {
  addToLinalg(pm);
  pm.addPass(createChecksToAssertsPass());
}

void vox::buildLowerToAffinePipeline(OpPassManager &pm) {
  addPreparation(pm, Abi::MemRef);
  addToUpstream(pm, Abi::MemRef);
  addToAffine(pm, Abi::MemRef);
  addCleanup(pm);
  pm.addPass(createChecksToAssertsPass());
}

void vox::buildLowerToCpuPipeline(OpPassManager &pm,
                                  const CpuPipelineOptions &options) {
  addPreparation(pm, Abi::MemRef);
  addToUpstream(pm, Abi::MemRef);
  addToCpu(pm, Abi::MemRef, options);
}

void vox::buildLowerToCudaPipeline(OpPassManager &pm,
                                   const CudaPipelineOptions &options) {
  addPreparation(pm, Abi::MemRef);
  addToUpstream(pm, Abi::MemRef);
  addToCuda(pm, Abi::MemRef, options, /*emulate=*/false);
}

void vox::addReferenceLowering(OpPassManager &pm) {
  addToAffine(pm, Abi::C);
  addToLLVM(pm);
}

void vox::addCpuLowering(OpPassManager &pm, const CpuPipelineOptions &options) {
  addToCpu(pm, Abi::C, options);
}

void vox::addCudaLowering(OpPassManager &pm, const CudaPipelineOptions &options,
                          bool emulate) {
  addToCuda(pm, Abi::C, options, emulate);
}
