//===- Passes.td - Cutting a program into blocks --------------------------===//

#ifndef VOX_LIB_BLOCKS_PASSES_TD
#define VOX_LIB_BLOCKS_PASSES_TD

include "mlir/Pass/PassBase.td"

def SpellAsReadsPass : Pass<"vox-spell-as-reads", "func::FuncOp"> {
  let summary = "Rewrite updates, so that each element says where it comes from";
  let description = [{
    The code generator leaves a `tensor.insert_slice` or a long `tensor.concat`
    to bufferization, which makes it a few copies. A block can only be worked out
    from ops in gather form, so these become ops that `--vox-to-gather-form`
    takes. So does a `tensor.extract` outside of any op's body. Scalar arguments
    and results become tensors, and each result is copied.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];
}

def ExposeReductionsPass : Pass<"vox-expose-reductions", "func::FuncOp"> {
  let summary = "Take the reductions out of ops in gather form";
  let description = [{
    A loop that folds with an associative op becomes a tensor of its terms and a
    plain reduction. Its turns are then a dimension, which can be cut. The taps
    of a window stay a loop, unless they go further than its outputs do.

    ```
    y[i] = c + sum of f(x[k, i]) over k
    ```

    becomes

    ```
    terms[k, i] = f(x[k, i])
    total[i]    = sum of terms[k, i] over k
    y[i]        = c + total[i]
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "tensor::TensorDialect"];
}

def CutBlocksPass : Pass<"vox-cut-blocks", "ModuleOp"> {
  let summary = "Replace the entry with functions that compute it block by block";
  let description = [{
    The entry is in gather form, with its reductions exposed. For each sweep,
    `@NAME_sweepK_regions` says what a block reads and writes, and `@NAME_sweepK`
    computes it from those regions and their origins. Each op keeps its body, and
    adds the start of its piece to its position. So pads and divisors still see
    the whole tensor:

    ```
    y[i] = 0 <= i - 1 ? x[i - 1] : 0
    ```

    becomes

    ```
    block[i] = 0 <= begin + i - 1 ? region[begin + i - 1 - origin] : 0
    ```
  }];
  let options = [
    Option<"function", "function", "std::string", "",
           "The entry, where several functions are public">,
    Option<"axes", "axes", "std::string", "",
           "The axes of the arguments that are cut, as for --blocks">];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "rt::RuntimeDialect",
    "tensor::TensorDialect"];
}

#endif // VOX_LIB_BLOCKS_PASSES_TD
