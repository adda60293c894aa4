// RUN: vox-opt %s --vox-to-gather-form --canonicalize --vox-recompute | FileCheck %s

!in = tensor<100002xf32>
!out = tensor<100000xf32>

// Two windows of one input are needed before a sum of all and after it.
// CHECK-LABEL: @two_volumes
// CHECK-COUNT-4: tensor.extract %arg0
// CHECK-NOT: tensor.extract %arg0
func.func @two_volumes(%x: !in, %v: tensor<3xf32>, %w: tensor<3xf32>) -> !out {
  %zeros = arith.constant dense<0.0> : !out
  %zero = arith.constant dense<0.0> : tensor<f32>
  %a = linalg.conv_1d ins(%x, %v : !in, tensor<3xf32>) outs(%zeros : !out) -> !out
  %b = linalg.conv_1d ins(%x, %w : !in, tensor<3xf32>) outs(%zeros : !out) -> !out
  %total = linalg.dot ins(%a, %b : !out, !out) outs(%zero : tensor<f32>) -> tensor<f32>
  %y = linalg.map ins(%a, %b : !out, !out) outs(%zeros : !out) (%p: f32, %q: f32, %unused: f32) {
    %scale = tensor.extract %total[] : tensor<f32>
    %0 = math.fma %p, %scale, %q : f32
    linalg.yield %0 : f32
  }
  return %y : !out
}

// One volume is no more to keep than the input is to read again.
// CHECK-LABEL: @one_volume
// CHECK: tensor.extract %arg0
// CHECK-NOT: tensor.extract %arg0
func.func @one_volume(%x: !in, %v: tensor<3xf32>) -> !out {
  %zeros = arith.constant dense<0.0> : !out
  %zero = arith.constant dense<0.0> : tensor<f32>
  %a = linalg.conv_1d ins(%x, %v : !in, tensor<3xf32>) outs(%zeros : !out) -> !out
  %total = linalg.dot ins(%a, %a : !out, !out) outs(%zero : tensor<f32>) -> tensor<f32>
  %y = linalg.map ins(%a : !out) outs(%zeros : !out) (%p: f32, %unused: f32) {
    %scale = tensor.extract %total[] : tensor<f32>
    %0 = arith.divf %p, %scale : f32
    linalg.yield %0 : f32
  }
  return %y : !out
}
