//===- Passes.td - Lowering the vox ops -----------------------------------===//

#ifndef VOX_LIB_CONVERSION_VOXTOLINALG_PASSES_TD
#define VOX_LIB_CONVERSION_VOXTOLINALG_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerOpsPass : Pass<"vox-lower-ops", "ModuleOp"> {
  let summary =
    "Lower vox ops to linalg, and remove strings and unsigned types";
  let description = [{
    This lowering is the one definition of what a vox op computes, for all
    targets. Each op first gets a `vox_rt.check` for every part of its shape
    rule that depends on dynamic sizes, and then becomes linalg and tensor ops.
    A pool becomes one reduction for each axis that it has a window on. The
    second input of such a reduction is never read, and only gives the window's
    size.

    Types are converted too, through functions and control flow. Unsigned
    integers become signless. A tensor of strings becomes three tensors: where
    each string begins, where it ends, and the bytes. The operands of vox ops
    must be ranked.

    Before:

    ```mlir
    func.func @main(%x: tensor<1x1x1x8x1xf32>) -> tensor<1x1x1x3x1xf32> {
      %y = vox.max_pool3d %x ksize = [1, 1, 1, 3, 1] strides = [1, 1, 1, 2, 1]
          padding = VALID : tensor<1x1x1x8x1xf32> -> tensor<1x1x1x3x1xf32>
      return %y : tensor<1x1x1x3x1xf32>
    }
    ```

    After `--vox-lower-ops`:

    ```mlir
    func.func @main(%x: tensor<1x1x1x8x1xf32>) -> tensor<1x1x1x3x1xf32> {
      %lowest = arith.constant 0xFF800000 : f32
      %window = tensor.empty() : tensor<3xf32>
      ...
      %init = linalg.fill ins(%lowest : f32) outs(...) -> tensor<1x1x1x3x1xf32>
      %y = linalg.generic {
          indexing_maps = [affine_map<(...) -> (d0, d1, d2, d3 * 2 + d5, d4)>,
                           affine_map<(...) -> (d5)>,
                           affine_map<(...) -> (d0, d1, d2, d3, d4)>],
          iterator_types = ["parallel", ..., "reduction"]}
          ins(%x, %window : ...) outs(%init : ...) {
      ^bb0(%element: f32, %unused: f32, %partial: f32):
        %next = arith.maximumf %partial, %element : f32
        linalg.yield %next : f32
      } -> tensor<1x1x1x3x1xf32>
      return %y : tensor<1x1x1x3x1xf32>
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "rt::RuntimeDialect", "scf::SCFDialect", "tensor::TensorDialect"];
}

#endif // VOX_LIB_CONVERSION_VOXTOLINALG_PASSES_TD
