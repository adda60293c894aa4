//===- Passes.td - The steps from vox to upstream dialects ----------------===//

#ifndef VOX_LIB_CONVERSION_PASSES_TD
#define VOX_LIB_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ImportFunctionsPass : Pass<"vox-import-functions", "ModuleOp"> {
  let summary = "Rebuild the entries of a TensorFlow export from vox and upstream ops";
  let options = [
    Option<"keepUnknown", "keep-unknown", "bool", "false",
           "Leave ops that aren't supported in place">];
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "math::MathDialect", "rt::RuntimeDialect", "scf::SCFDialect",
    "tensor::TensorDialect", "VoxDialect"];
}

def InsertChecksPass : Pass<"vox-insert-checks", "ModuleOp"> {
  let summary = "Check the slices, reshapes and casts around the vox ops";
  let description = [{
    Puts a `vox_rt.check` in front of each upstream tensor op for whatever its
    verifier would check if the shapes were static. Run it before
    canonicalization, which takes those facts on trust.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "rt::RuntimeDialect", "tensor::TensorDialect"];
}

def LowerOpsPass : Pass<"vox-lower-ops", "ModuleOp"> {
  let summary = "Lower vox ops to linalg, and remove strings and unsigned types";
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "rt::RuntimeDialect", "scf::SCFDialect", "tensor::TensorDialect"];
}

def ChecksToAssertsPass : Pass<"vox-checks-to-asserts", "ModuleOp"> {
  let summary = "Turn each vox_rt.check into a cf.assert, without its values";
  let dependentDialects = ["cf::ControlFlowDialect"];
}

#endif // VOX_LIB_CONVERSION_PASSES_TD
