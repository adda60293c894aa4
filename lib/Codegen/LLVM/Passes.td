//===- Passes.td - Lowering to LLVM ---------------------------------------===//

#ifndef VOX_LIB_CODEGEN_LLVM_PASSES_TD
#define VOX_LIB_CODEGEN_LLVM_PASSES_TD

include "mlir/Pass/PassBase.td"

def KernelsToBinaryPass : Pass<"vox-kernels-to-binary", "ModuleOp"> {
  let summary = "Compile each gpu.module through NVVM to a gpu.binary of PTX";
  let description = [{
    The pass lowers the GPU functions to LLVM, links the functions of CUDA's
    libdevice that they call, optimizes them and prints PTX, which the driver
    compiles for its card. Unlike upstream's serializer it needs no CUDA
    toolkit. Without one, math functions become polynomials, and one that has
    none is an error.

    Before:

    ```mlir
    gpu.module @kernels {
      gpu.func @clear(%y: !llvm.ptr<1>) kernel {
        %zero = arith.constant 0.0 : f32
        llvm.store %zero, %y : f32, !llvm.ptr<1>
        gpu.return
      }
    }
    ```

    After `--vox-kernels-to-binary=arch=sm_80`:

    ```mlir
    gpu.binary @kernels [#gpu.object<#nvvm.target<O = 3, chip = "sm_80">,
        assembly = "... .target sm_80 ... .entry clear( ... st.global.b32 ...">]
    ```
  }];
  let options = [
    Option<"arch", "arch", "std::string", "\"sm_75\"", "The GPU architecture">,
    Option<"emulate", "emulate", "bool", "false",
           "Stop at LLVM bitcode, for the emulator">];
}

def LowerExpandShapePass : Pass<"vox-lower-expand-shape", "ModuleOp"> {
  let summary = "Turn memref.expand_shape into memref.reinterpret_cast";
  let description = [{
    `--expand-strided-metadata` works out the new sizes by division, which
    crashes on two dynamic sizes in one group, and divides by a size of zero.
    This pass runs first. It takes the sizes from the op's `output_shape`, and
    multiplies them to get the strides.

    Before:

    ```mlir
    func.func @main(%x: memref<?xf32>, %m: index, %n: index) -> memref<?x?xf32> {
      %y = memref.expand_shape %x [[0, 1]] output_shape [%m, %n]
          : memref<?xf32> into memref<?x?xf32>
      return %y : memref<?x?xf32>
    }
    ```

    After `--vox-lower-expand-shape`:

    ```mlir
    func.func @main(%x: memref<?xf32>, %m: index, %n: index) -> memref<?x?xf32> {
      %base, %offset, %size, %stride = memref.extract_strided_metadata %x : ...
      %rowStride = arith.muli %stride, %n : index
      %y = memref.reinterpret_cast %base to offset: [0], sizes: [%m, %n],
          strides: [%rowStride, 1] : memref<f32> to memref<?x?xf32>
      return %y : memref<?x?xf32>
    }
    ```
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def ExpandMathPass : Pass<"vox-expand-math", "ModuleOp"> {
  let summary =
    "Expand the arithmetic that LLVM would leave to a support library";
  let description = [{
    A compiled library may need only the C library, which has no functions for
    16-bit floats. So arithmetic on bf16, and math functions of f16, are
    computed in f32 and rounded. Conversions of bf16 and rounded integer
    divisions are expanded inline. Outside GPU modules, functions that have no
    LLVM intrinsic become calls into libm.

    LLVM would call libm once for each lane of a vector. With `approximate`,
    functions such as `math.log` become polynomials instead, and f16 is
    converted with integer vectors if the processor has no instruction for that.

    Before:

    ```mlir
    func.func @main(%x: f16) -> f16 {
      %y = math.erf %x : f16
      return %y : f16
    }
    ```

    After `--vox-expand-math`:

    ```mlir
    func.func private @erff(f32) -> f32 attributes {llvm.readnone}
    func.func @main(%x: f16) -> f16 {
      %wide = arith.extf %x : f16 to f32
      %result = call @erff(%wide) : (f32) -> f32
      %y = arith.truncf %result : f32 to f16
      return %y : f16
    }
    ```
  }];
  let options = [
    Option<"approximate", "approximate", "bool", "false",
           "Use vector code in place of calls into libm">,
    Option<"triple", "triple", "std::string", "",
           "With approximate, the target (default: this host)">,
    Option<"cpu", "cpu", "std::string", "",
           "With approximate, the processor (default: this host's)">];
  let dependentDialects = [
    "arith::ArithDialect", "math::MathDialect", "scf::SCFDialect",
    "vector::VectorDialect"];
}

def ConvertToLLVMPass : Pass<"vox-convert-to-llvm", "ModuleOp"> {
  let summary =
    "Convert all but checks and the thread count to the LLVM dialect";
  let description = [{
    The pass runs upstream's patterns for the dialects that the pipelines leave,
    as one conversion, together with Vox's own for device memory, launches and
    `vox_rt.share`. Afterward, bf16 is i16, since it is only moved by then.

    A `cf.assert` would abort the host, so it becomes a `vox_rt.check`. Checks
    and `vox_rt.max_threads` are left for `--vox-lower-runtime`.

    Before:

    ```mlir
    func.func @main(%x: i32, %holds: i1) -> i32 {
      cf.assert %holds, "it must hold"
      %y = arith.addi %x, %x : i32
      return %y : i32
    }
    ```

    After `--vox-convert-to-llvm`:

    ```mlir
    llvm.func @main(%x: i32, %holds: i1) -> i32 {
      vox_rt.check %holds, "it must hold"()
      %y = llvm.add %x, %x : i32
      llvm.return %y : i32
    }
    ```
  }];
  let dependentDialects = ["LLVM::LLVMDialect", "rt::RuntimeDialect"];
}

def LowerRuntimePass : Pass<"vox-lower-runtime", "ModuleOp"> {
  let summary = "Lower checks, allocations and the thread count to calls";
  let description = [{
    Code behind the C ABI must never abort its host. So in a module with
    entries, each function but the outlined ones gets the runtime's context as a
    last argument. A failed check formats its message into the context and
    returns, and so does every caller when it finds an error there. Allocations
    go through the context, which lists them, so an early return leaks nothing.
    Calls are counted, so that a deep recursion is an error and no crash.

    In any other module, as below, a failed check prints its message and ends
    the process, and the thread count is OpenMP's.

    Before:

    ```mlir
    llvm.func @main(%holds: i1) {
      vox_rt.check %holds, "it must hold"() loc("a.mlir":3:7)
      llvm.return
    }
    ```

    After `--vox-lower-runtime`:

    ```mlir
    llvm.func @main(%holds: i1) {
      llvm.cond_br %holds, ^bb1, ^bb2
    ^bb1: ...
      llvm.return
    ^bb2: ...
      ...
      %text = llvm.mlir.addressof @vox.message : !llvm.ptr
      %written = llvm.call @dprintf(%stderr, %text) ...
      ...
      llvm.call @exit(%status) : (i32) -> ()
      llvm.return
    }
    llvm.mlir.global ... @vox.message("a.mlir:3:7: error: it must hold\0A\00") ...
    ...
    ```
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

#endif // VOX_LIB_CODEGEN_LLVM_PASSES_TD
