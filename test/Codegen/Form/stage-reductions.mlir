// RUN: vox-opt %s --vox-stage-reductions --canonicalize | FileCheck %s

// The width and three channels are one row.
// CHECK-LABEL: @everything
// CHECK: outs(%{{.*}} : tensor<64x64xf32>)
// CHECK: scf.for %{{.*}} = %c0 to %c192
// CHECK: scf.for %{{.*}} = %c0 to %c4096
func.func @everything(%x: tensor<64x64x64x3xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<64x64x64x3xf32>) outs(%init : tensor<f32>) dimensions = [0, 1, 2, 3]
  return %0 : tensor<f32>
}

// CHECK-LABEL: @one_long_row
// CHECK: outs(%{{.*}} : tensor<245xi32>)
// CHECK: arith.minsi %{{.*}}, %c4096
func.func @one_long_row(%x: tensor<1000000xi32>, %init: tensor<i32>) -> tensor<i32> {
  %0 = linalg.reduce { arith.maxsi } ins(%x : tensor<1000000xi32>) outs(%init : tensor<i32>) dimensions = [0]
  return %0 : tensor<i32>
}

// Sixteen rows of three columns fill vectors.
// CHECK-LABEL: @narrow_columns
// CHECK: outs(%{{.*}} : tensor<128x16x3xf32>)
func.func @narrow_columns(%x: tensor<65536x3xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<65536x3xf32>) outs(%init : tensor<3xf32>) dimensions = [0]
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @not_associative
// CHECK-NEXT: linalg.reduce
func.func @not_associative(%x: tensor<1000000xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce { arith.subf } ins(%x : tensor<1000000xf32>) outs(%init : tensor<f32>) dimensions = [0]
  return %0 : tensor<f32>
}
