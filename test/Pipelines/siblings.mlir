// RUN: vox-opt %s --vox-lower-ops --convert-elementwise-to-linalg --vox-to-gather-form --canonicalize \
// RUN:   --cse --vox-fuse --canonicalize --vox-merge-siblings --canonicalize --cse | FileCheck %s

// After fusion, two pools share one loop for each axis.
// CHECK-LABEL: @moments
// CHECK: %[[SUMS:.*]]:2 = linalg.generic
// CHECK: scf.for
// CHECK-COUNT-1: tensor.extract %arg0
// CHECK-NOT: {{scf.for|tensor.extract}}
// CHECK: linalg.yield
// CHECK: linalg.generic
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK-DAG: tensor.extract %[[SUMS]]#0
// CHECK-DAG: tensor.extract %[[SUMS]]#1
// CHECK-NOT: linalg.generic
func.func @moments(%x: tensor<1x9x9x64x1xf32>) -> (tensor<1x5x5x64x1xf32>, tensor<1x5x5x64x1xf32>) {
  %squares = arith.mulf %x, %x : tensor<1x9x9x64x1xf32>
  %0 = vox.avg_pool3d %x ksize = [1, 5, 5, 1, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x9x9x64x1xf32> -> tensor<1x5x5x64x1xf32>
  %1 = vox.avg_pool3d %squares ksize = [1, 5, 5, 1, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x9x9x64x1xf32> -> tensor<1x5x5x64x1xf32>
  return %0, %1 : tensor<1x5x5x64x1xf32>, tensor<1x5x5x64x1xf32>
}
