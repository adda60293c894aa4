//===- Passes.td - Cutting a program into blocks --------------------------===//

#ifndef VOX_LIB_BLOCKS_PASSES_TD
#define VOX_LIB_BLOCKS_PASSES_TD

include "mlir/Pass/PassBase.td"

def SpellAsReadsPass : Pass<"vox-spell-as-reads", "func::FuncOp"> {
  let summary =
    "Rewrite updates, so that each element says where it comes from";
  let description = [{
    This pass prepares a program for `--vox-cut-blocks`, which can only cut ops
    in gather form. The code generator leaves a `tensor.insert_slice` or a long
    `tensor.concat` to bufferization, which makes it a few copies. Here an
    insertion becomes an op that chooses between its source and its destination,
    and a long concatenation becomes a tree of short ones. A `tensor.extract`
    outside any op's body becomes an op of rank 0.

    Scalar arguments and results become tensors. Each result is copied, so that
    an op writes it even if it is a view. Only public functions are rewritten.

    Before:

    ```mlir
    func.func @main(%x: tensor<8xf32>, %part: tensor<2xf32>) -> tensor<8xf32> {
      %y = tensor.insert_slice %part into %x[3] [2] [1]
          : tensor<2xf32> into tensor<8xf32>
      return %y : tensor<8xf32>
    }
    ```

    After `--vox-spell-as-reads`:

    ```mlir
    func.func @main(%x: tensor<8xf32>, %part: tensor<2xf32>) -> tensor<8xf32> {
      ...
      %y = linalg.generic ... {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        ...
        %j = arith.subi %i, %c3 : index
        ...
        %element = scf.if %isInPart -> (f32) {
          %new = tensor.extract %part[%j] : tensor<2xf32>
          scf.yield %new : f32
        } else {
          %old = tensor.extract %x[%i] : tensor<8xf32>
          scf.yield %old : f32
        }
        linalg.yield %element : f32
      } -> tensor<8xf32>
      ...
      return %copy : tensor<8xf32>
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];
}

def ExposeReductionsPass : Pass<"vox-expose-reductions", "func::FuncOp"> {
  let summary = "Take the reductions out of ops in gather form";
  let description = [{
    `--vox-cut-blocks` cuts dimensions, but in gather form a reduction is a loop
    inside a body. This pass turns such a loop into a tensor of its terms and a
    plain reduction of that, so that its iterations are a dimension. Each block
    can then compute a part of the total. The initial value is combined with the
    total afterward, so that it counts once however many blocks there are.

    The loop's combiner must be associative. The taps of a window stay a loop,
    unless they range further than the window's outputs do.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<() -> ()>],
               iterator_types = [], vox.gather}
    func.func @main(%x: tensor<100xf32>, %start: f32) -> tensor<f32> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c100 = arith.constant 100 : index
      %empty = tensor.empty() : tensor<f32>
      %y = linalg.generic #gather outs(%empty : tensor<f32>) {
      ^bb0(%out: f32):
        %sum = scf.for %k = %c0 to %c100 step %c1
            iter_args(%partial = %start) -> f32 {
          %element = tensor.extract %x[%k] : tensor<100xf32>
          %term = math.absf %element : f32
          %next = arith.addf %partial, %term : f32
          scf.yield %next : f32
        }
        linalg.yield %sum : f32
      } -> tensor<f32>
      return %y : tensor<f32>
    }
    ```

    After `--vox-expose-reductions`:

    ```mlir
    func.func @main(%x: tensor<100xf32>, %start: f32) -> tensor<f32> {
      ...
      %terms = linalg.generic ... {
      ^bb0(%out: f32):
        %k = linalg.index 0 : index
        ...
        %element = tensor.extract %x[%k] : tensor<100xf32>
        %term = math.absf %element : f32
        ...
      } -> tensor<100xf32>
      ...
      %total = linalg.generic {..., iterator_types = ["reduction"]}
          ins(%terms : tensor<100xf32>) outs(...) {
        ...
      } -> tensor<f32>
      %y = linalg.generic ... {
      ^bb0(%out: f32):
        %sum = tensor.extract %total[] : tensor<f32>
        %result = arith.addf %start, %sum : f32
        linalg.yield %result : f32
      } -> tensor<f32>
      return %y : tensor<f32>
    }
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "tensor::TensorDialect"];
}

def CutBlocksPass : Pass<"vox-cut-blocks", "ModuleOp"> {
  let summary =
    "Replace the entry with functions that compute it block by block";
  let description = [{
    This is the pass behind `vox-compile --blocks`, for tensors that are never
    whole in memory. The entry must be in gather form, with its reductions
    exposed. It becomes one sweep over the blocks, and another wherever a total
    is fed back.

    Each sweep has two functions. `@NAME_sweepK_regions` follows a block back
    through the ops by bounds inference, and returns the regions that it reads
    and writes. `@NAME_sweepK` computes the block from the elements of those
    regions. Each op keeps its body, but adds the start of its box to its
    position, and subtracts the origin of a region from each read of it. So pads
    and divisors still see positions in the whole tensor, and no op needs a rule
    for blocks.

    Before:

    ```mlir
    #gather = {indexing_maps = [affine_map<(i) -> (i)>],
               iterator_types = ["parallel"], vox.gather}
    func.func @shift(%x: tensor<1000xf32>) -> tensor<999xf32> {
      %c1 = arith.constant 1 : index
      %empty = tensor.empty() : tensor<999xf32>
      %y = linalg.generic #gather outs(%empty : tensor<999xf32>) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %next = arith.addi %i, %c1 : index
        %element = tensor.extract %x[%next] : tensor<1000xf32>
        linalg.yield %element : f32
      } -> tensor<999xf32>
      return %y : tensor<999xf32>
    }
    ```

    After `--vox-cut-blocks`:

    ```mlir
    func.func @shift_sweep0_regions(%sizes: tensor<1xi64> {vox.host},
                                    %block: tensor<1x2xi64> {vox.host}) -> (...) {
      ...
    }
    func.func @shift_sweep0(%sizes: tensor<1xi64> {vox.host},
                            %block: tensor<1x2xi64> {vox.host},
                            %origins: tensor<1xi64> {vox.host},
                            %region: tensor<?xf32>) -> tensor<?xf32> {
      ...
      vox_rt.check %holds, "along axis 0, region 0 must hold ..."(...)
      ...
      %y = linalg.generic ... {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        ...
        %offset = arith.addi %begin, %minusOrigin : index
        %inRegion = arith.addi %offset, %i : index
        ...
        %next = arith.addi %inRegion, %c1 : index
        %element = tensor.extract %region[%next] : tensor<?xf32>
        linalg.yield %element : f32
      } -> tensor<?xf32>
      ...
    }
    ```
  }];
  let options = [
    Option<"function", "function", "std::string", "",
           "The function (default: the only public one, else @main)">,
    Option<"axes", "axes", "std::string", "",
           "The arguments' axes to cut, as for --blocks (default: all)">];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "rt::RuntimeDialect",
    "tensor::TensorDialect"];
}

#endif // VOX_LIB_BLOCKS_PASSES_TD
