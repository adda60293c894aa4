//===- Pipelines.cpp - Vox's pass pipelines -------------------------------===//

#include "vox/Pipelines/Pipelines.h"

#include "Codegen/Passes.h"
#include "Conversion/Passes.h"
#include "Pipelines/Stages.h"
#include "vox/Dialect/Vox/Transforms/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::vox;

namespace {
/// Whether results are returned, as MLIR's are, or written through the C ABI.
enum class Abi : uint8_t { MemRef, C };
} // namespace

static void addCleanup(OpPassManager &pm) {
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
}

void vox::addPreparation(OpPassManager &pm) {
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addPass(createInferShapesPass());
}

static void addToLinalg(OpPassManager &pm) {
  pm.addPass(createInsertChecksPass());
  pm.addPass(createLowerOpsPass());
}

/// Leaves linalg ops whose sizes don't depend on each other's results.
static void addToPlainLinalg(OpPassManager &pm, Abi abi) {
  addToLinalg(pm);
  if (abi == Abi::C)
    pm.addPass(createSplitEntriesPass());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createConvertElementwiseToLinalgPass());
  pm.addPass(memref::createResolveRankedShapeTypeResultDimsPass());
  addCleanup(pm);
  if (abi == Abi::C) {
    pm.addPass(createPruneShapeFunctionsPass());
    pm.addPass(createCanonicalizerPass());
  }
}

static void addBufferization(OpPassManager &pm, Abi abi) {
  bufferization::OneShotBufferizePassOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.allowReturnAllocsFromLoops = true;
  options.functionBoundaryTypeConversion =
      bufferization::LayoutMapOption::IdentityLayoutMap;
  pm.addPass(createDropEmptyPass());
  pm.addPass(createProtectArgumentsPass());
  pm.addPass(bufferization::createOneShotBufferizePass(options));
  if (abi == Abi::C) {
    pm.addPass(createCanonicalizerPass());
    pm.addPass(createPassDestinationsPass());
  }

  // Upstream's deallocation pipeline, whose simplifications run at the end.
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

static void addTunedLoops(OpPassManager &pm, Abi abi,
                          const CpuPipelineOptions &options) {
  pm.addNestedPass<func::FuncOp>(createToGatherFormPass());
  addCleanup(pm);
  pm.addNestedPass<func::FuncOp>(createUnswitchPass());
  pm.addPass(createCanonicalizerPass());
  pm.addNestedPass<func::FuncOp>(createFusePass());
  addCleanup(pm);
  addBufferization(pm, abi);

  pm.addPass(createScheduleCpuPass(
      {options.triple, options.cpu, options.threads, options.explain}));
  pm.addPass(createCSEPass());
  addPlainLoops(pm);
}

static void addToLLVM(OpPassManager &pm, bool approximateMath) {
  pm.addPass(createLowerExpandShapePass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(createExpandMathPass({approximateMath}));
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createLowerRuntimePass());
  pm.addPass(createReconcileUnrealizedCastsPass());
}

void vox::buildImportTFPipeline(OpPassManager &pm, const ImportTFOptions &options) {
  pm.addPass(createImportFunctionsPass({options.keepUnknown}));
  pm.addPass(createCSEPass());
  pm.addPass(createChecksToAssertsPass());
}

void vox::buildConvertVoxToLinalgPipeline(OpPassManager &pm) {
  addToLinalg(pm);
  pm.addPass(createChecksToAssertsPass());
}

void vox::buildLowerToAffinePipeline(OpPassManager &pm) {
  addPreparation(pm);
  addToPlainLinalg(pm, Abi::MemRef);
  addBufferization(pm, Abi::MemRef);
  addPlainLoops(pm);
  addCleanup(pm);
  pm.addPass(createChecksToAssertsPass());
}

void vox::buildLowerToCpuPipeline(OpPassManager &pm,
                                  const CpuPipelineOptions &options) {
  addPreparation(pm);
  addToPlainLinalg(pm, Abi::MemRef);
  addTunedLoops(pm, Abi::MemRef, options);
  addToLLVM(pm, /*approximateMath=*/true);
}

void vox::addLoweringForCAbi(OpPassManager &pm, const CpuPipelineOptions *cpu) {
  addToPlainLinalg(pm, Abi::C);
  if (cpu) {
    addTunedLoops(pm, Abi::C, *cpu);
  } else {
    addBufferization(pm, Abi::C);
    addPlainLoops(pm);
  }
  addToLLVM(pm, /*approximateMath=*/cpu != nullptr);
}
