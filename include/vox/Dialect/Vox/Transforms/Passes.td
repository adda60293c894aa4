//===- Passes.td - Passes on the vox dialect ------------------------------===//

#ifndef VOX_DIALECT_VOX_TRANSFORMS_PASSES_TD
#define VOX_DIALECT_VOX_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def InferShapesPass : Pass<"vox-infer-shapes", "ModuleOp"> {
  let summary = "Give tensors the most exact types that their operands imply";
  let description = [{
    Follows ranks and static sizes forward through vox ops, elementwise ops,
    `scf.if`, calls and function results, and through any op that can tell its
    result's shape. Where a use needs the declared type, it gets a
    `tensor.cast`. A declared size that proves wrong is an error.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::tensor::TensorDialect"];
}

#endif // VOX_DIALECT_VOX_TRANSFORMS_PASSES_TD
