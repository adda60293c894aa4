// Each mistake below would crash MLIR's parser. What it accepts must get through.
// RUN: vox-opt %s | FileCheck %s
// RUN: vox-opt %s --mlir-print-op-generic | vox-opt | FileCheck %s

// DEFINE: %{edit} =
// DEFINE: %{refuse} = sed '/^\/\//!%{edit}' %s | not vox-compile - --emit=llvm -o %t 2>&1

// REDEFINE: %{edit} = s/permutation = \[.*/permutation = 1/
// RUN: %{refuse} | FileCheck %s --check-prefix=NUMBER
// RUN: sed '/^\/\//!%{edit}' %s | not vox-opt 2>&1 | FileCheck %s --check-prefix=NUMBER
// NUMBER: <stdin>:{{[0-9]+}}:7: error: 'permutation' must be a list of 64-bit integers, but is '1'

// REDEFINE: %{edit} = s/dimensions = \[1\]/dimensions = [0 1]/
// RUN: %{refuse} | FileCheck %s --check-prefix=COMMA
// COMMA: error: 'dimensions' must be a list of 64-bit integers, but is '[0 1]'

// REDEFINE: %{edit} = s/dimensions = \[\]/dimensions = [0,]/
// RUN: %{refuse} | FileCheck %s --check-prefix=TRAILING
// TRAILING: error: 'dimensions' must be a list of 64-bit integers, but is '[0,]'

// REDEFINE: %{edit} = s/dimensions = \[\]/dimensions = [9223372036854775808]/
// RUN: %{refuse} | FileCheck %s --check-prefix=LARGE
// LARGE: error: 'dimensions' must be a list of 64-bit integers, but is '[9223372036854775808]'

// REDEFINE: %{edit} = s/\["parallel", #parallel\]/[1, 2]/
// RUN: %{refuse} | FileCheck %s --check-prefix=INTEGERS
// INTEGERS: error: 'iterator_types' must be a list of strings, but is '[1, 2]}'

// REDEFINE: %{edit} = s/#parallel\]/#linalg.iterator_type<parallel>]/
// RUN: %{refuse} | FileCheck %s --check-prefix=ENUM
// ENUM: error: 'iterator_types' must be a list of strings, but is '["parallel", #linalg.iterator_type<

// CHECK: linalg.transpose {{.*}} permutation = [1, 0]
// CHECK: linalg.reduce {{.*}} dimensions = [1]
// CHECK: linalg.broadcast {{.*}} dimensions = []
// CHECK: linalg.generic {{.*}} iterator_types = ["parallel", "parallel"]
#parallel = "parallel"
func.func @main(%a: tensor<4x4xf32>, %b: tensor<4xf32>) -> (tensor<4xf32>, tensor<4x4xf32>) {
  %permutation = linalg.transpose ins(%a : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) // swaps
      permutation = [ 0x1, // columns
                      -0 ]
  %dimensions = linalg.reduce { arith.addf } ins(%permutation : tensor<4x4xf32>) outs(%b : tensor<4xf32>) dimensions = [1]
  %same = linalg.broadcast ins(%dimensions : tensor<4xf32>) outs(%b : tensor<4xf32>) dimensions = []
  %negated = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                             iterator_types = ["parallel", #parallel]}
      outs(%a : tensor<4x4xf32>) {
  ^bb0(%x: f32):
    %y = arith.negf %x : f32
    linalg.yield %y : f32
  } -> tensor<4x4xf32>
  return %same, %negated : tensor<4xf32>, tensor<4x4xf32>
}
