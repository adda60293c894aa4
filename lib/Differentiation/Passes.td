//===- Passes.td - Reverse-mode differentiation ---------------------------===//

#ifndef VOX_LIB_DIFFERENTIATION_PASSES_TD
#define VOX_LIB_DIFFERENTIATION_PASSES_TD

include "mlir/Pass/PassBase.td"

def AddVjpPass : Pass<"vox-add-vjp", "ModuleOp"> {
  let summary = "Add a function that gives the gradients of another";
  let description = [{
    This is reverse-mode differentiation, and the first pass of
    `--vox-differentiate`. `@NAME_vjp` takes the arguments of `@NAME` and a
    cotangent for each float result, and returns a gradient for each float
    argument.

    Its body is a copy of the function, followed by the rule of each op in
    reverse order. A rule turns the cotangents of an op's results into those of
    its operands, with ordinary ops. Only ops on a path from the arguments to
    the results need one. The copy stays even where it is dead, so that bad
    arguments get the errors that the function gives. The shapes of the
    cotangents are checked with `vox_rt.check`.

    Before:

    ```mlir
    func.func @f(%x: f32) -> f32 {
      %y = math.sin %x : f32
      return %y : f32
    }
    ```

    After `--vox-add-vjp`:

    ```mlir
    ...
    func.func @f_vjp(%x: f32, %dy: f32) -> f32 {
      %y = math.sin %x : f32
      %cos = math.cos %x : f32
      %dx = arith.mulf %dy, %cos : f32
      return %dx : f32
    }
    ```
  }];
  let options = [
    Option<"function", "function", "std::string", [{""}],
           "The function (default: the only public one, else @main)">,
    ListOption<"wrt", "wrt", "unsigned",
               "The arguments to give gradients for (default: all floats)">,
    Option<"withResults", "with-results", "bool", "false",
           "Return the function's results first">];
}

#endif // VOX_LIB_DIFFERENTIATION_PASSES_TD
