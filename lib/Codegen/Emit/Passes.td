//===- Passes.td - From kernels to loops and launches ---------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_PASSES_TD
#define VOX_LIB_CODEGEN_EMIT_PASSES_TD

include "mlir/Pass/PassBase.td"

def EmitCpuPass : Pass<"vox-emit-cpu", "ModuleOp"> {
  let summary = "Turn scheduled kernels into tiled, vectorized, threaded loops";
  let description = [{
    Each sweep of a kernel's schedule becomes one loop nest over its tiles and
    their steps. Bounds inference gives the box that a step needs of each stage.
    A stage is written to memory, or to a worker's scratch, which may be a ring
    that keeps rows for later steps. The last dimensions of a box are flattened
    into one run and vectorized, and the guards of pads are solved for the run's
    interior, which then needs no branch or mask. A sweep that is worth threads
    is outlined into a function, whose tasks the workers share.

    The pass makes no decisions. It follows each schedule as written, and a
    kernel whose schedule is missing or can't be followed is an error.

    Before:

    ```mlir
    func.func @main(%x: memref<64xf32>, %y: memref<64xf32>) {
      vox_kernel.graph outs(%y : memref<64xf32>) {
        %stage = vox_kernel.stage [] {
        ^bb0(%i: index):
          %element = memref.load %x[%i] : memref<64xf32>
          %root = math.sqrt %element : f32
          vox_kernel.yield %root : f32
        } : tensor<64xf32>
        vox_kernel.yield %stage : tensor<64xf32>
      } schedule [#vox_kernel.sweep<order = [0], tile = [0], step = [0], stages = [
          <stage = 0, store = memory,
           vectors = [<run = [0], lanes = 8, groups = [8]>]>]>]
      return
    }
    ```

    After `--vox-emit-cpu`:

    ```mlir
    func.func @main(%x: memref<64xf32>, %y: memref<64xf32>) {
      ...
      scf.for %i = %c0 to %c8 step %c1 {
        %from = arith.muli %i, %c8 : index
        %elements = vector.load %flatX[%from] : memref<?xf32>, vector<8xf32>
        %roots = math.sqrt %elements : vector<8xf32>
        %to = arith.muli %i, %c8 : index
        vector.store %roots, %flatY[%to] : memref<?xf32>, vector<8xf32>
      }
      return
    }
    ```
  }];
  let options = [
    Option<"triple", "triple", "std::string", "",
           "The target, for its byte order (default: this host)">];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "memref::MemRefDialect",
    "omp::OpenMPDialect", "rt::RuntimeDialect", "scf::SCFDialect",
    "vector::VectorDialect"];
}

def MergeKernelsPass : Pass<"vox-merge-kernels", "ModuleOp"> {
  let summary = "Keep one of each set of identical outlined functions";
  let description = [{
    An outlined function, which is marked `vox.kernel`, takes its tensors as
    arguments, weights included. So the layers of a model that have the same
    shapes get the same code. This pass finds such functions by a hash of their
    bodies and redirects all references to the first, which LLVM then compiles
    once. Upstream's `--duplicate-function-elimination` would merge entries too.

    Before:

    ```mlir
    func.func private @first(%y: memref<f32>, %x: f32) attributes {vox.kernel} {
      memref.store %x, %y[] : memref<f32>
      return
    }
    func.func private @second(%y: memref<f32>, %x: f32) attributes {vox.kernel} {
      memref.store %x, %y[] : memref<f32>
      return
    }
    func.func @main(%a: memref<f32>, %b: memref<f32>, %x: f32) {
      call @first(%a, %x) : (memref<f32>, f32) -> ()
      call @second(%b, %x) : (memref<f32>, f32) -> ()
      return
    }
    ```

    After `--vox-merge-kernels`:

    ```mlir
    func.func private @first(%y: memref<f32>, %x: f32) attributes {vox.kernel} {
      memref.store %x, %y[] : memref<f32>
      return
    }
    func.func @main(%a: memref<f32>, %b: memref<f32>, %x: f32) {
      call @first(%a, %x) : (memref<f32>, f32) -> ()
      call @first(%b, %x) : (memref<f32>, f32) -> ()
      return
    }
    ```
  }];
}

def EmitGpuPass : Pass<"vox-emit-gpu", "ModuleOp"> {
  let summary = "Turn scheduled kernels into GPU functions and their launches";
  let description = [{
    Each sweep of a kernel's schedule becomes one launch, of one of four kinds:

    - A single stage with no tiles is one flat range of items, dealt out to
      threads.
    - With tiles, each thread block takes one, and computes the earlier stages
      into shared memory.
    - With steps, the thread block marches through its tile plane by plane, and
      keeps its rings in registers.
    - A product with `blocks` is computed as a tiled matrix product.

    A GPU function is fastest if its tensors are aligned and fit 32-bit indices.
    Where that isn't known, the host tests it once, and launches a general
    version if it fails. As on a CPU, a schedule that is missing or can't be
    followed is an error.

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
          <stage = 0, store = memory>]>]
      return
    }
    ```

    After `--vox-emit-gpu`:

    ```mlir
    module attributes {gpu.container_module} {
      func.func @main(%x: memref<4096xf32>, %y: memref<4096xf32>) {
        ...
        gpu.launch_func @vox_kernels::@vox_kernel
            blocks in (%c16, %c1, %c1) threads in (%c256, %c1, %c1) ...
        return
      }
      gpu.module @vox_kernels {
        gpu.func @vox_kernel(%x: memref<?xf32>, %y: memref<?xf32>) kernel ... {
          ...
          %element = memref.load %x[...] : memref<?xf32>
          %root = math.sqrt %element : f32
          ...
          memref.store %root, %y[...] : memref<?xf32>
          gpu.return
        }
      }
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "gpu::GPUDialect", "math::MathDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "ub::UBDialect",
    "vector::VectorDialect"];
}

