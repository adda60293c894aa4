//===- Passes.td - Passes on the vox dialect ------------------------------===//

#ifndef VOX_DIALECT_VOX_TRANSFORMS_PASSES_TD
#define VOX_DIALECT_VOX_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def InferShapesPass : Pass<"vox-infer-shapes", "ModuleOp"> {
  let summary = "Give tensors the most exact types that their operands imply";
  let description = [{
    Follows ranks and static sizes forward through vox ops, elementwise ops,
    `scf.if`, calls and function results, and through any op that can reify its
    result's shape. The lowerings need ranks, and static sizes give better code.

    A vox op's type comes from its shape rule, the same one that verifies it.
    Where a use needs the declared type, it gets a `tensor.cast` back to that.
    When a function's results change, its callers are inferred again. A declared
    size that proves wrong is an error.

    Before:

    ```mlir
    func.func @main(%x: tensor<?x4x4xf32>) -> tensor<*xf32> {
      %diagonal = vox.matrix_diag_part %x : tensor<?x4x4xf32> -> tensor<*xf32>
      %roots = math.sqrt %diagonal : tensor<*xf32>
      return %roots : tensor<*xf32>
    }
    ```

    After `--vox-infer-shapes`:

    ```mlir
    func.func @main(%x: tensor<?x4x4xf32>) -> tensor<?x4xf32> {
      %diagonal = vox.matrix_diag_part %x : tensor<?x4x4xf32> -> tensor<?x4xf32>
      %roots = math.sqrt %diagonal : tensor<?x4xf32>
      return %roots : tensor<?x4xf32>
    }
    ```
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::tensor::TensorDialect"];
}

#endif // VOX_DIALECT_VOX_TRANSFORMS_PASSES_TD
