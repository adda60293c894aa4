//===- Passes.td - From linalg to machine-level code ----------------------===//

#ifndef VOX_LIB_CODEGEN_PASSES_TD
#define VOX_LIB_CODEGEN_PASSES_TD

include "mlir/Pass/PassBase.td"

def SplitEntriesPass : Pass<"vox-split-entries", "ModuleOp"> {
  let summary = "Give each public function a twin that computes only shapes";
  let description = [{
    Each public `@f` becomes `@f.run` and `@f.shapes`, which returns the sizes
    of all results in one tensor. Scalar arguments and results become rank-0
    tensors, and arguments of i1 become bytes, of which any but 0 is true.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "tensor::TensorDialect"];
}

def PruneShapeFunctionsPass : Pass<"vox-prune-shape-functions", "ModuleOp"> {
  let summary = "Drop from each @f.shapes the checks that need computed data";
  let description = [{
    A caller asks for the results' shapes before it has buffers for them, so
    that has to be cheap. The checks that go here still run in the function
    itself.
  }];
}

//===----------------------------------------------------------------------===//
// Forming kernels
//===----------------------------------------------------------------------===//

def PackProductsPass : Pass<"vox-pack-products", "func::FuncOp"> {
  let summary = "Give each contraction the form that is computed in blocks";
  let description = [{
    A contraction is any linalg op, named or generic, that adds up products of
    two inputs in f32 or f64: a matrix product, an einsum or a convolution. One
    input is copied into panels that suit the processor's registers. So

    ```
    y[i, j] = sum(a[i, k] * b[k, j])
    ```

    becomes

    ```
    panels[p, k, l] = b[k, 16 * p + l]
    y[i, j] = sum(a[i, k] * panels[j / 16, k, j % 16])
    ```

    A contraction is left as it is if it is small, or if only a few of its
    elements are used.
  }];
  let options = [
    Option<"triple", "triple", "std::string", "",
           "The target (default: this host)">,
    Option<"cpu", "cpu", "std::string", "",
           "The processor (default: this host's)">,
    Option<"isForGpu", "gpu", "bool", "false",
           "Whether the panels are for a GPU's tiles instead">];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];
}

