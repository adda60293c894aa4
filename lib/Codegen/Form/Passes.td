//===- Passes.td - Forming kernels ----------------------------------------===//

#ifndef VOX_LIB_CODEGEN_FORM_PASSES_TD
#define VOX_LIB_CODEGEN_FORM_PASSES_TD

include "mlir/Pass/PassBase.td"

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

def SplitReductionsPass : Pass<"vox-split-reductions", "func::FuncOp"> {
  let summary = "Share a long reduction with few results among many threads";
  let description = [{
    For a GPU: a loop over `i` becomes a stage of partial results, one for each
    `i` modulo the threads, and a short loop that combines them. A row of
    adjacent elements is left whole, unless it is too long for one warp.
  }];
  let dependentDialects = ["bufferization::BufferizationDialect"];
}

#endif // VOX_LIB_CODEGEN_FORM_PASSES_TD
