//===- Passes.td - Forming kernels ----------------------------------------===//

#ifndef VOX_LIB_CODEGEN_FORM_PASSES_TD
#define VOX_LIB_CODEGEN_FORM_PASSES_TD

include "mlir/Pass/PassBase.td"

def PackProductsPass : Pass<"vox-pack-products", "func::FuncOp"> {
  let summary = "Pack one factor of each contraction into panels";
  let description = [{
    A contraction is any linalg op, named or generic, that adds up products of
    two inputs in f32 or f64: a matrix product, an einsum or a convolution. It
    runs fastest with a block of its sums in registers. This pass cuts the
    columns of one factor into panels as wide as that block, and copies each
    panel so that its elements lie in the order in which they are multiplied.
    The contraction then reads the panels, which is the form that the schedulers
    recognize as a product.

    A contraction is left as it is if it is too small to repay the copy, or if
    only a few of its elements are used, as of a diagonal.

    Before:

    ```mlir
    func.func @main(%a: tensor<64x32xf32>, %b: tensor<32x128xf32>)
        -> tensor<64x128xf32> {
      %zeros = arith.constant dense<0.0> : tensor<64x128xf32>
      %y = linalg.matmul ins(%a, %b : tensor<64x32xf32>, tensor<32x128xf32>)
          outs(%zeros : tensor<64x128xf32>) -> tensor<64x128xf32>
      return %y : tensor<64x128xf32>
    }
    ```

    After `--vox-pack-products=gpu`:

    ```mlir
    func.func @main(%a: tensor<64x32xf32>, %b: tensor<32x128xf32>) -> ... {
      ...
      %panels = linalg.generic ... {
      ^bb0(%out: f32):
        %panel = linalg.index 0 : index
        %k = linalg.index 1 : index
        %lane = linalg.index 2 : index
        ...
        %start = arith.muli %panel, %c64 : index
        %j = arith.addi %start, %lane : index
        ...
        %element = tensor.extract %b[%k, %j] : tensor<32x128xf32>
        linalg.yield %element : f32
      } -> tensor<2x32x64xf32>
      ...
      %y = linalg.generic ... {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %j = linalg.index 1 : index
        ...
        %sum = scf.for %k = %c0 to %c32 step %c1 iter_args(...) -> (f32) {
          ...
          %left = tensor.extract %a[%i, %k] : tensor<64x32xf32>
          ...
          %lane = arith.remui %j, %c64 : index
          %panel = arith.divui %j, %c64 : index
          %right = tensor.extract %panels[%panel, %k, %lane] : tensor<2x32x64xf32>
          %term = arith.mulf %left, %right : f32
          ...
        }
        linalg.yield %sum : f32
      } -> tensor<64x128xf32>
      return %y : tensor<64x128xf32>
    }
    ```
  }];
  let options = [
    Option<"triple", "triple", "std::string", "",
           "The target (default: this host)">,
    Option<"cpu", "cpu", "std::string", "",
           "The processor (default: this host's)">,
    Option<"isForGpu", "gpu", "bool", "false",
           "Make panels for a GPU, and not for that processor">];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];
}

