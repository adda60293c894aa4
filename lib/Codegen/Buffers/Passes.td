//===- Passes.td - Around bufferization -----------------------------------===//

#ifndef VOX_LIB_CODEGEN_BUFFERS_PASSES_TD
#define VOX_LIB_CODEGEN_BUFFERS_PASSES_TD

include "mlir/Pass/PassBase.td"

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

#endif // VOX_LIB_CODEGEN_BUFFERS_PASSES_TD
