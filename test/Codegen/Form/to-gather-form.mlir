// RUN: vox-opt %s --vox-to-gather-form --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @reduction_becomes_a_loop
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs({{.*}}vox.gather
// CHECK: %[[I:.*]] = linalg.index 0
// CHECK: %[[START:.*]] = tensor.extract %arg1[%[[I]]]
// CHECK: scf.for %[[J:[^ ]*]] = %c0 to %c8 step %c1 iter_args(%{{.*}} = %[[START]])
// CHECK-NEXT: tensor.extract %arg0[%[[I]], %[[J]]]
func.func @reduction_becomes_a_loop(%x: tensor<4x8xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<4x8xf32>) outs(%init : tensor<4xf32>) dimensions = [1]
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @maps_become_indices
// CHECK: %[[I:.*]] = linalg.index 0
// CHECK: %[[J:.*]] = linalg.index 1
// CHECK: tensor.extract %arg0[%[[J]], %[[I]]]
func.func @maps_become_indices(%x: tensor<2x3xf32>, %init: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %0 = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%init : tensor<3x2xf32>) permutation = [1, 0]
  return %0 : tensor<3x2xf32>
}

// CHECK-LABEL: @pad_becomes_a_guard_and_reads_through_views
// CHECK-NOT: tensor.extract_slice
// CHECK: scf.if
// CHECK: %[[SCALED:.*]] = arith.muli %{{.*}}, %c2
// CHECK: %[[AT:.*]] = arith.addi %[[SCALED]], %c1
// CHECK: tensor.extract %arg0[%[[AT]]]
// CHECK: else
// CHECK-NEXT: scf.yield %arg1
func.func @pad_becomes_a_guard_and_reads_through_views(%x: tensor<16xf32>, %fill: f32) -> tensor<7xf32> {
  %0 = tensor.extract_slice %x[1] [4] [2] : tensor<16xf32> to tensor<4xf32>
  %1 = tensor.pad %0 low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %fill : f32
  } : tensor<4xf32> to tensor<7xf32>
  return %1 : tensor<7xf32>
}

// CHECK-LABEL: @returned_argument_is_copied
// CHECK: %[[COPY:.*]] = linalg.generic {{.*}}vox.gather
// CHECK: return %[[COPY]]
func.func @returned_argument_is_copied(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

// Nine inputs are faster as copies than as a chain of tests.
// CHECK-LABEL: @concatenations
// CHECK: linalg.generic {{.*}} tensor<2xf32>) {{.*}}vox.gather
// CHECK: tensor.concat {{.*}} -> tensor<9xf32>
!one = tensor<1xf32>
func.func @concatenations(%x: !one, %y: !one) -> (tensor<2xf32>, tensor<9xf32>) {
  %0 = tensor.concat dim(0) %x, %y : (!one, !one) -> tensor<2xf32>
  %1 = tensor.concat dim(0) %x, %y, %x, %y, %x, %y, %x, %y, %x
      : (!one, !one, !one, !one, !one, !one, !one, !one, !one) -> tensor<9xf32>
  return %0, %1 : tensor<2xf32>, tensor<9xf32>
}
