// RUN: vox-opt %s --vox-spell-as-reads | FileCheck %s

// CHECK-LABEL: @update
// CHECK-NOT: tensor.insert_slice
// CHECK: %[[UPDATED:.*]] = linalg.generic
// CHECK: arith.floordivsi
// CHECK: scf.if
// CHECK-NEXT: tensor.extract %arg1
// CHECK: else
// CHECK-NEXT: tensor.extract %arg0
// CHECK: %[[COPY:.*]] = linalg.generic
// CHECK: tensor.extract %[[UPDATED]]
// CHECK: return %[[COPY]]
func.func @update(%x: tensor<20xf32>, %y: tensor<4xf32>) -> tensor<20xf32> {
  %0 = tensor.insert_slice %y into %x[3] [4] [2] : tensor<4xf32> into tensor<20xf32>
  return %0 : tensor<20xf32>
}

// CHECK-LABEL: @many_inputs
// CHECK-COUNT-4: tensor.concat dim(0) %arg0, %arg0 :
// CHECK-NEXT: tensor.concat {{.*}} -> tensor<9xf32>
!one = tensor<1xf32>
func.func @many_inputs(%x: !one) -> tensor<9xf32> {
  %0 = tensor.concat dim(0) %x, %x, %x, %x, %x, %x, %x, %x, %x
      : (!one, !one, !one, !one, !one, !one, !one, !one, !one) -> tensor<9xf32>
  return %0 : tensor<9xf32>
}

// CHECK-LABEL: @element(%arg0: tensor<20xf32>, %arg1: tensor<index>) -> tensor<f32>
// CHECK: linalg.generic
// CHECK-NEXT: ^bb0
// CHECK-NEXT: tensor.extract %arg0
func.func @element(%x: tensor<20xf32>, %i: index) -> f32 {
  %0 = tensor.extract %x[%i] : tensor<20xf32>
  return %0 : f32
}

// CHECK-LABEL: @no_entry
// CHECK-NEXT: tensor.insert_slice
// CHECK-NEXT: return
func.func private @no_entry(%x: tensor<20xf32>, %y: tensor<4xf32>) -> tensor<20xf32> {
  %0 = tensor.insert_slice %y into %x[3] [4] [1] : tensor<4xf32> into tensor<20xf32>
  return %0 : tensor<20xf32>
}
