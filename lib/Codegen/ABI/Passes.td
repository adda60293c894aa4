//===- Passes.td - Entries, their arguments and results -------------------===//

#ifndef VOX_LIB_CODEGEN_ABI_PASSES_TD
#define VOX_LIB_CODEGEN_ABI_PASSES_TD

include "mlir/Pass/PassBase.td"

def SplitEntriesPass : Pass<"vox-split-entries", "ModuleOp"> {
  let summary = "Give each public function a twin that computes only shapes";
  let description = [{
    Each public `@f` becomes `@f.run` and `@f.shapes`, which returns the sizes
    of all results in one tensor. Scalar arguments and results become rank-0
    tensors, and arguments of i1 become bytes, of which any but 0 is true.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "tensor::TensorDialect"];
}

def PruneShapeFunctionsPass : Pass<"vox-prune-shape-functions", "ModuleOp"> {
  let summary = "Drop from each @f.shapes the checks that need computed data";
  let description = [{
    A caller asks for the results' shapes before it has buffers for them, so
    that has to be cheap. The checks that go here still run in the function
    itself.
  }];
}

def ProtectArgumentsPass : Pass<"vox-protect-arguments", "ModuleOp"> {
  let summary = "Keep bufferization from writing into a caller's arguments";
  let description = [{
    Marks each tensor argument as not writable. Only a function that is no entry
    may say otherwise.
  }];
  let dependentDialects = ["bufferization::BufferizationDialect"];
}

def PassDestinationsPass : Pass<"vox-pass-destinations", "ModuleOp"> {
  let summary = "Make entries compute their results in the caller's buffers";
  let description = [{
    The buffer takes the place of the result's allocation: in the function, in
    each branch of an `scf.if`, or in the last turn of an `scf.for`. Any other
    result is copied.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "memref::MemRefDialect", "scf::SCFDialect"];
}

#endif // VOX_LIB_CODEGEN_ABI_PASSES_TD
