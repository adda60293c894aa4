//===- Passes.td - Around bufferization -----------------------------------===//

#ifndef VOX_LIB_CODEGEN_BUFFERS_PASSES_TD
#define VOX_LIB_CODEGEN_BUFFERS_PASSES_TD

include "mlir/Pass/PassBase.td"

def DropEmptyPass : Pass<"vox-drop-empty", "ModuleOp"> {
  let summary = "Remove views, pads and concatenations of no elements";
  let description = [{
    Upstream bufferizes these ops to a `memref.subview`, which fails to verify
    when there are no elements, because its offset isn't inside its source. It
    also mistypes a collapse of 0 with a dynamic size.

    So, before bufferization, an empty result becomes a `tensor.empty`, a
    concatenation loses its empty inputs, an insertion of nothing becomes its
    destination, and a pad of nothing becomes a tensor of its padding.

    Before:

    ```mlir
    func.func @main(%x: tensor<4xf32>) -> tensor<0xf32> {
      %none = tensor.extract_slice %x[3] [0] [1] : tensor<4xf32> to tensor<0xf32>
      return %none : tensor<0xf32>
    }
    ```

    After `--vox-drop-empty`:

    ```mlir
    func.func @main(%x: tensor<4xf32>) -> tensor<0xf32> {
      %none = tensor.empty() : tensor<0xf32>
      return %none : tensor<0xf32>
    }
    ```
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "tensor::TensorDialect"];
}

def LimitAliasingPass : Pass<"vox-limit-aliasing", "func::FuncOp"> {
  let summary = "Cut long chains of updates, so that they bufferize quickly";
  let description = [{
    One-shot bufferization compares the reads and writes of all tensors that
    share a buffer, which takes time with the cube of their number. After every
    eight updates, this pass hands the buffer over to a new tensor through a
    `restrict` `to_tensor`. The analysis takes that to alias nothing, and the
    pair of ops folds away with no copy. For the same reason, each op that
    writes a `tensor.empty` gets its own.

    Before:

    ```mlir
    func.func @main(%t0: tensor<f32>, %x: f32) -> tensor<f32> {
      %t1 = tensor.insert %x into %t0[] : tensor<f32>
      %t2 = tensor.insert %x into %t1[] : tensor<f32>
      %t3 = tensor.insert %x into %t2[] : tensor<f32>
      %t4 = tensor.insert %x into %t3[] : tensor<f32>
      %t5 = tensor.insert %x into %t4[] : tensor<f32>
      %t6 = tensor.insert %x into %t5[] : tensor<f32>
      %t7 = tensor.insert %x into %t6[] : tensor<f32>
      %t8 = tensor.insert %x into %t7[] : tensor<f32>
      %t9 = tensor.insert %x into %t8[] : tensor<f32>
      return %t9 : tensor<f32>
    }
    ```

    After `--vox-limit-aliasing`:

    ```mlir
    func.func @main(%t0: tensor<f32>, %x: f32) -> tensor<f32> {
      ...
      %t8 = tensor.insert %x into %t7[] : tensor<f32>
      %buffer = bufferization.to_buffer %t8 : tensor<f32> to memref<f32>
      %fresh = bufferization.to_tensor %buffer restrict writable
          : memref<f32> to tensor<f32>
      %t9 = tensor.insert %x into %fresh[] : tensor<f32>
      return %t9 : tensor<f32>
    }
    ```
  }];
  let dependentDialects = ["bufferization::BufferizationDialect"];
}

def SeparateCopiesPass : Pass<"vox-separate-copies", "func::FuncOp"> {
  let summary = "Copy through a new buffer where source and target may overlap";
  let description = [{
    A slice that is inserted into its own source bufferizes to a `memref.copy`
    between two views of one buffer. Vox runs a copy with vectors and threads,
    in no fixed order, so it could overwrite elements before it has read them.

    Unless `BufferOriginAnalysis` proves that the two sides are different
    allocations, or the source is a constant, the copy goes through a new
    buffer. Run the pass before deallocation, which frees that.

    Before:

    ```mlir
    !shifted = memref<4xf32, strided<[1], offset: 1>>
    func.func @main(%x: memref<8xf32>) {
      %from = memref.subview %x[0] [4] [1]
          : memref<8xf32> to memref<4xf32, strided<[1]>>
      %to = memref.subview %x[1] [4] [1] : memref<8xf32> to !shifted
      memref.copy %from, %to : memref<4xf32, strided<[1]>> to !shifted
      return
    }
    ```

    After `--vox-separate-copies`:

    ```mlir
    func.func @main(%x: memref<8xf32>) {
      %from = memref.subview %x[0] [4] [1] : ...
      %to = memref.subview %x[1] [4] [1] : ...
      %between = memref.alloc() : memref<4xf32>
      memref.copy %from, %between : ...
      memref.copy %between, %to : ...
      return
    }
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect"];
}

#endif // VOX_LIB_CODEGEN_BUFFERS_PASSES_TD
