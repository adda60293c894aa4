// RUN: vox-opt %s --vox-sink-reads | FileCheck %s

#gather = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], vox.gather}

// Each op gets its own copy of the read, and of the arithmetic on it.
// CHECK-LABEL: @two_readers
// CHECK-NEXT: linalg.generic
// CHECK: %[[FIRST:.*]] = tensor.extract %arg0[]
// CHECK-NEXT: math.rsqrt %[[FIRST]]
// CHECK: linalg.generic
// CHECK: %[[SECOND:.*]] = tensor.extract %arg0[]
// CHECK-NEXT: linalg.yield %[[SECOND]]
func.func @two_readers(%x: tensor<f32>, %empty: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %variance = tensor.extract %x[] : tensor<f32>
  %scale = math.rsqrt %variance : f32
  %0 = linalg.generic #gather outs(%empty : tensor<8xf32>) {
  ^bb0(%out: f32):
    linalg.yield %scale : f32
  } -> tensor<8xf32>
  %1 = linalg.generic #gather outs(%empty : tensor<8xf32>) {
  ^bb0(%out: f32):
    linalg.yield %variance : f32
  } -> tensor<8xf32>
  return %0, %1 : tensor<8xf32>, tensor<8xf32>
}

// The host needs the first anyway, and the second is an index.
// CHECK-LABEL: @stay_outside
// CHECK-NEXT: tensor.extract %arg0[]
// CHECK-NEXT: tensor.extract %arg1[]
// CHECK-NEXT: linalg.generic
// CHECK-NOT: tensor.extract %arg{{[01]}}
func.func @stay_outside(%x: tensor<f32>, %where: tensor<index>, %y: tensor<8xf32>) -> (tensor<8xf32>, f32) {
  %value = tensor.extract %x[] : tensor<f32>
  %at = tensor.extract %where[] : tensor<index>
  %0 = linalg.generic #gather outs(%y : tensor<8xf32>) {
  ^bb0(%out: f32):
    %1 = tensor.extract %y[%at] : tensor<8xf32>
    %2 = arith.addf %1, %value : f32
    linalg.yield %2 : f32
  } -> tensor<8xf32>
  return %0, %value : tensor<8xf32>, f32
}
