vox_library(Utils
  SOURCES
    Utils/Entry.cpp
    Utils/Scalar.cpp
    Utils/ShapeUtils.cpp
    Utils/Size.cpp
    Utils/Structured.cpp
    Utils/TensorBuilder.cpp)

vox_tablegen(include/vox/Dialect/Vox/IR/VoxInterfaces.td
  .h.inc -gen-op-interface-decls .cpp.inc -gen-op-interface-defs)
vox_tablegen(include/vox/Dialect/Vox/IR/VoxOps.td
  .h.inc -gen-op-decls .cpp.inc -gen-op-defs
  Dialect.h.inc -gen-dialect-decls Dialect.cpp.inc -gen-dialect-defs
  Enums.h.inc -gen-enum-decls Enums.cpp.inc -gen-enum-defs
  Types.h.inc -gen-typedef-decls Types.cpp.inc -gen-typedef-defs
  .md -gen-dialect-doc)
vox_library(Dialect
  SOURCES
    Dialect/Vox/IR/Correlate1D.cpp
    Dialect/Vox/IR/DecodeRaw.cpp
    Dialect/Vox/IR/Diagonals.cpp
    Dialect/Vox/IR/Folding.cpp
    Dialect/Vox/IR/Marks.cpp
    Dialect/Vox/IR/Pad.cpp
    Dialect/Vox/IR/Patches.cpp
    Dialect/Vox/IR/Pools.cpp
    Dialect/Vox/IR/ShapeRule.cpp
    Dialect/Vox/IR/StopGradient.cpp
    Dialect/Vox/IR/Substr.cpp
    Dialect/Vox/IR/VoxDialect.cpp
    Dialect/Vox/IR/VoxOps.cpp
    Dialect/Vox/IR/Window.cpp
  LINK Vox::Utils)

vox_tablegen(include/vox/Dialect/Vox/Transforms/Passes.td
  .h.inc "-gen-pass-decls -name VoxDialect")
vox_library(Transforms
  SOURCES Dialect/Vox/Transforms/InferShapes.cpp
  LINK Vox::Dialect)

vox_tablegen(lib/Dialect/Runtime/RuntimeOps.td
  .h.inc -gen-op-decls .cpp.inc -gen-op-defs
  Dialect.h.inc -gen-dialect-decls Dialect.cpp.inc -gen-dialect-defs)
vox_library(RuntimeDialect
  SOURCES Dialect/Runtime/Runtime.cpp)

vox_tablegen(lib/Dialect/Kernel/KernelOps.td
  .h.inc -gen-op-decls .cpp.inc -gen-op-defs
  Dialect.h.inc -gen-dialect-decls Dialect.cpp.inc -gen-dialect-defs
  Enums.h.inc -gen-enum-decls Enums.cpp.inc -gen-enum-defs
  Attrs.h.inc -gen-attrdef-decls Attrs.cpp.inc -gen-attrdef-defs)
vox_library(KernelDialect
  SOURCES
    Dialect/Kernel/KernelDialect.cpp
    Dialect/Kernel/KernelOps.cpp
    Dialect/Kernel/Schedule.cpp)

vox_library(Arrays
  SOURCES
    Arrays/ArrayBuilder.cpp
    Arrays/Broadcast.cpp
    Arrays/Contract.cpp
    Arrays/Formulas.cpp
    Arrays/Layout.cpp
    Arrays/Reduce.cpp
    Arrays/Reshape.cpp
    Arrays/Slice.cpp
  LINK Vox::Dialect Vox::RuntimeDialect)

vox_tablegen(lib/Conversion/Passes.td
  .h.inc "-gen-pass-decls -name VoxConversion")
vox_library(Conversion
  SOURCES
    Conversion/Checks/ChecksToAsserts.cpp
    Conversion/Checks/DropRepeatedChecks.cpp
    Conversion/Checks/IndexingMaps.cpp
    Conversion/Checks/InsertChecks.cpp
    Conversion/TFToVox/BytesOps.cpp
    Conversion/TFToVox/ChannelOps.cpp
    Conversion/TFToVox/ControlOps.cpp
    Conversion/TFToVox/Convolution.cpp
    Conversion/TFToVox/ConvolutionOps.cpp
    Conversion/TFToVox/DiagonalOps.cpp
    Conversion/TFToVox/ElementwiseOps.cpp
    Conversion/TFToVox/Export.cpp
    Conversion/TFToVox/Geometry.cpp
    Conversion/TFToVox/Headers.cpp
    Conversion/TFToVox/ImportFunctions.cpp
    Conversion/TFToVox/Importer.cpp
    Conversion/TFToVox/IndexOps.cpp
    Conversion/TFToVox/LayoutOps.cpp
    Conversion/TFToVox/PoolOps.cpp
    Conversion/TFToVox/ProductOps.cpp
    Conversion/TFToVox/ReductionOps.cpp
    Conversion/TFToVox/ShapeOps.cpp
    Conversion/TFToVox/SliceOps.cpp
    Conversion/TFToVox/Unroll.cpp
    Conversion/Upstream/DecomposeOps.cpp
    Conversion/Upstream/ExpandAffine.cpp
    Conversion/Upstream/ExpandScalars.cpp
    Conversion/Upstream/IsolateWrapping.cpp
    Conversion/Upstream/Regularize.cpp
    Conversion/Upstream/RegularizeLinalg.cpp
    Conversion/Upstream/ResolveSizes.cpp
    Conversion/Upstream/SinkTransposes.cpp
    Conversion/Upstream/VerifyProgram.cpp
    Conversion/VoxToLinalg/Adjoints.cpp
    Conversion/VoxToLinalg/DecodeRaw.cpp
    Conversion/VoxToLinalg/Diagonals.cpp
    Conversion/VoxToLinalg/LowerOps.cpp
    Conversion/VoxToLinalg/Pad.cpp
    Conversion/VoxToLinalg/Patches.cpp
    Conversion/VoxToLinalg/Pools.cpp
    Conversion/VoxToLinalg/Signless.cpp
    Conversion/VoxToLinalg/Strings.cpp
    Conversion/VoxToLinalg/Windows.cpp
  LINK Vox::Arrays)