def SplitWindowsPass : Pass<"vox-split-windows", "func::FuncOp"> {
  let summary = "Split pools by axis, and long windows into shorter ones";
  let description = [{
    A pool is any linalg op, named or generic, that reduces windows of one input
    with an associative op. It becomes one reduction for each axis, since a
    window of 7x7x7 has 343 taps, and three windows of 7 have 21. Transposes and
    pads in front of it are looked through, so that the partial results keep the
    source's layout.

    Along one axis, a window that reads each element 12 times or more is built
    from windows of 4, 16, 64 and so on, each made of four of the last. A window
    of 39 is two of 16, one of 4, and three elements. A window under 16 is built
    from windows of 3. Unlike a sliding sum, this subtracts nothing, so it suits
    maxima too, and a NaN stays in the windows that hold it.

    Before:

    ```mlir
    func.func @main(%x: tensor<1x10x10x1xf32>, %init: tensor<1x8x8x1xf32>)
        -> tensor<1x8x8x1xf32> {
      %window = tensor.empty() : tensor<3x3xf32>
      %y = linalg.pooling_nhwc_max
          ins(%x, %window : tensor<1x10x10x1xf32>, tensor<3x3xf32>)
          outs(%init : tensor<1x8x8x1xf32>) -> tensor<1x8x8x1xf32>
      return %y : tensor<1x8x8x1xf32>
    }
    ```

    After `--vox-split-windows`:

    ```mlir
    func.func @main(%x: tensor<1x10x10x1xf32>, %init: tensor<1x8x8x1xf32>) -> ... {
      ...
      %down = linalg.generic {
          indexing_maps = [affine_map<(...) -> (d0, d1 + d4, d2, d3)>, ...], ...}
          ins(%x, ...) outs(...) {
        ...
      } -> tensor<1x8x10x1xf32>
      ...
      %across = linalg.generic {
          indexing_maps = [affine_map<(...) -> (d0, d1, d2 + d4, d3)>, ...], ...}
          ins(%down, ...) outs(...) {
        ...
      } -> tensor<1x8x8x1xf32>
      %y = linalg.generic {...} ins(%across : ...) outs(%init : ...) {
        ...
      } -> tensor<1x8x8x1xf32>
      return %y : tensor<1x8x8x1xf32>
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];
}

def SeparateTermsPass : Pass<"vox-separate-terms", "func::FuncOp"> {
  let summary =
    "Give a reduction of windows the form that a GPU's march can end in";
  let description = [{
    In a loss such as `sum(f(windows))`, a GPU's thread blocks should divide the
    many terms among them, and not the few results. So a linalg op that reduces
    two or more dimensions of a formula of windows becomes three ops: the terms,
    partial results that each combine a stretch of the terms, and a reduction of
    those.

    The second op is marked `vox.partial`, which says that only the combination
    of its last dimension matters. A schedule may therefore give each partial
    result the terms of one tile instead, and then the terms are never stored.

    Before:

    ```mlir
    func.func @main(%x: tensor<64x66x1xf32>, %lowest: tensor<64x64x1xf32>,
                    %init: tensor<1xf32>) -> tensor<1xf32> {
      %window = tensor.empty() : tensor<3xf32>
      %peaks = linalg.pooling_nwc_max
          ins(%x, %window : tensor<64x66x1xf32>, tensor<3xf32>)
          outs(%lowest : tensor<64x64x1xf32>) -> tensor<64x64x1xf32>
      %y = linalg.reduce { arith.addf } ins(%peaks : tensor<64x64x1xf32>)
          outs(%init : tensor<1xf32>) dimensions = [0, 1]
      return %y : tensor<1xf32>
    }
    ```

    After `--vox-separate-terms`:

    ```mlir
    func.func @main(...) -> tensor<1xf32> {
      ...
      %peaks = linalg.pooling_nwc_max ...
      ...
      %terms = linalg.generic ... attrs = {vox.gather} {
        ...
        %peak = tensor.extract %peaks[...] : tensor<64x64x1xf32>
        ...
      } -> tensor<64x64x1xf32>
      ...
      %partials = linalg.generic ... attrs = {vox.gather, vox.partial} {
        ...
        %sum = scf.for %k = %c0 to %c1024 step %c1 iter_args(...) -> (f32) {
          ...
          %term = tensor.extract %terms[...] : tensor<64x64x1xf32>
          ...
        }
        linalg.yield %sum : f32
      } -> tensor<1x1x1x4xf32>
      %y = linalg.generic {..., iterator_types = ["parallel", "reduction"]}
          ins(%partials : tensor<1x1x1x4xf32>) outs(...) {
        ...
      } -> tensor<1xf32>
      return %y : tensor<1xf32>
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];
}

def StageReductionsPass : Pass<"vox-stage-reductions", "func::FuncOp"> {
  let summary =
    "Split long reductions into partial results and their combination";
  let description = [{
    A reduction to a few results gives threads nothing to share. So a large
    linalg op that reduces with an associative op becomes two: one that computes
    a partial result for each row, or for each group of rows, and one that
    combines those. The rows are chosen so that vectors read adjacent elements,
    and so that the stages before the reduction can be computed a few rows at a
    time.

    The split depends on the sizes alone, so the result has the same bits for
    any number of threads.

    Before:

    ```mlir
    func.func @main(%x: tensor<256x1024xf32>, %init: tensor<f32>) -> tensor<f32> {
      %y = linalg.reduce { arith.addf } ins(%x : tensor<256x1024xf32>)
          outs(%init : tensor<f32>) dimensions = [0, 1]
      return %y : tensor<f32>
    }
    ```

    After `--vox-stage-reductions`:

    ```mlir
    func.func @main(%x: tensor<256x1024xf32>, %init: tensor<f32>) -> tensor<f32> {
      ...
      %rows = linalg.generic ... {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        ...
        %sum = scf.for %j = %c0 to %c1024 step %c1 iter_args(...) -> (f32) {
          ...
          %term = tensor.extract %x[%i, %j] : tensor<256x1024xf32>
          ...
        }
        linalg.yield %sum : f32
      } -> tensor<256xf32>
      %y = linalg.generic {..., iterator_types = ["reduction"]}
          ins(%rows : tensor<256xf32>) outs(%init : tensor<f32>) {
        ...
      } -> tensor<f32>
      return %y : tensor<f32>
    }
    ```
  }];
  let options = [
    Option<"withBlocks", "blocks", "bool", "true",
           "Also cut one long loop into parts, as suits a CPU's threads">];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];
}

def ToGatherFormPass : Pass<"vox-to-gather-form", "func::FuncOp"> {
  let summary =
    "Rewrite each tensor op as a function from a position to an element";
  let description = [{
    An op in gather form is a `linalg.generic` with no inputs and only parallel
    loops, marked `vox.gather`. Its body computes one element from
    `linalg.index`: it reads with `tensor.extract`, reduces with `scf.for` and
    pads with `scf.if`. Any such op can be evaluated at any position, so fusion
    is inlining, and the later passes need no rule for any particular op.

    This pass rewrites linalg ops, pads, short concatenations, splats and
    `tensor.generate`. Reads then look through slices and reshapes, which become
    index arithmetic. A returned view is copied, so that a kernel writes it. The
    number in the mark keeps `--cse` from comparing each op with all the others.

    Before:

    ```mlir
    func.func @main(%x: tensor<4x8xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
      %y = linalg.reduce { arith.addf } ins(%x : tensor<4x8xf32>)
          outs(%init : tensor<4xf32>) dimensions = [1]
      return %y : tensor<4xf32>
    }
    ```

    After `--vox-to-gather-form`:

    ```mlir
    func.func @main(%x: tensor<4x8xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
      ...
      %empty = tensor.empty() : tensor<4xf32>
      %y = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>],
                           iterator_types = ["parallel"]}
          outs(%empty : tensor<4xf32>) attrs = {vox.gather = 0 : index} {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %start = tensor.extract %init[%i] : tensor<4xf32>
        %sum = scf.for %j = %c0 to %c8 step %c1
            iter_args(%partial = %start) -> (f32) {
          %term = tensor.extract %x[%i, %j] : tensor<4x8xf32>
          %next = arith.addf %partial, %term : f32
          scf.yield %next : f32
        }
        linalg.yield %sum : f32
      } -> tensor<4xf32>
      return %y : tensor<4xf32>
    }
    ```
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "scf::SCFDialect", "tensor::TensorDialect"];
}

def FoldWeightsPass : Pass<"vox-fold-weights", "func::FuncOp"> {
  let summary =
    "Compute at compile time what a model computes from its weights alone";
  let description = [{
    A model would otherwise pack its filters into panels, and work out
    `gamma * rsqrt(variance)`, on every call. In a function with a product, this
    pass replaces an op in gather form that has no loop and reads only float
    constants. It runs the body once, on tensors of all positions in place of
    scalars, with upstream's folders. The new constant is flat, which LLVM
    compiles faster.

    A broadcast isn't folded, since it would make the library larger. Nor is
    arithmetic on more than 65,536 elements, since the folders are slow. Below,
    a transposed matrix of weights is packed into one panel.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<(i, j) -> (i, j)>],
               iterator_types = ["parallel", "parallel"], vox.gather}
    #panels = {indexing_maps = [affine_map<(p, k, l) -> (p, k, l)>],
               iterator_types = ["parallel", "parallel", "parallel"], vox.gather}
    func.func @main(%x: tensor<64x2xf32>, %emptyPanels: tensor<1x2x2xf32>,
                    %empty: tensor<64x2xf32>) -> tensor<64x2xf32> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %zero = arith.constant 0.0 : f32
      %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
      %panels = linalg.generic #panels outs(%emptyPanels : tensor<1x2x2xf32>) {
      ^bb0(%out: f32):
        %k = linalg.index 1 : index
        %j = linalg.index 2 : index
        %weight = tensor.extract %w[%j, %k] : tensor<2x2xf32>
        linalg.yield %weight : f32
      } -> tensor<1x2x2xf32>
      %y = linalg.generic #gather outs(%empty : tensor<64x2xf32>) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %j = linalg.index 1 : index
        %sum = scf.for %k = %c0 to %c2 step %c1
            iter_args(%partial = %zero) -> f32 {
          %lane = arith.remui %j, %c2 : index
          %left = tensor.extract %x[%i, %k] : tensor<64x2xf32>
          %right = tensor.extract %panels[%c0, %k, %lane] : tensor<1x2x2xf32>
          %term = arith.mulf %left, %right : f32
          %next = arith.addf %partial, %term : f32
          scf.yield %next : f32
        }
        linalg.yield %sum : f32
      } -> tensor<64x2xf32>
      return %y : tensor<64x2xf32>
    }
    ```

    After `--vox-fold-weights`:

    ```mlir
    func.func @main(%x: tensor<64x2xf32>, ...) -> tensor<64x2xf32> {
      ...
      %panels = arith.constant
          dense<[1.000000e+00, 3.000000e+00, 2.000000e+00, 4.000000e+00]>
          : tensor<4xf32>
      %y = linalg.generic ... {
        ...
        %right = tensor.extract %panels[...] : tensor<4xf32>
        ...
      } -> tensor<64x2xf32>
      return %y : tensor<64x2xf32>
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "math::MathDialect", "tensor::TensorDialect"];
}

