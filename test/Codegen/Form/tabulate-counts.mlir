// RUN: vox-opt %s --vox-to-gather-form --canonicalize --vox-tabulate-counts --canonicalize | FileCheck %s

// CHECK-LABEL: @counts
// CHECK: %[[ROWS:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<6xf32>)
// CHECK: %[[COLUMNS:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<9xf32>)
// CHECK: tensor.extract %[[ROWS]]
// CHECK: tensor.extract %[[COLUMNS]]
// CHECK: arith.mulf
func.func @counts() -> tensor<6x9xf32> {
  %c3 = arith.constant 3 : index
  %0 = tensor.generate {
  ^bb0(%h: index, %w: index):
    %a = arith.minsi %h, %c3 : index
    %b = arith.minsi %w, %c3 : index
    %product = arith.muli %a, %b : index
    %integer = arith.index_cast %product : index to i64
    %count = arith.sitofp %integer : i64 to f32
    tensor.yield %count : f32
  } : tensor<6x9xf32>
  return %0 : tensor<6x9xf32>
}

// CHECK-LABEL: @too_large_to_be_exact
// CHECK-NOT: arith.mulf
func.func @too_large_to_be_exact() -> tensor<4096x4096xf32> {
  %c3 = arith.constant 3 : index
  %0 = tensor.generate {
  ^bb0(%h: index, %w: index):
    %a = arith.addi %h, %c3 : index
    %product = arith.muli %a, %w : index
    %integer = arith.index_cast %product : index to i64
    %count = arith.sitofp %integer : i64 to f32
    tensor.yield %count : f32
  } : tensor<4096x4096xf32>
  return %0 : tensor<4096x4096xf32>
}
