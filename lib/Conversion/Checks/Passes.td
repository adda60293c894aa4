//===- Passes.td - Checks at run time -------------------------------------===//

#ifndef VOX_LIB_CONVERSION_CHECKS_PASSES_TD
#define VOX_LIB_CONVERSION_CHECKS_PASSES_TD

include "mlir/Pass/PassBase.td"

def InsertChecksPass : Pass<"vox-insert-checks", "ModuleOp"> {
  let summary = "Check at run time what upstream's ops assume of dynamic sizes";
  let description = [{
    Upstream leaves a slice that is out of bounds, or a cast to the wrong size,
    undefined. This pass puts a `vox_rt.check` in front of each tensor, linalg
    and elementwise op for whatever its verifier would check if the shapes were
    static, and in front of an `scf.for` for its step. Unlike the assertions of
    `--generate-runtime-verification`, a check reports the values that it found.

    A condition that is known to hold leaves no check, and one that is known to
    fail is an error. So the pass first erases the branches and loops that
    constants keep from running. Scalar code in the body of an op isn't checked.
    Run the pass before canonicalization, which takes these conditions on trust.

    Before:

    ```mlir
    func.func @main(%x: tensor<?xf32>) -> tensor<4xf32> {
      %y = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
      return %y : tensor<4xf32>
    }
    ```

    After `--vox-insert-checks`:

    ```mlir
    func.func @main(%x: tensor<?xf32>) -> tensor<4xf32> {
      %c0 = arith.constant 0 : index
      %size = tensor.dim %x, %c0 : tensor<?xf32>
      %c4 = arith.constant 4 : index
      %holds = arith.cmpi eq, %size, %c4 : index
      vox_rt.check %holds,
          "'tensor.cast' op result dimension 0 is declared as 4, but is {}"(%size)
      %y = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
      return %y : tensor<4xf32>
    }
    ```
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "rt::RuntimeDialect",
    "scf::SCFDialect", "tensor::TensorDialect"];
}

def DropRepeatedChecksPass : Pass<"vox-drop-repeated-checks", "ModuleOp"> {
  let summary =
    "Erase each check whose condition its block has checked already";
  let description = [{
    Every op of a chain checks the same sizes. `--cse` makes those conditions
    one value, but it keeps the checks, because they have a side effect. A
    failed check ends the program, so only the first check of a value in a block
    can fail. Run this pass after `--cse` to erase the others.

    Before:

    ```mlir
    func.func @main(%fits: i1, %size: index) {
      vox_rt.check %fits, "the first op needs 4 elements, but has {}"(%size)
      vox_rt.check %fits, "the second op needs 4 elements, but has {}"(%size)
      return
    }
    ```

    After `--vox-drop-repeated-checks`:

    ```mlir
    func.func @main(%fits: i1, %size: index) {
      vox_rt.check %fits, "the first op needs 4 elements, but has {}"(%size)
      return
    }
    ```
  }];
}

def ChecksToAssertsPass : Pass<"vox-checks-to-asserts", "ModuleOp"> {
  let summary = "Turn each vox_rt.check into a cf.assert";
  let description = [{
    Pipelines whose output is for other tools end with this pass, because those
    tools don't know `vox_rt.check`. The message of a `cf.assert` is a fixed
    string. So it gets the check's location and those of its values that are
    constants, with `?` in place of the others.

    Before:

    ```mlir
    func.func @main(%fits: i1, %size: index) {
      %c4 = arith.constant 4 : index
      vox_rt.check %fits, "the size must be {}, but is {}"(%c4, %size)
          loc("a.mlir":3:7)
      return
    }
    ```

    After `--vox-checks-to-asserts`:

    ```mlir
    func.func @main(%fits: i1, %size: index) {
      %c4 = arith.constant 4 : index
      cf.assert %fits, "a.mlir:3:7: error: the size must be 4, but is ?"
      return
    }
    ```
  }];
  let dependentDialects = ["cf::ControlFlowDialect"];
}

#endif // VOX_LIB_CONVERSION_CHECKS_PASSES_TD