def TabulateCountsPass : Pass<"vox-tabulate-counts", "func::FuncOp"> {
  let summary =
    "Look up the divisors of a padded mean in one table for each axis";
  let description = [{
    Programs from PyTorch and TOSA work out the number of taps in each window
    from its position, in 64-bit integers, which takes longer than the window's
    sum. That count is a product with one factor for each axis. So, in an op in
    gather form, `sitofp(f(h) * g(w))` becomes `F[h] * G[w]`, with two small
    tables of floats.

    The pass folds each factor at every position first. It only goes on if none
    is negative and the product is at most 2^24, so that the floats are exact.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<(h, w) -> (h, w)>],
               iterator_types = ["parallel", "parallel"], vox.gather}
    func.func @main(%empty: tensor<6x9xf32>) -> tensor<6x9xf32> {
      %c3 = arith.constant 3 : index
      %counts = linalg.generic #gather outs(%empty : tensor<6x9xf32>) {
      ^bb0(%out: f32):
        %h = linalg.index 0 : index
        %w = linalg.index 1 : index
        %height = arith.minsi %h, %c3 : index
        %width = arith.minsi %w, %c3 : index
        %area = arith.muli %height, %width : index
        %integer = arith.index_cast %area : index to i64
        %count = arith.sitofp %integer : i64 to f32
        linalg.yield %count : f32
      } -> tensor<6x9xf32>
      return %counts : tensor<6x9xf32>
    }
    ```

    After `--vox-tabulate-counts`:

    ```mlir
    func.func @main(%empty: tensor<6x9xf32>) -> tensor<6x9xf32> {
      ...
      %heights = linalg.generic ... {
        ...
      } -> tensor<6xf32>
      ...
      %widths = linalg.generic ... {
        ...
      } -> tensor<9xf32>
      %counts = linalg.generic ... {
      ^bb0(%out: f32):
        %h = linalg.index 0 : index
        %w = linalg.index 1 : index
        ...
        %height = tensor.extract %heights[%h] : tensor<6xf32>
        %width = tensor.extract %widths[%w] : tensor<9xf32>
        %count = arith.mulf %height, %width : f32
        linalg.yield %count : f32
      } -> tensor<6x9xf32>
      return %counts : tensor<6x9xf32>
    }
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "tensor::TensorDialect"];
}