def SplitWindowsPass : Pass<"vox-split-windows", "func::FuncOp"> {
  let summary = "Take pools one axis at a time, and long windows by blocks";
  let description = [{
    A pool is any linalg op, named or generic, that folds windows of one input
    with an associative op. Transposes and pads in front of it are looked
    through, so that the partial results keep the layout of the source.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];
}

def SeparateTermsPass : Pass<"vox-separate-terms", "func::FuncOp"> {
  let summary = "Give a reduction of windows the form that a GPU's march ends in";
  let description = [{
    A linalg op that reduces several dimensions of a formula of windows becomes
    three. So

    ```
    y[n] = sum(f(x)[n, i, j])
    ```

    becomes

    ```
    terms[n, i, j] = f(x)[n, i, j]
    partials[n, 0, 0, p] = the sum of the p-th run of terms[n]
    y[n] = sum(partials[n, 0, 0, p])
    ```

    The second is marked `vox.partial`, which lets a schedule deal out the terms
    by tiles instead.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];
}

def StageReductionsPass : Pass<"vox-stage-reductions", "func::FuncOp"> {
  let summary = "Take long reductions by parts";
  let description = [{
    A linalg op that reduces dimensions with an associative op becomes one that
    reduces a row or a block of rows, and one that combines those parts.
  }];
  let options = [
    Option<"withBlocks", "blocks", "bool", "true",
           "Whether a single long loop is cut into blocks">];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];
}

def ToGatherFormPass : Pass<"vox-to-gather-form", "func::FuncOp"> {
  let summary = "Spell each tensor computation as a function of its position";
  let description = [{
    Rewrites linalg ops, pads, concatenations and returned views into the form
    that Analysis/Nest.h describes, and makes their reads look through slices
    and reshapes.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "scf::SCFDialect", "tensor::TensorDialect"];
}

def FoldWeightsPass : Pass<"vox-fold-weights", "func::FuncOp"> {
  let summary = "Compute now what a model computes from its weights alone";
  let description = [{
    In a function with a product, an op in gather form that reads only constants
    becomes a constant: the panels of a filter, or `gamma * rsqrt(variance)`.
    A broadcast doesn't, nor does arithmetic on more than 65,536 elements.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "math::MathDialect", "tensor::TensorDialect"];
}

def TabulateCountsPass : Pass<"vox-tabulate-counts", "func::FuncOp"> {
  let summary = "Look up a float that is a product of functions of one index each";
  let description = [{
    In an op in gather form, `sitofp(f(h) * g(w))` becomes `F[h] * G[w]`, where
    that is exact. Other compilers spell the divisor of a padded mean so.
  }];
  let dependentDialects = ["arith::ArithDialect", "tensor::TensorDialect"];
}

def UnswitchPass : Pass<"vox-unswitch", "func::FuncOp"> {
  let summary = "Take once, around a graph, the branches that all elements share";
  let description = [{
    The graph gets one version for when all such conditions hold, as they do if
    no dynamic size is broadcast, and one for any other case.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "scf::SCFDialect", "tensor::TensorDialect"];
}

def RecomputePass : Pass<"vox-recompute", "func::FuncOp"> {
  let summary = "Repeat the ops whose results would have to outlast a large reduction";
  let description = [{
    The gradient of `log(mean(ssim))` needs the five moments of each window, and
    can't start until the mean is known. It gets its own copy of the ops that
    compute them, so that each of the two passes reads only the inputs. That is
    done where it saves memory, and takes no longer than stores and loads.
  }];
}

def FusePass : Pass<"vox-fuse", "func::FuncOp"> {
  let summary = "Inline ops in gather form into their readers, where that pays";
  let description = [{
    Copies go first, then what has one reader, and then what is cheaper to
    compute again than to keep. Each op that is left gets buffers of its own.
  }];
  let options = [
    Option<"hasWideVectors", "wide-vectors", "bool", "true",
           "Whether taps along a row cost shuffles, as they do on a CPU">];
  let dependentDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "tensor::TensorDialect"];
}

def MergeSiblingsPass : Pass<"vox-merge-siblings", "func::FuncOp"> {
  let summary = "Let ops in gather form that read the same share one loop";
  let description = [{
    Ops of one shape become one op with several results, if they have a source
    in common or read each other's elements in place. Their windows are joined.
  }];
}

def FormKernelsPass : Pass<"vox-form-kernels", "func::FuncOp"> {
  let summary = "Turn bufferized ops in gather form into graphs of stages";
  let description = [{
    Each stretch of such ops becomes a `vox_kernel.graph`. A buffer that nothing
    else uses goes, and its stage is read instead. If the function has
    `vox_kernel.schedules`, those go to its kernels in order. An empty one is
    left to be chosen.
  }];
  let options = [
    Option<"takesCopies", "copies", "bool", "true",
           "Whether a large memref.copy becomes a kernel too">];
  let dependentDialects = [
    "kernel::KernelDialect", "linalg::LinalgDialect", "memref::MemRefDialect",
    "scf::SCFDialect", "tensor::TensorDialect"];
}

def InvertCountsPass : Pass<"vox-invert-counts", "ModuleOp"> {
  let summary = "Multiply a kernel's sums by the reciprocals of their counts";
  let description = [{
    Where a stage divides a sum by a whole number, and the processor has fused
    multiply-adds, `x / n` becomes `fma(x, high, x * low)`. The two parts of
    `1 / n` make that round as the division does. On a GPU they start from the
    card's own reciprocal, so a count that varies costs no division at all.
  }];
  let options = [
    Option<"triple", "triple", "std::string", "",
           "The target (default: this host)">,
    Option<"cpu", "cpu", "std::string", "",
           "The processor (default: this host's)">,
    Option<"isForGpu", "gpu", "bool", "false",
           "Whether it is for a GPU instead, all of which have them">];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
}

//===----------------------------------------------------------------------===//
// Choosing schedules
//===----------------------------------------------------------------------===//

def ChooseCpuSchedulePass : Pass<"vox-choose-cpu-schedule", "ModuleOp"> {
  let summary = "Give each kernel that has no schedule one for a CPU";
  let description = [{
    Cuts the graph into sweeps, and chooses their tiles, rings and vectors, by a
    model of the processor that Schedule/Machine.h describes.
  }];
  let options = [
    Option<"triple", "triple", "std::string", "",
           "The target (default: this host)">,
    Option<"cpu", "cpu", "std::string", "",
           "The processor (default: this host's)">,
    Option<"useThreads", "threads", "bool", "true",
           "Whether to use threads">];
}

def ChooseGpuSchedulePass : Pass<"vox-choose-gpu-schedule", "ModuleOp"> {
  let summary = "Give each kernel that has no schedule one for a GPU";
  let description = [{
    Cuts the graph into sweeps whose tiles fit into a block's shared memory and
    registers. A sweep with overlapping windows marches along one of them, a
    long row is reduced by a warp, and a product gets blocks.
  }];
}

def ExplainPass : Pass<"vox-explain", "ModuleOp"> {
  let summary = "Report each pass over memory, in the order that they run in";
  let description = [{
    A remark gives what a sweep of a scheduled kernel reads and writes, and says
    if it stands in for others. So does one for each op that is left to plain
    loops. The IR doesn't change.
  }];
}

//===----------------------------------------------------------------------===//
// Emitting
//===----------------------------------------------------------------------===//

def EmitCpuPass : Pass<"vox-emit-cpu", "ModuleOp"> {
  let summary = "Turn scheduled kernels into tiled, vector, threaded loops";
  let description = [{
    Follows each schedule as it is written, or fails.
  }];
  let options = [
    Option<"triple", "triple", "std::string", "",
           "The target, for its byte order (default: this host)">];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "memref::MemRefDialect",
    "omp::OpenMPDialect", "rt::RuntimeDialect", "scf::SCFDialect",
    "vector::VectorDialect"];
}

def MergeKernelsPass : Pass<"vox-merge-kernels", "ModuleOp"> {
  let summary = "Keep one of each set of identical kernels";
  let description = [{
    A kernel takes its tensors as arguments, weights included. So the layers of a
    model that have the same shapes get the same code, which LLVM then compiles
    once. Upstream's `--duplicate-function-elimination` would merge entries too.
  }];
}

def EmitGpuPass : Pass<"vox-emit-gpu", "ModuleOp"> {
  let summary = "Turn scheduled kernels into GPU functions and their launches";
  let description = [{
    Follows each schedule as it is written, or fails. A sweep is one launch, and
    with steps it is a march. The host tests once whether the sweep's tensors
    are aligned and fit 32-bit indices, and launches a second kernel if not.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "gpu::GPUDialect", "math::MathDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "ub::UBDialect",
    "vector::VectorDialect"];
}

//===----------------------------------------------------------------------===//
// Buffers, devices and LLVM
//===----------------------------------------------------------------------===//

def DropEmptyPass : Pass<"vox-drop-empty", "ModuleOp"> {
  let summary = "Remove views, pads and concatenations of no elements";
  let description = [{
    They bufferize to a `memref.subview` that fails to verify, because its offset
    isn't inside its source. Upstream also mistypes a collapse of 0 with a
    dynamic size.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "tensor::TensorDialect"];
}

def ProtectArgumentsPass : Pass<"vox-protect-arguments", "ModuleOp"> {
  let summary = "Keep bufferization from writing into a caller's arguments";
  let description = [{
    Marks each tensor argument as not writable. Only a function that is no entry
    may say otherwise.
  }];
  let dependentDialects = ["bufferization::BufferizationDialect"];
}

def LimitAliasingPass : Pass<"vox-limit-aliasing", "func::FuncOp"> {
  let summary = "Cut long chains of updates, so that they bufferize quickly";
  let description = [{
    One-shot bufferization takes time with the cube of the number of tensors
    that share a buffer. Every few updates, the buffer is handed over to a new
    tensor that the analysis knows nothing about, with no copy.
  }];
  let dependentDialects = ["bufferization::BufferizationDialect"];
}

def SeparateCopiesPass : Pass<"vox-separate-copies", "func::FuncOp"> {
  let summary = "Copy through a new buffer where source and target may overlap";
  let description = [{
    A slice that is inserted into its own source bufferizes to such a copy.
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect"];
}

def PassDestinationsPass : Pass<"vox-pass-destinations", "ModuleOp"> {
  let summary = "Make entries compute their results in the caller's buffers";
  let description = [{
    The buffer takes the place of the result's allocation: in the function, in
    each branch of an `scf.if`, or in the last turn of an `scf.for`. Any other
    result is copied.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "memref::MemRefDialect", "scf::SCFDialect"];
}

def ToAffineLoopsPass : Pass<"vox-to-affine-loops", "func::FuncOp"> {
  let summary = "Lower linalg to affine loops, or scf loops where it must";
  let description = [{
    This is the whole code generator of the reference target, and takes what no
    kernel did on the others. A `memref.copy` becomes loops too.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "linalg::LinalgDialect", "memref::MemRefDialect",
    "scf::SCFDialect"];
}

def SinkReadsPass : Pass<"vox-sink-reads", "func::FuncOp"> {
  let summary = "Move scalars that only kernels need into those kernels";
  let description = [{
    The host would have to wait for the device to read one.
  }];
}

def SplitReductionsPass : Pass<"vox-split-reductions", "func::FuncOp"> {
  let summary = "Share a long reduction with few results among many threads";
  let description = [{
    For a GPU: a loop over `i` becomes a stage of partial results, one for each
    `i` modulo the threads, and a short loop that combines them. A row of
    adjacent elements is left whole, unless it is too long for one warp.
  }];
  let dependentDialects = ["bufferization::BufferizationDialect"];
}

def CopyEscapingPass : Pass<"vox-copy-escaping", "func::FuncOp"> {
  let summary = "Copy the host's buffers that control flow mixes with others";
  let description = [{
    A value that control flow chooses has to be on one side of the bus. So a
    buffer that starts on the host is replaced there by a copy, which is free to
    be placed.
  }];
}

def InsertTransfersPass : Pass<"vox-insert-transfers", "func::FuncOp"> {
  let summary = "Place each buffer and op on the host or the device, and copy between them";
  let description = [{
    Afterward, an op is a kernel if it is in gather form, and an allocation is
    on the device if it has `vox.device`. With `keeps-constants`, a kernel reads
    a constant through a `memref.get_global` with that mark, which stands for a
    copy that the runtime keeps on the device.
  }];
  let options = [
    Option<"keepsConstants", "keeps-constants", "bool", "false",
           "Upload each constant once, and not on each call">];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "rt::RuntimeDialect"];
}

def AlignAccessesPass : Pass<"vox-align-accesses", "gpu::GPUModuleOp"> {
  let summary = "Test the alignment of each vector access, and split it if it fails";
  let description = [{
    A GPU faults on a wide access that isn't aligned, and a caller's tensors
    need only the alignment of their elements. An access that states its
    alignment is left alone. In a buffer that is known to be aligned, only the
    index is tested, which LLVM can mostly decide.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "memref::MemRefDialect", "scf::SCFDialect"];
}

def PassPointersPass : Pass<"vox-pass-pointers", "ModuleOp"> {
  let summary = "Pass each buffer to its kernel as a bare pointer";
  let description = [{
    A memref's descriptor would take 40 of the 4096 bytes that a kernel's
    parameters may have. The buffers must be flat, and the kernel must not ask
    for their sizes. If the parameters still don't fit, the last of them go
    through a table in device memory.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "memref::MemRefDialect",
    "rt::RuntimeDialect"];
}

def KernelsToBinaryPass : Pass<"vox-kernels-to-binary", "ModuleOp"> {
  let summary = "Compile each gpu.module through NVVM to a gpu.binary of PTX";
  let description = [{
    Lowers the kernels to LLVM, links libdevice's functions into them and
    optimizes them. The driver compiles the PTX for its card.
  }];
  let options = [
    Option<"arch", "arch", "std::string", "\"sm_75\"", "The GPU architecture">,
    Option<"emulate", "emulate", "bool", "false",
           "Stop at LLVM bitcode, for the emulator">];
}

def LowerExpandShapePass : Pass<"vox-lower-expand-shape", "ModuleOp"> {
  let summary = "Turn memref.expand_shape into memref.reinterpret_cast";
  let description = [{
    `--expand-strided-metadata` works out the new sizes by division, which
    crashes on two dynamic sizes in one group, and divides by a size of zero.
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def ExpandMathPass : Pass<"vox-expand-math", "ModuleOp"> {
  let summary = "Expand the arithmetic that LLVM would leave to a library";
  let description = [{
    A compiled library needs only the C library. With `approximate`, functions
    such as `math.log` become polynomials, and f16 is converted with integer
    vectors where the processor has no instruction for that.
  }];
  let options = [
    Option<"approximate", "approximate", "bool", "false",
           "Use vector code in place of a CPU's library calls">,
    Option<"triple", "triple", "std::string", "",
           "The target of that (default: this host)">,
    Option<"cpu", "cpu", "std::string", "",
           "Its processor (default: this host's)">];
  let dependentDialects = [
    "arith::ArithDialect", "math::MathDialect", "scf::SCFDialect",
    "vector::VectorDialect"];
}

def OutlineLoopsPass : Pass<"vox-outline-loops", "ModuleOp"> {
  let summary = "Give each loop of a long function a function of its own";
  let description = [{
    Lowering loops to branches, and LLVM's analyses of them, take time with the
    square of their number in one function.
  }];
  let options = [
    Option<"maxLoops", "max-loops", "unsigned", "64",
           "The most loops that a function keeps">];
}

def ConvertToLLVMPass : Pass<"vox-convert-to-llvm", "ModuleOp"> {
  let summary = "Convert everything but vox_rt ops to the LLVM dialect";
  let description = [{
    Runs upstream's conversions for the dialects that the pipelines leave, in
    one pass.
  }];
  let dependentDialects = ["LLVM::LLVMDialect", "rt::RuntimeDialect"];
}

def LowerRuntimePass : Pass<"vox-lower-runtime", "ModuleOp"> {
  let summary = "Lower checks, allocation and the thread count to calls";
  let description = [{
    In a module with entries, each function gets the context of
    Runtime/Context.h, counts its calls, and returns as soon as there is an error.
    In any other
    module, an error is printed and ends the process.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

#endif // VOX_LIB_CODEGEN_PASSES_TD