vox_tablegen(lib/Differentiation/Interfaces.td
  .h.inc -gen-op-interface-decls .cpp.inc -gen-op-interface-defs)
vox_tablegen(lib/Differentiation/Passes.td
  .h.inc "-gen-pass-decls -name VoxDifferentiation")
vox_library(Differentiation
  SOURCES
    Differentiation/AddVjp.cpp
    Differentiation/ControlRules.cpp
    Differentiation/ElementwiseRules.cpp
    Differentiation/LinalgLoops.cpp
    Differentiation/LinalgRule.cpp
    Differentiation/Read.cpp
    Differentiation/Reductions.cpp
    Differentiation/Reverse.cpp
    Differentiation/TensorRules.cpp
    Differentiation/Transpose.cpp
    Differentiation/Vjps.cpp
    Differentiation/VoxRules.cpp
  LINK Vox::Conversion)

vox_tablegen(lib/Codegen/Passes.td
  .h.inc "-gen-pass-decls -name VoxCodegen")
vox_library(Codegen
  SOURCES
    Codegen/ABI/Destinations.cpp
    Codegen/ABI/Entries.cpp
    Codegen/ABI/PruneShapes.cpp
    Codegen/Analysis/Buffer.cpp
    Codegen/Analysis/EqualSizes.cpp
    Codegen/Analysis/Index.cpp
    Codegen/Analysis/March.cpp
    Codegen/Analysis/Nest.cpp
    Codegen/Analysis/Partials.cpp
    Codegen/Analysis/Product.cpp
    Codegen/Analysis/Reach.cpp
    Codegen/Analysis/Run.cpp
    Codegen/Analysis/StageGraph.cpp
    Codegen/Analysis/Sweep.cpp
    Codegen/Buffers/Aliasing.cpp
    Codegen/Buffers/DropEmpty.cpp
    Codegen/Device/PassPointers.cpp
    Codegen/Device/Placement.cpp
    Codegen/Device/SinkReads.cpp
    Codegen/Device/Transfers.cpp
    Codegen/Emit/BodyEmitter.cpp
    Codegen/Emit/CPU/EmitCpu.cpp
    Codegen/Emit/CPU/Jam.cpp
    Codegen/Emit/CPU/NestEmitter.cpp
    Codegen/Emit/CPU/PanelFunction.cpp
    Codegen/Emit/CPU/ProductEmitter.cpp
    Codegen/Emit/CPU/ResultWriter.cpp
    Codegen/Emit/CPU/StepEmitter.cpp
    Codegen/Emit/CPU/Threads.cpp
    Codegen/Emit/EmitKernels.cpp
    Codegen/Emit/GPU/AlignAccesses.cpp
    Codegen/Emit/GPU/EmitGpu.cpp
    Codegen/Emit/GPU/ItemAccesses.cpp
    Codegen/Emit/GPU/ItemEmitter.cpp
    Codegen/Emit/GPU/ItemGraph.cpp
    Codegen/Emit/GPU/Launcher.cpp
    Codegen/Emit/GPU/MarchEmitter.cpp
    Codegen/Emit/GPU/ProductKernel.cpp
    Codegen/Emit/GPU/TeamEmitter.cpp
    Codegen/Emit/GPU/Totals.cpp
    Codegen/Emit/Guards.cpp
    Codegen/Emit/HeldVector.cpp
    Codegen/Emit/IndexBuilder.cpp
    Codegen/Emit/Loads.cpp
    Codegen/Emit/Memory.cpp
    Codegen/Emit/MergeKernels.cpp
    Codegen/Emit/Outline.cpp
    Codegen/Emit/Reductions.cpp
    Codegen/Emit/ToAffineLoops.cpp
    Codegen/Form/FoldWeights.cpp
    Codegen/Form/FormKernels.cpp
    Codegen/Form/Fuse.cpp
    Codegen/Form/Gather.cpp
    Codegen/Form/InvertCounts.cpp
    Codegen/Form/LinalgBody.cpp
    Codegen/Form/MergeSiblings.cpp
    Codegen/Form/PackProducts.cpp
    Codegen/Form/ReadPattern.cpp
    Codegen/Form/Recompute.cpp
    Codegen/Form/SeparateTerms.cpp
    Codegen/Form/SplitReductions.cpp
    Codegen/Form/SplitWindows.cpp
    Codegen/Form/StageReductions.cpp
    Codegen/Form/TabulateCounts.cpp
    Codegen/Form/ToGatherForm.cpp
    Codegen/Form/Unswitch.cpp
    Codegen/Form/Views.cpp
    Codegen/Form/Waits.cpp
    Codegen/LLVM/ConvertToLLVM.cpp
    Codegen/LLVM/DeviceToLLVM.cpp
    Codegen/LLVM/ExpandMath.cpp
    Codegen/LLVM/Functions.cpp
    Codegen/LLVM/Halves.cpp
    Codegen/LLVM/KernelsToBinary.cpp
    Codegen/LLVM/LowerExpandShape.cpp
    Codegen/LLVM/LowerRuntime.cpp
    Codegen/LLVM/ShareToLLVM.cpp
    Codegen/LLVM/TargetMachine.cpp
    Codegen/Schedule/ChooseSchedule.cpp
    Codegen/Schedule/CpuCost.cpp
    Codegen/Schedule/CpuPlanner.cpp
    Codegen/Schedule/CpuProducts.cpp
    Codegen/Schedule/CpuTiles.cpp
    Codegen/Schedule/CpuTraffic.cpp
    Codegen/Schedule/Cuts.cpp
    Codegen/Schedule/Explain.cpp
    Codegen/Schedule/GpuMarches.cpp
    Codegen/Schedule/GpuPlanner.cpp
    Codegen/Schedule/Machine.cpp
    Codegen/Schedule/MarchCost.cpp
    Codegen/Schedule/Vectors.cpp
  LINK Vox::KernelDialect Vox::RuntimeDialect Vox::Utils)