def UnswitchPass : Pass<"vox-unswitch", "func::FuncOp"> {
  let summary =
    "Hoist the branches that all elements share out of a group of ops";
  let description = [{
    A dynamic size may turn out to be 1 and be broadcast, so a read of such a
    tensor branches on its size. Every element takes that branch the same way,
    but it hides from the scheduler how the addresses move.

    This is loop unswitching, for a whole group of adjacent ops in gather form.
    The group gets one version in which all its invariant conditions are true,
    where canonicalization removes the branches, and one for any other case.
    Both write the same buffers. If the group has many reductions, the second
    version is marked `vox.rare`, so that it gets little code.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<(i) -> (i)>],
               iterator_types = ["parallel"], vox.gather}
    func.func @main(%x: tensor<?xf32>, %isFull: i1) -> tensor<8xf32> {
      %c0 = arith.constant 0 : index
      %empty = tensor.empty() : tensor<8xf32>
      %y = linalg.generic #gather outs(%empty : tensor<8xf32>) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %at = scf.if %isFull -> index {
          scf.yield %i : index
        } else {
          scf.yield %c0 : index
        }
        %element = tensor.extract %x[%at] : tensor<?xf32>
        linalg.yield %element : f32
      } -> tensor<8xf32>
      return %y : tensor<8xf32>
    }
    ```

    After `--vox-unswitch`:

    ```mlir
    func.func @main(%x: tensor<?xf32>, %isFull: i1) -> tensor<8xf32> {
      ...
      %buffer = bufferization.alloc_tensor() : tensor<8xf32>
      %true = arith.constant true
      %y = scf.if %isFull -> (tensor<8xf32>) {
        %usual = linalg.generic {...} outs(%buffer : tensor<8xf32>) ... {
          ...
          %at = scf.if %true -> (index) {
          ...
        scf.yield %usual : tensor<8xf32>
      } else {
        %general = linalg.generic {...} outs(%buffer : tensor<8xf32>) ... {
          ...
          %at = scf.if %isFull -> (index) {
          ...
        scf.yield %general : tensor<8xf32>
      }
      return %y : tensor<8xf32>
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "scf::SCFDialect", "tensor::TensorDialect"];
}

def RecomputePass : Pass<"vox-recompute", "func::FuncOp"> {
  let summary =
    "Repeat the ops whose results would have to outlast a large reduction";
  let description = [{
    The gradient of `log(mean(ssim))` needs the five moments of each window, and
    can't start until the mean is known. By then the moments have left the
    cache, so keeping them means five volumes in memory. This pass gives the
    readers that come after a large reduction their own copy of the ops in
    gather form that they read. Each of the two sweeps then reads only the
    inputs.

    That is done if the copies include a window, read fewer bytes than would be
    kept, and cost no more than the stores and loads. `--vox-fuse` weighs all
    other cases.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<(i) -> (i)>],
               iterator_types = ["parallel"], vox.gather}
    #total = {indexing_maps = [affine_map<() -> ()>],
              iterator_types = [], vox.gather}
    !in = tensor<100002xi8>
    !out = tensor<100000xf32>
    func.func @main(%x: !in, %empty: !out, %scalar: tensor<f32>) -> !out {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %n = arith.constant 100000 : index
      %zero = arith.constant 0.0 : f32
      %windows = linalg.generic #gather outs(%empty : !out) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %sum = scf.for %tap = %c0 to %c3 step %c1
            iter_args(%partial = %zero) -> f32 {
          %at = arith.addi %i, %tap : index
          %byte = tensor.extract %x[%at] : !in
          %term = arith.uitofp %byte : i8 to f32
          %next = arith.addf %partial, %term : f32
          scf.yield %next : f32
        }
        linalg.yield %sum : f32
      } -> !out
      %total = linalg.generic #total outs(%scalar : tensor<f32>) {
      ^bb0(%out: f32):
        %sum = scf.for %i = %c0 to %n step %c1
            iter_args(%partial = %zero) -> f32 {
          %term = tensor.extract %windows[%i] : !out
          %next = arith.addf %partial, %term : f32
          scf.yield %next : f32
        }
        linalg.yield %sum : f32
      } -> tensor<f32>
      %y = linalg.generic #gather outs(%empty : !out) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %window = tensor.extract %windows[%i] : !out
        %divisor = tensor.extract %total[] : tensor<f32>
        %share = arith.divf %window, %divisor : f32
        linalg.yield %share : f32
      } -> !out
      return %y : !out
    }
    ```

    After `--vox-recompute`:

    ```mlir
    func.func @main(...) -> tensor<100000xf32> {
      ...
      %again = linalg.generic ... {
        ...
      } -> tensor<100000xf32>
      %windows = linalg.generic ... {
        ...
      } -> tensor<100000xf32>
      %total = linalg.generic ... {
        ...
        %term = tensor.extract %windows[...] : tensor<100000xf32>
        ...
      } -> tensor<f32>
      %y = linalg.generic ... {
        ...
        %window = tensor.extract %again[...] : tensor<100000xf32>
        %divisor = tensor.extract %total[] : tensor<f32>
        ...
      } -> tensor<100000xf32>
      return %y : tensor<100000xf32>
    }
    ```
  }];
}

def FusePass : Pass<"vox-fuse", "func::FuncOp"> {
  let summary = "Inline ops in gather form into their readers, where that pays";
  let description = [{
    A `tensor.extract` of a producer is replaced by the producer's body, at the
    position that was read. An op that isn't inlined becomes a stage, which a
    schedule can still keep in the cache. So inlining has to beat a store and a
    load, and seldom a trip to memory. It goes in three rounds:

    1. Copies, which only find an element.
    2. Producers with one read, which would be computed no more often than they
       are.
    3. Producers that are cheaper to compute again than to keep.

    Products and their factors stay apart, as do the partial sums of a separable
    window. No body grows past 400 ops. Each op that is left gets an
    `alloc_tensor` of its own, so that it overlaps nothing that it reads.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<(i) -> (i)>],
               iterator_types = ["parallel"], vox.gather}
    func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
      %empty = tensor.empty() : tensor<8xf32>
      %powers = linalg.generic #gather outs(%empty : tensor<8xf32>) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %element = tensor.extract %x[%i] : tensor<8xf32>
        %power = math.exp %element : f32
        linalg.yield %power : f32
      } -> tensor<8xf32>
      %y = linalg.generic #gather outs(%empty : tensor<8xf32>) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %power = tensor.extract %powers[%i] : tensor<8xf32>
        %negated = arith.negf %power : f32
        linalg.yield %negated : f32
      } -> tensor<8xf32>
      return %y : tensor<8xf32>
    }
    ```

    After `--vox-fuse`:

    ```mlir
    func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
      ...
      %buffer = bufferization.alloc_tensor() : tensor<8xf32>
      %y = linalg.generic {...} outs(%buffer : tensor<8xf32>) ... {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %element = tensor.extract %x[%i] : tensor<8xf32>
        %power = math.exp %element : f32
        %negated = arith.negf %power : f32
        linalg.yield %negated : f32
      } -> tensor<8xf32>
      return %y : tensor<8xf32>
    }
    ```
  }];
  let options = [
    Option<"hasWideVectors", "wide-vectors", "bool", "true",
           "Weigh for a CPU's vectors, where taps along a row cost shuffles">];
  let dependentDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "tensor::TensorDialect"];
}