def ToAffineLoopsPass : Pass<"vox-to-affine-loops", "func::FuncOp"> {
  let summary = "Lower linalg to affine loops, or to scf loops where it must";
  let description = [{
    This is the whole code generator of the reference target. On the other
    targets it takes the ops that no kernel did. It calls upstream's lowering,
    and falls back to `scf.for` for an op with dynamic sizes inside a region,
    because a size that is defined there is no valid affine symbol.

    A `memref.copy` becomes loops too, since upstream lowers a strided one to a
    call into MLIR's runner library.

    Before:

    ```mlir
    func.func @main(%x: memref<8xf32>, %y: memref<8xf32>) {
      memref.copy %x, %y : memref<8xf32> to memref<8xf32>
      return
    }
    ```

    After `--vox-to-affine-loops`:

    ```mlir
    func.func @main(%x: memref<8xf32>, %y: memref<8xf32>) {
      ...
      affine.for %i = 0 to 8 {
        ...
        %element = affine.load %x[...] : memref<8xf32>
        ...
        affine.store %element, %y[...] : memref<8xf32>
      }
      return
    }
    ```
  }];
  let dependentDialects = [
    "affine::AffineDialect", "linalg::LinalgDialect", "memref::MemRefDialect",
    "scf::SCFDialect"];
}

def AlignAccessesPass : Pass<"vox-align-accesses", "gpu::GPUModuleOp"> {
  let summary =
    "Test the alignment of each vector access, and split it if that fails";
  let description = [{
    A GPU faults on a wide access that isn't aligned to its size, and a caller's
    tensors need only the alignment of their elements. Each `vector.load` and
    `vector.store` becomes a branch between an aligned access and one element at
    a time. An access that states its alignment is left alone.

    The test is of the address. In a buffer that is known to be aligned it is of
    the index alone, which LLVM can mostly decide, so that the branch
    disappears.

    Before:

    ```mlir
    gpu.module @kernels {
      gpu.func @load(%x: memref<?xf32>, %i: index) -> vector<2xf32> {
        %aligned = memref.assume_alignment %x, 16 : memref<?xf32>
        %pair = vector.load %aligned[%i] : memref<?xf32>, vector<2xf32>
        gpu.return %pair : vector<2xf32>
      }
    }
    ```

    After `--vox-align-accesses`:

    ```mlir
    gpu.module @kernels {
      gpu.func @load(%x: memref<?xf32>, %i: index) -> vector<2xf32> {
        %aligned = memref.assume_alignment %x, 16 : memref<?xf32>
        ...
        %rest = arith.andi %i, %c1 : index
        ...
        %isEven = arith.cmpi eq, %rest, %c0 : index
        %pair = scf.if %isEven -> (vector<2xf32>) {
          %both = vector.load %aligned[%i] {alignment = 8 : i64} : ...
          scf.yield %both : vector<2xf32>
        } else {
          %first = memref.load %aligned[%i] : memref<?xf32>
          ...
          %both = vector.from_elements %first, %second : vector<2xf32>
          scf.yield %both : vector<2xf32>
        }
        gpu.return %pair : vector<2xf32>
      }
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "memref::MemRefDialect", "scf::SCFDialect"];
}

def OutlineLoopsPass : Pass<"vox-outline-loops", "ModuleOp"> {
  let summary = "Give each loop of a long function a function of its own";
  let description = [{
    Lowering loops to branches, and LLVM's analyses of them, take time with the
    square of their number in one function. So if a function has more than
    `max-loops` loop nests, each moves into a function that LLVM may not inline.

    An outlined function has no way to report an error. So only loops that have
    no results, checks, calls or allocations are counted and moved.

    Before:

    ```mlir
    func.func @main(%y: memref<?xf32>, %value: f32, %n: index) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      scf.for %i = %c0 to %n step %c1 {
        memref.store %value, %y[%i] : memref<?xf32>
      }
      return
    }
    ```

    After `--vox-outline-loops=max-loops=0`:

    ```mlir
    func.func private @main.kernel0(%value: f32, %y: memref<?xf32>, %n: index)
        attributes {passthrough = ["noinline"], vox.kernel} {
      ...
      scf.for %i = %c0 to %n step %c1 {
        memref.store %value, %y[%i] : memref<?xf32>
      }
      return
    }
    func.func @main(%y: memref<?xf32>, %value: f32, %n: index) {
      ...
      call @main.kernel0(%value, %y, %n) : (f32, memref<?xf32>, index) -> ()
      return
    }
    ```
  }];
  let options = [
    Option<"maxLoops", "max-loops", "unsigned", "64",
           "The most loop nests that a function may have and stay whole">];
}

#endif // VOX_LIB_CODEGEN_EMIT_PASSES_TD
