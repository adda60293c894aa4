//===- Passes.td - From kernels to loops and launches ---------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_PASSES_TD
#define VOX_LIB_CODEGEN_EMIT_PASSES_TD

include "mlir/Pass/PassBase.td"

def EmitCpuPass : Pass<"vox-emit-cpu", "ModuleOp"> {
  let summary = "Turn scheduled kernels into tiled, vector, threaded loops";
  let description = [{
    Follows each schedule as it is written, or fails.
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
  let summary = "Keep one of each set of identical kernels";
  let description = [{
    A kernel takes its tensors as arguments, weights included. So the layers of a
    model that have the same shapes get the same code, which LLVM then compiles
    once. Upstream's `--duplicate-function-elimination` would merge entries too.
  }];
}

def EmitGpuPass : Pass<"vox-emit-gpu", "ModuleOp"> {
  let summary = "Turn scheduled kernels into GPU functions and their launches";
  let description = [{
    Follows each schedule as it is written, or fails. A sweep is one launch, and
    with steps it is a march. The host tests once whether the sweep's tensors
    are aligned and fit 32-bit indices, and launches a second kernel if not.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "gpu::GPUDialect", "math::MathDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "ub::UBDialect",
    "vector::VectorDialect"];
}

def ToAffineLoopsPass : Pass<"vox-to-affine-loops", "func::FuncOp"> {
  let summary = "Lower linalg to affine loops, or scf loops where it must";
  let description = [{
    This is the whole code generator of the reference target, and takes what no
    kernel did on the others. A `memref.copy` becomes loops too.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "linalg::LinalgDialect", "memref::MemRefDialect",
    "scf::SCFDialect"];
}

def AlignAccessesPass : Pass<"vox-align-accesses", "gpu::GPUModuleOp"> {
  let summary = "Test the alignment of each vector access, and split it if it fails";
  let description = [{
    A GPU faults on a wide access that isn't aligned, and a caller's tensors
    need only the alignment of their elements. An access that states its
    alignment is left alone. In a buffer that is known to be aligned, only the
    index is tested, which LLVM can mostly decide.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "memref::MemRefDialect", "scf::SCFDialect"];
}

def OutlineLoopsPass : Pass<"vox-outline-loops", "ModuleOp"> {
  let summary = "Give each loop of a long function a function of its own";
  let description = [{
    Lowering loops to branches, and LLVM's analyses of them, take time with the
    square of their number in one function.
  }];
  let options = [
    Option<"maxLoops", "max-loops", "unsigned", "64",
           "The most loops that a function keeps">];
}

#endif // VOX_LIB_CODEGEN_EMIT_PASSES_TD