def MergeSiblingsPass : Pass<"vox-merge-siblings", "func::FuncOp"> {
  let summary =
    "Merge ops in gather form that read the same data, to share its loads";
  let description = [{
    Ops of one shape become one op with several results, if they have a source
    in common or read each other only at their own position. Short loops with
    the same bounds are then joined, and repeated loads are merged. For a
    variance, the windows of `x` and of `x * x` thus load each tap once.

    Ops aren't merged across a window or a large reduction that one of them has
    to wait for. An op gets at most eight results, since more would spill
    registers.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<(i) -> (i)>],
               iterator_types = ["parallel"], vox.gather}
    !t = tensor<8xf32>
    func.func @main(%x: !t, %first: !t, %second: !t) -> (!t, !t) {
      %sines = linalg.generic #gather outs(%first : !t) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %angle = tensor.extract %x[%i] : !t
        %sine = math.sin %angle : f32
        linalg.yield %sine : f32
      } -> !t
      %cosines = linalg.generic #gather outs(%second : !t) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %angle = tensor.extract %x[%i] : !t
        %cosine = math.cos %angle : f32
        linalg.yield %cosine : f32
      } -> !t
      return %sines, %cosines : !t, !t
    }
    ```

    After `--vox-merge-siblings`:

    ```mlir
    func.func @main(%x: tensor<8xf32>, %first: ..., %second: ...) -> (...) {
      %both:2 = linalg.generic {...} outs(%first, %second : ...) ... {
      ^bb0(...):
        %i = linalg.index 0 : index
        %angle = tensor.extract %x[%i] : tensor<8xf32>
        %sine = math.sin %angle : f32
        %cosine = math.cos %angle : f32
        linalg.yield %sine, %cosine : f32, f32
      } -> (tensor<8xf32>, tensor<8xf32>)
      return %both#0, %both#1 : tensor<8xf32>, tensor<8xf32>
    }
    ```
  }];
}

def FormKernelsPass : Pass<"vox-form-kernels", "func::FuncOp"> {
  let summary = "Turn bufferized ops in gather form into graphs of stages";
  let description = [{
    Each stretch of such ops that can all wait for the last of them becomes a
    kernel: a `vox_kernel.graph`, with one stage for each op. A stage reads
    earlier stages as tensors, and a buffer that only they used is removed. That
    leaves it to the schedule whether a stage is ever stored whole.

    If the function has `vox_kernel.schedules`, those go to its kernels in
    order. A kernel whose schedule is `[]` is left for the scheduler.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<(i) -> (i)>],
               iterator_types = ["parallel"], vox.gather}
    func.func @main(%x: memref<8xf32>, %y: memref<8xf32>) {
      %between = memref.alloc() : memref<8xf32>
      linalg.generic #gather outs(%between : memref<8xf32>) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %element = memref.load %x[%i] : memref<8xf32>
        linalg.yield %element : f32
      }
      linalg.generic #gather outs(%y : memref<8xf32>) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %element = memref.load %between[%i] : memref<8xf32>
        linalg.yield %element : f32
      }
      memref.dealloc %between : memref<8xf32>
      return
    }
    ```

    After `--vox-form-kernels`:

    ```mlir
    func.func @main(%x: memref<8xf32>, %y: memref<8xf32>) {
      vox_kernel.graph outs(%y : memref<8xf32>) {
        %between = vox_kernel.stage [] {
        ^bb0(%i: index):
          %element = memref.load %x[%i] : memref<8xf32>
          vox_kernel.yield %element : f32
        } : tensor<8xf32>
        %last = vox_kernel.stage [] {
        ^bb0(%i: index):
          %element = tensor.extract %between[%i] : tensor<8xf32>
          vox_kernel.yield %element : f32
        } : tensor<8xf32>
        vox_kernel.yield %last : tensor<8xf32>
      }
      return
    }
    ```
  }];
  let options = [
    Option<"takesCopies", "copies", "bool", "true",
           "Also make a kernel of each large memref.copy">];
  let dependentDialects = [
    "kernel::KernelDialect", "linalg::LinalgDialect", "memref::MemRefDialect",
    "scf::SCFDialect", "tensor::TensorDialect"];
}

