//===- Passes.td - Preparing upstream's ops -------------------------------===//

#ifndef VOX_LIB_CONVERSION_UPSTREAM_PASSES_TD
#define VOX_LIB_CONVERSION_UPSTREAM_PASSES_TD

include "mlir/Pass/PassBase.td"

def VerifyProgramPass : Pass<"vox-verify-program", "ModuleOp"> {
  let summary = "Refuse the ops and types that Vox doesn't compile";
  let description = [{
    This pass alone decides what Vox accepts, and it changes no IR. A program
    that gets past it is compiled right on every target. Any other op, type or
    form of an op is refused here, by name and location, because a later pass
    would fail with a message about IR that the user never wrote.

    Each op name is reported once. For the dialects of other front ends, the
    message says which tool converts them.

    Before:

    ```mlir
    func.func @main(%x: f32) -> f16 {
      %y = arith.truncf %x downward : f32 to f16
      return %y : f16
    }
    ```

    After `--vox-verify-program`:

    ```
    <stdin>:2:8: error: 'arith.truncf' op is not supported with the rounding
        mode downward
    ...
    ```
  }];
  let options = [
    Option<"isForRunner", "for-runner", "bool", "false",
           "Also accept memrefs and printing, as programs for mlir-runner have">,
    Option<"needsRanks", "ranked", "bool", "false",
           "Also refuse to compute with unranked tensors">];
  let dependentDialects = ["VoxDialect"];
}

