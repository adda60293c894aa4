//===- Passes.td - Importing TensorFlow -----------------------------------===//

#ifndef VOX_LIB_CONVERSION_TFTOVOX_PASSES_TD
#define VOX_LIB_CONVERSION_TFTOVOX_PASSES_TD

include "mlir/Pass/PassBase.td"

def ImportFunctionsPass : Pass<"vox-import-functions", "ModuleOp"> {
  let summary =
    "Rebuild the entries of a TensorFlow export from vox and upstream ops";
  let description = [{
    This is the first pass of `--vox-import-tf`. It builds each entry anew, op
    by op, with one rule for each TensorFlow op, and inlines calls as it goes.
    An export's own types are often unranked and sometimes wrong, so each rule
    works out the shapes of its results from its operands.

    An op that has no rule is an error, unless `keep-unknown` is set. A module
    with no op or attribute of TensorFlow's is left as it is.

    Before:

    ```mlir
    func.func @__inference_halve_9(%x: tensor<1x8x8x8x1xf32>) -> tensor<*xf32>
        attributes {tf.entry_function = {}} {
      %y = "tf.AvgPool3D"(%x) {ksize = [1, 2, 2, 2, 1], strides = [1, 2, 2, 2, 1],
          padding = "VALID"} : (tensor<1x8x8x8x1xf32>) -> tensor<*xf32>
      return %y : tensor<*xf32>
    }
    ```

    After `--vox-import-functions`:

    ```mlir
    func.func @main(%x: tensor<1x8x8x8x1xf32>) -> tensor<1x4x4x4x1xf32> {
      %y = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1]
          padding = VALID : tensor<1x8x8x8x1xf32> -> tensor<1x4x4x4x1xf32>
      return %y : tensor<1x4x4x4x1xf32>
    }
    ```
  }];
  let options = [
    Option<"keepUnknown", "keep-unknown", "bool", "false",
           "Leave ops that aren't supported in place">];
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "math::MathDialect", "rt::RuntimeDialect", "scf::SCFDialect",
    "tensor::TensorDialect", "VoxDialect"];
}

#endif // VOX_LIB_CONVERSION_TFTOVOX_PASSES_TD