def InvertCountsPass : Pass<"vox-invert-counts", "ModuleOp"> {
  let summary = "Multiply a kernel's sums by the reciprocals of their counts";
  let description = [{
    A vector division takes as long as twenty additions, and the count of a mean
    is mostly constant. A reciprocal in one float would round wrongly, so it is
    kept in two, with `high + low = 1 / n`. Where a stage divides a sum by a
    whole number, `x / n` becomes `fma(x, high, x * low)`. That has the bits of
    the division, unless `n` is past 2^18 or `x * low` underflows.

    Nothing changes for a processor without fused multiply-adds, or for a power
    of two, whose reciprocal is exact. On a GPU, the parts of a count that
    varies start from the card's approximate reciprocal, which serves up to 2^16
    with no division.

    Before:

    ```mlir
    func.func @main(%x: memref<3xf32>, %y: memref<f32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %zero = arith.constant 0.0 : f32
      %three = arith.constant 3.0 : f32
      vox_kernel.graph outs(%y : memref<f32>) {
        %stage = vox_kernel.stage [] {
          %sum = scf.for %tap = %c0 to %c3 step %c1
              iter_args(%partial = %zero) -> f32 {
            %term = memref.load %x[%tap] : memref<3xf32>
            %next = arith.addf %partial, %term : f32
            scf.yield %next : f32
          }
          %mean = arith.divf %sum, %three : f32
          vox_kernel.yield %mean : f32
        } : tensor<f32>
        vox_kernel.yield %stage : tensor<f32>
      }
      return
    }
    ```

    After `--vox-invert-counts=gpu`:

    ```mlir
    func.func @main(%x: memref<3xf32>, %y: memref<f32>) {
      ...
          %sum = scf.for ... {
            ...
          }
          ...
          %high = arith.constant 0.333333313 : f32
          ...
          %correction = arith.mulf %sum, %low : f32
          %mean = math.fma %sum, %high, %correction : f32
          vox_kernel.yield %mean : f32
      ...
    }
    ```
  }];
  let options = [
    Option<"triple", "triple", "std::string", "",
           "The target (default: this host)">,
    Option<"cpu", "cpu", "std::string", "",
           "The processor (default: this host's)">,
    Option<"isForGpu", "gpu", "bool", "false",
           "Rewrite for a GPU, and not for that processor">];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
}

