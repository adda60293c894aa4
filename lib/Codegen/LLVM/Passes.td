//===- Passes.td - Lowering to LLVM ---------------------------------------===//

#ifndef VOX_LIB_CODEGEN_LLVM_PASSES_TD
#define VOX_LIB_CODEGEN_LLVM_PASSES_TD

include "mlir/Pass/PassBase.td"

def KernelsToBinaryPass : Pass<"vox-kernels-to-binary", "ModuleOp"> {
  let summary = "Compile each gpu.module through NVVM to a gpu.binary of PTX";
  let description = [{
    Lowers the kernels to LLVM, links libdevice's functions into them and
    optimizes them. The driver compiles the PTX for its card.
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
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def ExpandMathPass : Pass<"vox-expand-math", "ModuleOp"> {
  let summary = "Expand the arithmetic that LLVM would leave to a library";
  let description = [{
    A compiled library needs only the C library. With `approximate`, functions
    such as `math.log` become polynomials, and f16 is converted with integer
    vectors where the processor has no instruction for that.
  }];
  let options = [
    Option<"approximate", "approximate", "bool", "false",
           "Use vector code in place of a CPU's library calls">,
    Option<"triple", "triple", "std::string", "",
           "The target of that (default: this host)">,
    Option<"cpu", "cpu", "std::string", "",
           "Its processor (default: this host's)">];
  let dependentDialects = [
    "arith::ArithDialect", "math::MathDialect", "scf::SCFDialect",
    "vector::VectorDialect"];
}

def ConvertToLLVMPass : Pass<"vox-convert-to-llvm", "ModuleOp"> {
  let summary = "Convert everything but vox_rt ops to the LLVM dialect";
  let description = [{
    Runs upstream's conversions for the dialects that the pipelines leave, in
    one pass.
  }];
  let dependentDialects = ["LLVM::LLVMDialect", "rt::RuntimeDialect"];
}

def LowerRuntimePass : Pass<"vox-lower-runtime", "ModuleOp"> {
  let summary = "Lower checks, allocation and the thread count to calls";
  let description = [{
    In a module with entries, each function gets the context of
    Runtime/Context.h, counts its calls, and returns as soon as there is an error.
    In any other
    module, an error is printed and ends the process.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

#endif // VOX_LIB_CODEGEN_LLVM_PASSES_TD
