// RUN: vox-opt %s --vox-fold-weights | FileCheck %s

#gather = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], vox.gather}
#matrix = {indexing_maps = [affine_map<(i, j) -> (i, j)>],
           iterator_types = ["parallel", "parallel"], vox.gather}
!t = tensor<2xf32>

// The panel is transposed and the scale is worked out. The broadcast and the argument's powers stay.
// CHECK-LABEL: @layer
// CHECK: %[[PANEL:.*]] = arith.constant dense<[1.000000e+00, 3.000000e+00, 2.000000e+00, 4.000000e+00]> : tensor<4xf32>
// CHECK: %[[SCALE:.*]] = arith.constant dense<[5.000000e-01, 2.500000e-01]> : tensor<2xf32>
// CHECK: %[[POWERS:.*]] = linalg.generic
// CHECK: %[[SPREAD:.*]] = linalg.generic
// CHECK: tensor.extract %[[SCALE]]
// CHECK: scf.for
// CHECK: tensor.extract %[[PANEL]]
// CHECK: tensor.extract %[[SPREAD]]
// CHECK: tensor.extract %[[POWERS]]
func.func @layer(%x: tensor<64x2xf32>, %bias: !t, %empty: !t, %square: tensor<2x2xf32>,
                 %tall: tensor<64x2xf32>) -> tensor<64x2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %variance = arith.constant dense<[4.0, 16.0]> : !t
  %panel = linalg.generic #matrix outs(%square : tensor<2x2xf32>) {
  ^bb0(%out: f32):
    %k = linalg.index 0 : index
    %j = linalg.index 1 : index
    %0 = tensor.extract %w[%j, %k] : tensor<2x2xf32>
    linalg.yield %0 : f32
  } -> tensor<2x2xf32>
  %scale = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %variance[%i] : !t
    %1 = math.rsqrt %0 : f32
    linalg.yield %1 : f32
  } -> !t
  %powers = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %bias[%i] : !t
    %1 = math.exp %0 : f32
    linalg.yield %1 : f32
  } -> !t
  %spread = linalg.generic #matrix outs(%tall : tensor<64x2xf32>) {
  ^bb0(%out: f32):
    %j = linalg.index 1 : index
    %0 = tensor.extract %scale[%j] : !t
    linalg.yield %0 : f32
  } -> tensor<64x2xf32>
  %product = linalg.generic #matrix outs(%tall : tensor<64x2xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %sum = scf.for %k = %c0 to %c2 step %c1 iter_args(%partial = %zero) -> f32 {
      %lane = arith.remui %j, %c2 : index
      %0 = tensor.extract %x[%i, %k] : tensor<64x2xf32>
      %1 = tensor.extract %panel[%k, %lane] : tensor<2x2xf32>
      %term = arith.mulf %0, %1 : f32
      %next = arith.addf %partial, %term : f32
      scf.yield %next : f32
    }
    linalg.yield %sum : f32
  } -> tensor<64x2xf32>
  %y = linalg.generic #matrix outs(%tall : tensor<64x2xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %0 = tensor.extract %product[%i, %j] : tensor<64x2xf32>
    %1 = tensor.extract %spread[%i, %j] : tensor<64x2xf32>
    %2 = tensor.extract %powers[%j] : !t
    %3 = math.fma %0, %1, %2 : f32
    linalg.yield %3 : f32
  } -> tensor<64x2xf32>
  return %y : tensor<64x2xf32>
}

// CHECK-LABEL: @no_product
// CHECK: math.rsqrt
func.func @no_product(%empty: !t, %at: index) -> f32 {
  %variance = arith.constant dense<[4.0, 16.0]> : !t
  %scale = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %variance[%i] : !t
    %1 = math.rsqrt %0 : f32
    linalg.yield %1 : f32
  } -> !t
  %element = tensor.extract %scale[%at] : !t
  return %element : f32
}