def SinkTransposesPass : Pass<"vox-sink-transposes", "func::FuncOp"> {
  let summary =
    "Move transposes toward the results, to compute in the stored order";
  let description = [{
    A vector that is read across a transposition takes one load for each lane.
    This pass moves each `linalg.transpose` past the ops that use it, by
    permuting their types and attributes: a pool gets its window in the other
    order, for example. The transpose stops when it meets its inverse, a
    reduction that absorbs it, a result, or an op that needs its own order.

    The Python package runs it for arrays whose axes are permuted in memory. A
    transpose that reaches a result costs nothing there, since the package
    returns a permuted view.

    Before:

    ```mlir
    func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
      %empty = tensor.empty() : tensor<3x2xf32>
      %t = linalg.transpose ins(%x : tensor<2x3xf32>)
          outs(%empty : tensor<3x2xf32>) permutation = [1, 0]
      %y = math.exp %t : tensor<3x2xf32>
      return %y : tensor<3x2xf32>
    }
    ```

    After `--vox-sink-transposes`:

    ```mlir
    func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
      %y = math.exp %x : tensor<2x3xf32>
      %empty = tensor.empty() : tensor<3x2xf32>
      %t = linalg.transpose ins(%y : tensor<2x3xf32>)
          outs(%empty : tensor<3x2xf32>) permutation = [1, 0]
      return %t : tensor<3x2xf32>
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "tensor::TensorDialect"];
}

def ExpandAffinePass : Pass<"vox-expand-affine", "ModuleOp"> {
  let summary = "Lower a program's affine ops to arith and scf";
  let description = [{
    Left in place, a chain of `affine.apply` with `mod` takes exponential time
    to canonicalize, so a program's affine ops are lowered at the start.

    It uses the patterns of `--lower-affine`, except for `affine.apply`.
    Upstream expands a division into comparisons and selects, which the code
    generator can't read as index arithmetic. This pass uses `arith.floordivsi`.

    Before:

    ```mlir
    func.func @main(%i: index) -> index {
      %rest = affine.apply affine_map<(i) -> (i mod 3)>(%i)
      return %rest : index
    }
    ```

    After `--vox-expand-affine`:

    ```mlir
    func.func @main(%i: index) -> index {
      ...
      %quotient = arith.floordivsi %i, %c3 : index
      ...
      %multiple = arith.muli %quotient, %c3 : index
      %rest = arith.subi %i, %multiple : index
      return %rest : index
    }
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "scf::SCFDialect"];
}

def IsolateWrappingPass : Pass<"vox-isolate-wrapping", "ModuleOp"> {
  let summary = "Move index arithmetic that may wrap to i64";
  let description = [{
    The code generator reasons about `index` values as integers without limit.
    It takes `(4 * h + i) / 4` to be `h + i / 4`, and the operands of an
    unsigned division not to be negative. Vox's own lowerings guarantee that,
    but a program's arithmetic may wrap on purpose, as a hash does.

    This pass infers a range for each integer. A product, division, comparison
    or loop that the ranges don't prove safe is moved to i64, which the code
    generator computes as written and never simplifies. Where only one side of a
    comparison is unbounded, it is clamped instead, so that a pad's guard stays
    recognizable.

    Before:

    ```mlir
    func.func @main(%a: index, %b: index) -> index {
      %product = arith.muli %a, %b : index
      return %product : index
    }
    ```

    After `--vox-isolate-wrapping`:

    ```mlir
    func.func @main(%a: index, %b: index) -> index {
      %wideA = arith.index_cast %a : index to i64
      %wideB = arith.index_cast %b : index to i64
      %wide = arith.muli %wideA, %wideB : i64
      %product = arith.index_cast %wide : i64 to index
      return %product : index
    }
    ```
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def DecomposeOpsPass : Pass<"vox-decompose-ops", "ModuleOp"> {
  let summary =
    "Rewrite softmax, pack, unpack, gather and scatter with simpler ops";
  let description = [{
    Upstream has no lowering for these ops, or one for static shapes only, or,
    for softmax, one that sums in the element type and so stops growing at 2048
    in f16. Each becomes `linalg.generic` ops or loops that read single
    elements, after `vox_rt.check` ops for its sizes and coordinates. Resources
    and sparse constants become dense constants, which can be folded.

    Below, the first `linalg.generic` looks for a coordinate that is out of
    bounds.

    Before:

    ```mlir
    func.func @main(%x: tensor<8xf32>, %at: tensor<3x1xindex>) -> tensor<3xf32> {
      %y = tensor.gather %x[%at] gather_dims([0])
          : (tensor<8xf32>, tensor<3x1xindex>) -> tensor<3xf32>
      return %y : tensor<3xf32>
    }
    ```

    After `--vox-decompose-ops`:

    ```mlir
    func.func @main(%x: tensor<8xf32>, %at: tensor<3x1xindex>) -> tensor<3xf32> {
      ...
      %search = linalg.generic {...} outs(... : tensor<index>) {
        ...
      } -> tensor<index>
      %found = tensor.extract %search[] : tensor<index>
      ...
      vox_rt.check %isInside, "'tensor.gather' op coordinate 0 must ..."(%found)
      %empty = tensor.empty() : tensor<3xf32>
      %y = linalg.generic {...} outs(%empty : tensor<3xf32>) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        ...
        %j = tensor.extract %at[%i, %c0] : tensor<3x1xindex>
        %element = tensor.extract %x[%j] : tensor<8xf32>
        linalg.yield %element : f32
      } -> tensor<3xf32>
      return %y : tensor<3xf32>
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "math::MathDialect",
    "rt::RuntimeDialect", "scf::SCFDialect", "tensor::TensorDialect"];
}

def RegularizePass : Pass<"vox-regularize", "ModuleOp"> {
  let summary = "Rewrite the forms of ops that upstream's passes get wrong";
  let description = [{
    Upstream's folders and its bufferization assume things that the verifiers
    don't require. Run this pass before canonicalization, to make them true:

    | Upstream assumes that | An op for which that may not hold becomes |
    |---|---|
    | A linalg op writes all of each output | An op on a slice of the output, or loops |
    | The body of an op only reads tensors | Loops |
    | A pad adds one value, and crops nothing | A `linalg.generic` |
    | It can tell which unit dimension a slice drops | A slice of full rank, and a reshape |
    | An `scf.for` keeps the sizes of what it carries | An `scf.while` |
    | An `scf.index_switch` yields no tensor from outside it | A tree of `scf.if` |

    Before:

    ```mlir
    func.func @main(%x: tensor<2x4xf32>) -> tensor<4xf32> {
      %row = tensor.extract_slice %x[1, 0] [1, 4] [1, 1]
          : tensor<2x4xf32> to tensor<4xf32>
      return %row : tensor<4xf32>
    }
    ```

    After `--vox-regularize`:

    ```mlir
    func.func @main(%x: tensor<2x4xf32>) -> tensor<4xf32> {
      %slice = tensor.extract_slice %x[1, 0] [1, 4] [1, 1]
          : tensor<2x4xf32> to tensor<1x4xf32>
      %row = tensor.collapse_shape %slice [[0, 1]]
          : tensor<1x4xf32> into tensor<4xf32>
      return %row : tensor<4xf32>
    }
    ```
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "scf::SCFDialect", "tensor::TensorDialect"];
}

def ResolveSizesPass : Pass<"vox-resolve-sizes", "ModuleOp"> {
  let summary = "Answer each tensor.dim without the tensor that it asks about";
  let description = [{
    A `tensor.dim` of a computed tensor keeps that tensor alive, which prevents
    fusion and makes the results' shapes as costly as the results. This pass
    walks forward once, reifies the sizes of each op's results from those of its
    operands, and replaces each query from that table. Upstream's patterns go
    back along the whole chain for each query, which takes quadratic time.

    Run it after `--vox-regularize`, since it takes an `scf.for` to keep its
    sizes.

    Before:

    ```mlir
    func.func @main(%n: index, %value: f32) -> index {
      %c0 = arith.constant 0 : index
      %empty = tensor.empty(%n) : tensor<?xf32>
      %updated = tensor.insert %value into %empty[%c0] : tensor<?xf32>
      %size = tensor.dim %updated, %c0 : tensor<?xf32>
      return %size : index
    }
    ```

    After `--vox-resolve-sizes`:

    ```mlir
    func.func @main(%n: index, %value: f32) -> index {
      ...
      return %n : index
    }
    ```
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "tensor::TensorDialect"];
}

def ExpandScalarsPass : Pass<"vox-expand-scalars", "ModuleOp"> {
  let summary =
    "Rewrite arithmetic with the scalar ops that every target lowers";
  let description = [{
    Elementwise ops on tensors become `linalg.generic` ops. Complex arithmetic
    is expanded into its real and imaginary parts. So are, into simpler ops, the
    math ops whose upstream lowering is missing, wrong, or calls a helper
    library: `clampf`, `fpowi`, `ipowi`, `isinf`, `isnormal` and `sincos`.

    The pass folds nothing. Run it before canonicalization, which folds
    `(a + b) - b` to `a` for complex numbers, however large `b` is.

    Before:

    ```mlir
    func.func @main(%x: tensor<8xf32>) -> tensor<8xi1> {
      %y = math.isinf %x : tensor<8xf32>
      return %y : tensor<8xi1>
    }
    ```

    After `--vox-expand-scalars`:

    ```mlir
    func.func @main(%x: tensor<8xf32>) -> tensor<8xi1> {
      %empty = tensor.empty() : tensor<8xi1>
      %y = linalg.generic {...} ins(%x : tensor<8xf32>)
          outs(%empty : tensor<8xi1>) {
      ^bb0(%in: f32, %out: i1):
        %magnitude = math.absf %in : f32
        %infinity = arith.constant 0x7F800000 : f32
        %isInfinite = arith.cmpf oeq, %magnitude, %infinity : f32
        linalg.yield %isInfinite : i1
      } -> tensor<8xi1>
      return %y : tensor<8xi1>
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "math::MathDialect", "scf::SCFDialect", "tensor::TensorDialect"];
}

#endif // VOX_LIB_CONVERSION_UPSTREAM_PASSES_TD
