//===- Passes.td - Between the host and the device ------------------------===//

#ifndef VOX_LIB_CODEGEN_DEVICE_PASSES_TD
#define VOX_LIB_CODEGEN_DEVICE_PASSES_TD

include "mlir/Pass/PassBase.td"

def SinkReadsPass : Pass<"vox-sink-reads", "func::FuncOp"> {
  let summary = "Move scalars that only kernels need into those kernels";
  let description = [{
    On a GPU, ops in gather form run on the device and all other ops on the
    host. To read one element of a device's tensor, the host has to wait for the
    device and copy the element back. So a scalar whose users are all inside ops
    in gather form is cloned into each of those, together with the arithmetic
    that leads to it.

    Indices and computed conditions stay outside, since the host needs them to
    size and choose its launches.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<(i) -> (i)>],
               iterator_types = ["parallel"], vox.gather}
    func.func @main(%mean: tensor<f32>, %empty: tensor<8xf32>) -> tensor<8xf32> {
      %value = tensor.extract %mean[] : tensor<f32>
      %y = linalg.generic #gather outs(%empty : tensor<8xf32>) {
      ^bb0(%out: f32):
        linalg.yield %value : f32
      } -> tensor<8xf32>
      return %y : tensor<8xf32>
    }
    ```

    After `--vox-sink-reads`:

    ```mlir
    func.func @main(%mean: tensor<f32>, %empty: tensor<8xf32>) -> tensor<8xf32> {
      %y = linalg.generic ... {
      ^bb0(%out: f32):
        %value = tensor.extract %mean[] : tensor<f32>
        linalg.yield %value : f32
      } -> tensor<8xf32>
      return %y : tensor<8xf32>
    }
    ```
  }];
}

def CopyEscapingPass : Pass<"vox-copy-escaping", "func::FuncOp"> {
  let summary = "Copy the host's buffers that control flow mixes with others";
  let description = [{
    `--vox-insert-transfers` has to know for each memref whether it is on the
    host or the device. It can't trace one through a select, a branch, a loop, a
    call or a return, so it takes all of those to be on the device.

    This pass makes that true. A constant or a `vox.host` argument that escapes
    in such a way is replaced by a copy, which is a plain allocation and so is
    free to be placed on the device.

    Before:

    ```mlir
    func.func @main(%flag: i1, %host: memref<2xf32> {vox.host},
                    %device: memref<2xf32>) -> memref<2xf32> {
      %chosen = arith.select %flag, %host, %device : memref<2xf32>
      return %chosen : memref<2xf32>
    }
    ```

    After `--vox-copy-escaping`:

    ```mlir
    func.func @main(%flag: i1, %host: memref<2xf32> {vox.host},
                    %device: memref<2xf32>) -> memref<2xf32> {
      %copy = memref.alloc() : memref<2xf32>
      memref.copy %host, %copy : memref<2xf32> to memref<2xf32>
      %chosen = arith.select %flag, %copy, %device : memref<2xf32>
      return %chosen : memref<2xf32>
    }
    ```
  }];
}

def InsertTransfersPass : Pass<"vox-insert-transfers", "func::FuncOp"> {
  let summary =
    "Place each buffer and op on the host or the device, and copy between them";
  let description = [{
    Constants and `vox.host` arguments start on the host. An allocation stays
    there if only the host writes it, or if the host has all its inputs and
    reads it, as with string offsets and sizes. Every other buffer is on the
    device, and its allocation is marked `vox.device`. An op in gather form runs
    on the device if it writes there, and otherwise loses its mark and becomes
    loops on the host.

    An op that needs a buffer from the other side gets a temporary copy, through
    `vox_rt.transfer`. A lone load or store moves only its element. With
    `keeps-constants`, a constant is read through a `memref.get_global` with
    `vox.device`, which stands for a copy that the runtime keeps on the device.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<(i) -> (i)>],
               iterator_types = ["parallel"], vox.gather}
    func.func @main(%x: memref<8xf32> {vox.host}, %y: memref<8xf32>) {
      linalg.generic #gather outs(%y : memref<8xf32>) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %element = memref.load %x[%i] : memref<8xf32>
        linalg.yield %element : f32
      }
      return
    }
    ```

    After `--vox-insert-transfers`:

    ```mlir
    func.func @main(%x: memref<8xf32> {vox.host}, %y: memref<8xf32>) {
      %base, ... = memref.extract_strided_metadata %x : ...
      ...
      %copy = memref.alloc(%c8) {vox.device} : memref<?xf32>
      ...
      vox_rt.transfer %c8 from %base[%c0] to %copy[%c0] {toDevice} : ...
      %view = memref.reinterpret_cast %copy to ... to memref<8xf32>
      linalg.generic {...} outs(%y : memref<8xf32>) attrs = {vox.gather} {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %element = memref.load %view[%i] : memref<8xf32>
        linalg.yield %element : f32
      }
      memref.dealloc %copy {vox.device} : memref<?xf32>
      return
    }
    ```
  }];
  let options = [
    Option<"keepsConstants", "keeps-constants", "bool", "false",
           "Upload each constant once, and not on each call">];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "rt::RuntimeDialect"];
}

def PassPointersPass : Pass<"vox-pass-pointers", "ModuleOp"> {
  let summary = "Pass each buffer to its GPU function as a bare pointer";
  let description = [{
    CUDA limits a function's parameters to 4096 bytes, and the descriptor of a
    flat memref would take 40 of them. So each launch passes only the pointer,
    and the GPU function builds a descriptor around it. That has no size in it,
    so the buffers must be flat and the function must not ask for their sizes.

    If the parameters still don't fit, the last of them go through a table in
    device memory.

    Before:

    ```mlir
    module attributes {gpu.container_module} {
      func.func @main(%y: memref<?xindex>, %n: index) {
        gpu.launch_func @kernels::@store blocks in (%n, %n, %n)
            threads in (%n, %n, %n) args(%y : memref<?xindex>, %n : index)
        return
      }
      gpu.module @kernels {
        gpu.func @store(%y: memref<?xindex>, %n: index) kernel {
          memref.store %n, %y[%n] : memref<?xindex>
          gpu.return
        }
      }
    }
    ```

    After `--vox-pass-pointers`:

    ```mlir
    module attributes {gpu.container_module} {
      func.func @main(%y: memref<?xindex>, %n: index) {
        %address = memref.extract_aligned_pointer_as_index %y : ...
        ...
        gpu.launch_func @kernels::@store ... args(%pointer : !llvm.ptr, %n : index)
        return
      }
      gpu.module @kernels {
        gpu.func @store(%pointer: !llvm.ptr, %n: index) kernel {
          ...
          %y = builtin.unrealized_conversion_cast ... to memref<?xindex>
          memref.store %n, %y[%n] : memref<?xindex>
          gpu.return
        }
      }
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "memref::MemRefDialect",
    "rt::RuntimeDialect"];
}

#endif // VOX_LIB_CODEGEN_DEVICE_PASSES_TD