def SplitReductionsPass : Pass<"vox-split-reductions", "func::FuncOp"> {
  let summary = "Share a long reduction with few results among a GPU's threads";
  let description = [{
    A GPU gives each result to one thread, so a reduction with few results
    leaves most of the card idle. In an op in gather form, a loop over `i` with
    an associative combiner becomes an op of `T` partial results, one for each
    `i` modulo `T`, and a short loop that combines them. That is repeated while
    the short loop is still long.

    The new dimension is placed so that neighbouring threads read neighbouring
    elements. A loop over adjacent elements is left whole, for a warp to reduce,
    unless it is too long for one warp.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<(j) -> (j)>],
               iterator_types = ["parallel"], vox.gather}
    func.func @main(%x: tensor<64x32xf32>, %empty: tensor<32xf32>)
        -> tensor<32xf32> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c64 = arith.constant 64 : index
      %zero = arith.constant 0.0 : f32
      %y = linalg.generic #gather outs(%empty : tensor<32xf32>) {
      ^bb0(%out: f32):
        %j = linalg.index 0 : index
        %sum = scf.for %i = %c0 to %c64 step %c1
            iter_args(%partial = %zero) -> f32 {
          %term = tensor.extract %x[%i, %j] : tensor<64x32xf32>
          %next = arith.addf %partial, %term : f32
          scf.yield %next : f32
        }
        linalg.yield %sum : f32
      } -> tensor<32xf32>
      return %y : tensor<32xf32>
    }
    ```

    After `--vox-split-reductions`:

    ```mlir
    func.func @main(%x: tensor<64x32xf32>, ...) -> tensor<32xf32> {
      ...
      %partials = linalg.generic ... {
      ^bb0(%out: f32):
        %part = linalg.index 0 : index
        ...
        %sum = scf.for %k = %c0 to %c8 step %c1 iter_args(...) -> (f32) {
          ...
          %start = arith.muli %k, %c8 : index
          %i = arith.addi %start, %part : index
          %term = tensor.extract %x[%i, %j] : tensor<64x32xf32>
          ...
        }
        linalg.yield %sum : f32
      } -> tensor<8x32xf32>
      ...
      %y = linalg.generic ... {
      ^bb0(%out: f32):
        %j = linalg.index 0 : index
        %sum = scf.for %part = %c0 to %c8 step %c1 iter_args(...) -> (f32) {
          %term = tensor.extract %partials[%part, %j] : tensor<8x32xf32>
          ...
        }
        linalg.yield %sum : f32
      } -> tensor<32xf32>
      return %y : tensor<32xf32>
    }
    ```
  }];
  let dependentDialects = ["bufferization::BufferizationDialect"];
}

#endif // VOX_LIB_CODEGEN_FORM_PASSES_TD
