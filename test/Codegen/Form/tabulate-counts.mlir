// RUN: vox-opt %s --vox-tabulate-counts | FileCheck %s

#gather = {indexing_maps = [affine_map<(h, w) -> (h, w)>],
           iterator_types = ["parallel", "parallel"], vox.gather}

// CHECK-LABEL: @counts
// CHECK: %[[ROWS:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<6xf32>)
// CHECK: arith.minsi
// CHECK: %[[COLUMNS:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<9xf32>)
// CHECK: linalg.generic {{.*}} outs(%arg0
// CHECK: %[[H:.*]] = linalg.index 0
// CHECK: %[[W:.*]] = linalg.index 1
// CHECK: %[[HEIGHT:.*]] = tensor.extract %[[ROWS]][%[[H]]]
// CHECK: %[[WIDTH:.*]] = tensor.extract %[[COLUMNS]][%[[W]]]
// CHECK: arith.mulf %[[HEIGHT]], %[[WIDTH]]
func.func @counts(%empty: tensor<6x9xf32>) -> tensor<6x9xf32> {
  %c3 = arith.constant 3 : index
  %0 = linalg.generic #gather outs(%empty : tensor<6x9xf32>) {
  ^bb0(%out: f32):
    %h = linalg.index 0 : index
    %w = linalg.index 1 : index
    %height = arith.minsi %h, %c3 : index
    %product = arith.muli %height, %w : index
    %integer = arith.index_cast %product : index to i64
    %count = arith.sitofp %integer : i64 to f32
    linalg.yield %count : f32
  } -> tensor<6x9xf32>
  return %0 : tensor<6x9xf32>
}

// CHECK-LABEL: @too_large_to_be_exact
// CHECK-NOT: arith.mulf
func.func @too_large_to_be_exact(%empty: tensor<4096x4096xf32>) -> tensor<4096x4096xf32> {
  %c3 = arith.constant 3 : index
  %0 = linalg.generic #gather outs(%empty : tensor<4096x4096xf32>) {
  ^bb0(%out: f32):
    %h = linalg.index 0 : index
    %w = linalg.index 1 : index
    %height = arith.addi %h, %c3 : index
    %product = arith.muli %height, %w : index
    %integer = arith.index_cast %product : index to i64
    %count = arith.sitofp %integer : i64 to f32
    linalg.yield %count : f32
  } -> tensor<4096x4096xf32>
  return %0 : tensor<4096x4096xf32>
}

// A product of floats would give a zero the wrong sign.
// CHECK-LABEL: @negative_factor
// CHECK-NOT: arith.mulf
func.func @negative_factor(%empty: tensor<6x9xf32>) -> tensor<6x9xf32> {
  %c3 = arith.constant 3 : index
  %0 = linalg.generic #gather outs(%empty : tensor<6x9xf32>) {
  ^bb0(%out: f32):
    %h = linalg.index 0 : index
    %w = linalg.index 1 : index
    %height = arith.subi %h, %c3 : index
    %product = arith.muli %height, %w : index
    %integer = arith.index_cast %product : index to i64
    %count = arith.sitofp %integer : i64 to f32
    linalg.yield %count : f32
  } -> tensor<6x9xf32>
  return %0 : tensor<6x9xf32>
}
