// RUN: vox-opt %s --vox-to-gather-form --canonicalize | FileCheck %s

// CHECK-LABEL: @reduction_becomes_a_loop
// CHECK: linalg.generic {{.*}} iterator_types = ["parallel"]} outs({{.*}}vox.gather
// CHECK: scf.for %[[J:[^ ]*]] =
// CHECK-NEXT: tensor.extract %arg0[%{{.*}}, %[[J]]]
func.func @reduction_becomes_a_loop(%x: tensor<4x8xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<4x8xf32>) outs(%init : tensor<4xf32>) dimensions = [1]
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @pad_becomes_a_guard_and_reads_through_views
// CHECK-NOT: tensor.extract_slice
// CHECK: scf.if
// CHECK: tensor.extract %arg0
func.func @pad_becomes_a_guard_and_reads_through_views(%x: tensor<16xf32>, %fill: f32) -> tensor<7xf32> {
  %0 = tensor.extract_slice %x[1] [4] [2] : tensor<16xf32> to tensor<4xf32>
  %1 = tensor.pad %0 low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %fill : f32
  } : tensor<4xf32> to tensor<7xf32>
  return %1 : tensor<7xf32>
}