vox_tablegen(lib/Blocks/Passes.td
  .h.inc "-gen-pass-decls -name VoxBlocks")
vox_library(Blocks
  SOURCES
    Blocks/BlockEmitter.cpp
    Blocks/BlockGraph.cpp
    Blocks/Bounds.cpp
    Blocks/CutBlocks.cpp
    Blocks/ExposeReductions.cpp
    Blocks/Motion.cpp
    Blocks/Pieces.cpp
    Blocks/SpellAsReads.cpp
    Blocks/SweepFunctions.cpp
  LINK Vox::Codegen)

vox_library(Pipelines
  SOURCES Pipelines/InitAll.cpp Pipelines/Pipelines.cpp
  LINK Vox::Blocks Vox::Differentiation Vox::Transforms)

vox_library(CAPI
  SOURCES CAPI/Vox.cpp
  LINK Vox::Pipelines)

if(NOT VOX_BUILD_COMPILER AND NOT VOX_BUILD_TOOLS)
  return()
endif()

add_subdirectory(Runtime)
vox_library(Target
  SOURCES
    Target/ArgShapes.cpp
    Target/Emulation.cpp
    Target/Exports.cpp
    Target/Header.cpp
    Target/LinkRuntime.cpp
    Target/Lowering.cpp
    Target/MachineCode.cpp
    Target/Signature.cpp
  LINK Vox::Pipelines)
add_dependencies(VoxTarget VoxRuntime)
target_include_directories(VoxTarget SYSTEM PUBLIC ${VOX_DLPACK_INCLUDE_DIR})
target_compile_definitions(VoxTarget PRIVATE VOX_CLANG="${VOX_CLANG}")

vox_library(Compiler
  SOURCES
    CAPI/Compiler.cpp
    Compiler/Cache.cpp
    Compiler/Executable.cpp
    Compiler/MemoryPool.cpp
    Compiler/Program.cpp
    Compiler/Source.cpp
    $<TARGET_OBJECTS:VoxSharedRuntime>
  LINK Vox::Target ${CMAKE_DL_LIBS})
target_compile_definitions(VoxCompiler PRIVATE VOX_VERSION="${PROJECT_VERSION}")
add_dependencies(VoxCompiler VoxCudaEmulator)

if(NOT VOX_BUILD_TOOLS)
  return()
endif()

vox_library(Tracing INTERNAL
  SOURCES
    Tracing/ArrayRules.cpp
    Tracing/ProgramRules.cpp
    Tracing/Results.cpp
    Tracing/Trace.cpp
    Tracing/UfuncRules.cpp
  LINK Vox::Compiler)

vox_library(Tools INTERNAL
  SOURCES
    Tools/CompileTool.cpp
    Tools/Device.cpp
    Tools/Inputs.cpp
    Tools/Npy.cpp
    Tools/OptTool.cpp
    Tools/OutputFiles.cpp
    Tools/RunTool.cpp
    Tools/Tensor.cpp
  LINK Vox::Compiler)
target_compile_definitions(VoxTools PUBLIC VOX_VERSION="${PROJECT_VERSION}")
if(VOX_SANITIZE)
  set_source_files_properties(Tools/Npy.cpp Target/ArgShapes.cpp PROPERTIES
    COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)
endif()
