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

def VerifyProgramPass : Pass<"vox-verify-program", "ModuleOp"> {
  let summary = "Refuse the ops and types that Vox doesn't compile";
  let description = [{
    Whatever passes is compiled right on every target. Anything else is refused
    here, by name and location, before a later pass can fail in its own words.
  }];
  let options = [
    Option<"isForRunner", "for-runner", "bool", "false",
           "Also accept memrefs and printing, as programs for mlir-runner have">,
    Option<"needsRanks", "ranked", "bool", "false",
           "Also refuse to compute with unranked tensors">];
  let dependentDialects = ["VoxDialect"];
}

def SinkTransposesPass : Pass<"vox-sink-transposes", "func::FuncOp"> {
  let summary = "Compute in the order that transposed tensors are stored in";
  let description = [{
    A vector that is read across a transposition takes one load for each lane.
    This moves each `linalg.transpose` past the ops that use it, until it meets
    its inverse, a reduction, a result, or an op that needs its own order.

    ```mlir
    %t = linalg.transpose ins(%x ...) permutation = [0, 4, 1, 2, 3]
    %y = vox.avg_pool3d %t ksize = [1, 1, 2, 2, 2] ... data_format = NCDHW
    ```

    becomes

    ```mlir
    %p = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] ...
    %y = linalg.transpose ins(%p ...) permutation = [0, 4, 1, 2, 3]
    ```

    The Python package runs it for arrays whose axes are permuted in memory.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "tensor::TensorDialect"];
}

def ExpandAffinePass : Pass<"vox-expand-affine", "ModuleOp"> {
  let summary = "Lower a program's affine ops to arith and scf";
  let description = [{
    Unlike `--lower-affine`, it divides with `arith.floordivsi`. Left in place, a
    chain of `affine.apply` with `mod` takes exponential time to canonicalize.
  }];
  let dependentDialects = ["arith::ArithDialect", "scf::SCFDialect"];
}

def IsolateWrappingPass : Pass<"vox-isolate-wrapping", "ModuleOp"> {
  let summary = "Move index arithmetic that may wrap to i64";
  let description = [{
    The code generator takes `index` arithmetic to be exact, and the operands of
    an unsigned division not to be negative. Vox's own lowerings see to that.
    This pass sees to it for a program's, where ranges don't prove it.
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def DecomposeOpsPass : Pass<"vox-decompose-ops", "ModuleOp"> {
  let summary = "Spell softmax, pack, unpack, gather and scatter with simpler ops";
  let description = [{
    These ops have no lowering of their own, or one for static shapes only. Their
    sizes and coordinates are checked. Resources and sparse constants become
    dense ones.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "math::MathDialect",
    "rt::RuntimeDialect", "scf::SCFDialect", "tensor::TensorDialect"];
}

def RegularizePass : Pass<"vox-regularize", "ModuleOp"> {
  let summary = "Rewrite the forms of ops that upstream's passes get wrong";
  let description = [{
    Afterward, a linalg op writes all of each output, the body of an op only
    reads tensors, a pad only adds one value, a slice keeps its rank, a
    `scf.for` keeps the sizes of what it carries, and only a `scf.if` chooses
    among tensors. Run it before canonicalization.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "scf::SCFDialect", "tensor::TensorDialect"];
}

def ResolveSizesPass : Pass<"vox-resolve-sizes", "ModuleOp"> {
  let summary = "Answer each tensor.dim from the sizes of the arguments";
  let description = [{
    It goes forward once, where upstream's patterns go back along the whole chain
    for each query. Run it after `--vox-regularize`.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "tensor::TensorDialect"];
}

def ExpandScalarsPass : Pass<"vox-expand-scalars", "ModuleOp"> {
  let summary = "Spell arithmetic with the scalar ops that have a lowering";
  let description = [{
    Elementwise ops on tensors become linalg ops, and complex arithmetic and some
    math ops are expanded.

    Run it before canonicalization, which folds `(a + b) - b` to `a` for complex
    numbers, however large `b` is.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "math::MathDialect", "scf::SCFDialect", "tensor::TensorDialect"];
}

def InsertChecksPass : Pass<"vox-insert-checks", "ModuleOp"> {
  let summary = "Check the slices, reshapes and casts around the vox ops";
  let description = [{
    Puts a `vox_rt.check` in front of each upstream tensor op for whatever its
    verifier would check if the shapes were static. Run it before
    canonicalization, which takes those facts on trust.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "rt::RuntimeDialect",
    "scf::SCFDialect", "tensor::TensorDialect"];
}

def DropRepeatedChecksPass : Pass<"vox-drop-repeated-checks", "ModuleOp"> {
  let summary = "Erase each check whose condition its block has checked already";
  let description = [{
    Every op of a chain checks the same sizes. Run it after `--cse`.
  }];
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
