//===- Passes.td - Choosing schedules -------------------------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_PASSES_TD
#define VOX_LIB_CODEGEN_SCHEDULE_PASSES_TD

include "mlir/Pass/PassBase.td"

def ChooseCpuSchedulePass : Pass<"vox-choose-cpu-schedule", "ModuleOp"> {
  let summary = "Give each kernel that has no schedule one for a CPU";
  let description = [{
    This pass makes all the decisions that `--vox-emit-cpu` follows, and writes
    them into an attribute that can be printed, tested and overridden.

    Computing two stages in one sweep saves a trip to memory, but widens the
    halo that neighbouring tiles both compute. A cost model counts the elements
    that a tiling computes and the bytes that come from beyond each of the
    processor's caches. A search finds the best tiles and steps for a sweep, and
    dynamic programming the best partition of the stages into sweeps. Each stage
    then gets its vectors.

    Below, one sweep walks down the rows, and keeps the powers in a ring.

    Before:

    ```mlir
    func.func @main(%x: memref<4096x64xf32>, %y: memref<4094x64xf32>) {
      %c2 = arith.constant 2 : index
      vox_kernel.graph outs(%y : memref<4094x64xf32>) {
        %powers = vox_kernel.stage [] {
        ^bb0(%i: index, %j: index):
          %element = memref.load %x[%i, %j] : memref<4096x64xf32>
          %power = math.exp %element : f32
          vox_kernel.yield %power : f32
        } : tensor<4096x64xf32>
        %sums = vox_kernel.stage [] {
        ^bb0(%i: index, %j: index):
          %below = arith.addi %i, %c2 : index
          %a = tensor.extract %powers[%i, %j] : tensor<4096x64xf32>
          %b = tensor.extract %powers[%below, %j] : tensor<4096x64xf32>
          %sum = arith.addf %a, %b : f32
          vox_kernel.yield %sum : f32
        } : tensor<4094x64xf32>
        vox_kernel.yield %sums : tensor<4094x64xf32>
      }
      return
    }
    ```

    After `--vox-choose-cpu-schedule='triple=x86_64-linux-gnu cpu=x86-64-v3'`:

    ```mlir
    func.func @main(%x: memref<4096x64xf32>, %y: memref<4094x64xf32>) {
      ...
      vox_kernel.graph outs(%y : memref<4094x64xf32>) {
        ...
      } schedule [#vox_kernel.sweep<
          order = [0, 1], tile = [0, 0], step = [8, 0], ..., stages = [
            <stage = 0, store = ring, ..., vectors = [<run = [1], ...>]>,
            <stage = 1, store = memory, ..., vectors = [<run = [1], ...>]>]>]
      return
    }
    ```
  }];
  let options = [
    Option<"triple", "triple", "std::string", "",
           "The target (default: this host)">,
    Option<"cpu", "cpu", "std::string", "",
           "The processor (default: this host's)">,
    Option<"useThreads", "threads", "bool", "true",
           "Let threads share the sweeps that are large enough">];
}

def ChooseGpuSchedulePass : Pass<"vox-choose-gpu-schedule", "ModuleOp"> {
  let summary = "Give each kernel that has no schedule one for a GPU";
  let description = [{
    This pass makes the decisions that `--vox-emit-gpu` follows. It partitions
    the stages into sweeps by the same dynamic programming as for a CPU, but a
    tile has to fit into a thread block's shared memory and registers. A sweep
    with overlapping windows marches along one of them, a long row is reduced by
    a warp, and a product gets register blocks.

    Below, each thread takes four elements, which is one access of 16 bytes.

    Before:

    ```mlir
    func.func @main(%x: memref<4096xf32>, %y: memref<4096xf32>) {
      vox_kernel.graph outs(%y : memref<4096xf32>) {
        %stage = vox_kernel.stage [] {
        ^bb0(%i: index):
          %element = memref.load %x[%i] : memref<4096xf32>
          %root = math.sqrt %element : f32
          vox_kernel.yield %root : f32
        } : tensor<4096xf32>
        vox_kernel.yield %stage : tensor<4096xf32>
      }
      return
    }
    ```

    After `--vox-choose-gpu-schedule`:

    ```mlir
    func.func @main(%x: memref<4096xf32>, %y: memref<4096xf32>) {
      vox_kernel.graph outs(%y : memref<4096xf32>) {
        ...
      } schedule [#vox_kernel.sweep<order = [0], tile = [0], step = [0], stages = [
          <stage = 0, store = memory, vectors = [<run = [0], lanes = 4, ...>]>]>]
      return
    }
    ```
  }];
}

def ExplainPass : Pass<"vox-explain", "ModuleOp"> {
  let summary = "Report each sweep over memory, in the order that they run in";
  let description = [{
    This is the pass behind `--explain`, and it changes no IR. For each sweep of
    a scheduled kernel, a remark says what it reads and writes, and notes point
    to the source lines that were fused into it. An op that is left to plain
    loops gets a remark too, since it is likely to be slow.

    The remarks call each of these a "pass". They say if one is in a loop or a
    branch, or runs instead of others.

    Before:

    ```mlir
    func.func @main(%x: memref<4096xf32>, %y: memref<4096xf32>) {
      vox_kernel.graph outs(%y : memref<4096xf32>) {
        %stage = vox_kernel.stage [] {
        ^bb0(%i: index):
          %element = memref.load %x[%i] : memref<4096xf32>
          %root = math.sqrt %element : f32
          vox_kernel.yield %root : f32
        } : tensor<4096xf32>
        vox_kernel.yield %stage : tensor<4096xf32>
      } schedule [#vox_kernel.sweep<order = [0], tile = [0], step = [0], stages = [
          <stage = 0, store = memory,
           vectors = [<run = [0], lanes = 8, groups = [8]>]>]>]
      return
    }
    ```

    After `--vox-explain`:

    ```
    <stdin>:3:14: remark: pass 1: reads 'tensor<4096xf32>' (16.4 kB)
        and writes 'tensor<4096xf32>' (16.4 kB)
    ...
    ```
  }];
}

#endif // VOX_LIB_CODEGEN_SCHEDULE_PASSES_TD
