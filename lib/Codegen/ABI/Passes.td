//===- Passes.td - Entries, their arguments and results -------------------===//

#ifndef VOX_LIB_CODEGEN_ABI_PASSES_TD
#define VOX_LIB_CODEGEN_ABI_PASSES_TD

include "mlir/Pass/PassBase.td"

def SplitEntriesPass : Pass<"vox-split-entries", "ModuleOp"> {
  let summary = "Give each public function a twin that computes only shapes";
  let description = [{
    A caller of the C ABI owns the results' memory, so it has to learn their
    shapes first. Each public `@f` is cloned into the entries `@f.run` and
    `@f.shapes`. The latter returns the sizes of all results in one tensor, and
    its computation dies once `--vox-resolve-sizes` has answered those. The
    original stays, private, in case it is called. Its new name can't clash with
    a function of the C library.

    The C ABI passes only tensors, so an entry's scalar arguments and results
    become tensors of rank 0. Arguments of i1 become bytes, of which any but 0
    is true.

    Before:

    ```mlir
    func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
      %y = math.exp %x : tensor<?xf32>
      return %y : tensor<?xf32>
    }
    ```

    After `--vox-split-entries`:

    ```mlir
    func.func @main.run(%x: tensor<?xf32>) -> tensor<?xf32>
        attributes {vox.entry} {
      %y = math.exp %x : tensor<?xf32>
      return %y : tensor<?xf32>
    }
    func.func @main.shapes(%x: tensor<?xf32>) -> tensor<1xindex>
        attributes {vox.entry} {
      %y = math.exp %x : tensor<?xf32>
      %c0 = arith.constant 0 : index
      %size = tensor.dim %y, %c0 : tensor<?xf32>
      %sizes = tensor.from_elements %size : tensor<1xindex>
      return %sizes : tensor<1xindex>
    }
    func.func private @main.body(%x: tensor<?xf32>) -> tensor<?xf32> {
      ...
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "tensor::TensorDialect"];
}

def PruneShapeFunctionsPass : Pass<"vox-prune-shape-functions", "ModuleOp"> {
  let summary = "Drop from each @f.shapes the checks that need computed data";
  let description = [{
    A caller asks for the results' shapes before it has buffers for them, so
    that has to be cheap. But a check has a side effect, and keeps alive all
    that its condition is computed from.

    This pass erases each op that depends on more of an argument than its sizes
    or a single element. It spares the arguments that are marked `vox.host`, and
    those that the shapes need anyway, since a check of those may guard an
    access. The erased checks still run in `@f.run`.

    Before:

    ```mlir
    func.func @main.shapes(%x: tensor<?xi1>) -> tensor<1xindex>
        attributes {vox.entry} {
      %c0 = arith.constant 0 : index
      %size = tensor.dim %x, %c0 : tensor<?xi1>
      %hasElements = arith.cmpi sgt, %size, %c0 : index
      vox_rt.check %hasElements, "x must not be empty"()
      %true = arith.constant dense<true> : tensor<i1>
      %all = linalg.reduce { arith.andi } ins(%x : tensor<?xi1>)
          outs(%true : tensor<i1>) dimensions = [0]
      %areSet = tensor.extract %all[] : tensor<i1>
      vox_rt.check %areSet, "all of x must be true"()
      %sizes = tensor.from_elements %size : tensor<1xindex>
      return %sizes : tensor<1xindex>
    }
    ```

    After `--vox-prune-shape-functions`:

    ```mlir
    func.func @main.shapes(%x: tensor<?xi1>) -> tensor<1xindex>
        attributes {vox.entry} {
      %c0 = arith.constant 0 : index
      %size = tensor.dim %x, %c0 : tensor<?xi1>
      %hasElements = arith.cmpi sgt, %size, %c0 : index
      vox_rt.check %hasElements, "x must not be empty"()
      %true = arith.constant dense<true> : tensor<i1>
      %sizes = tensor.from_elements %size : tensor<1xindex>
      return %sizes : tensor<1xindex>
    }
    ```
  }];
}

def ProtectArgumentsPass : Pass<"vox-protect-arguments", "ModuleOp"> {
  let summary = "Keep bufferization from writing into a caller's arguments";
  let description = [{
    One-shot bufferization takes a function's arguments to be writable, and
    updates them in place where it can. Callers expect their inputs to be
    unchanged, so this pass marks each tensor argument as not writable, and
    bufferization copies it instead. An argument that has the attribute already
    keeps its value, unless the function is an entry of the C ABI.

    Before:

    ```mlir
    func.func @main(%x: tensor<4xf32>, %scale: f32) {
      return
    }
    ```

    After `--vox-protect-arguments`:

    ```mlir
    func.func @main(%x: tensor<4xf32> {bufferization.writable = false},
                    %scale: f32) {
      return
    }
    ```
  }];
  let dependentDialects = ["bufferization::BufferizationDialect"];
}

def PassDestinationsPass : Pass<"vox-pass-destinations", "ModuleOp"> {
  let summary = "Make entries compute their results in the caller's buffers";
  let description = [{
    After bufferization, an entry allocates its results and returns them, but in
    the C ABI the caller owns all memory. Each result becomes an argument, which
    takes the place of the result's allocation: in the function, in each branch
    of an `scf.if`, or in the last iteration of an `scf.for`. Any other result
    is copied.

    The pass also records in `vox.entry`, for each of the original arguments,
    whether anything but its sizes is used.

    Before:

    ```mlir
    func.func @main.run(%value: f32) -> memref<4xf32> attributes {vox.entry} {
      %y = memref.alloc() : memref<4xf32>
      linalg.fill ins(%value : f32) outs(%y : memref<4xf32>)
      return %y : memref<4xf32>
    }
    ```

    After `--vox-pass-destinations`:

    ```mlir
    func.func @main.run(%value: f32, %result: memref<4xf32>)
        attributes {vox.entry = array<i1: true>} {
      %y = memref.reinterpret_cast %result to offset: [0], sizes: [4], strides: [1]
          : memref<4xf32> to memref<4xf32>
      linalg.fill ins(%value : f32) outs(%y : memref<4xf32>)
      return
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "memref::MemRefDialect", "scf::SCFDialect"];
}

#endif // VOX_LIB_CODEGEN_ABI_PASSES_TD
