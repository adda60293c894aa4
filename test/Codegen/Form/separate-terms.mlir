// RUN: vox-opt %s --vox-lower-ops --vox-separate-terms --canonicalize | FileCheck %s

// 30x62x62 terms take 113 slots.
// CHECK-LABEL: @of_windows
// CHECK: %[[TERMS:[0-9]+]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<2x30x62x62x1xf32>) attrs = {vox.gather}
// CHECK: %[[PARTIALS:.*]] = linalg.generic {{.*}} tensor<2x1x1x1x1x113xf32>) attrs = {vox.gather, vox.partial}
// CHECK: tensor.extract %[[TERMS]]
// CHECK: linalg.generic {{.*}} "reduction"]} ins(%[[PARTIALS]] : {{.*}} outs(%arg1
func.func @of_windows(%x: tensor<2x32x64x64x1xf32>, %init: tensor<2x1xf32>) -> tensor<2x1xf32> {
  %0 = vox.max_pool3d %x ksize = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<2x32x64x64x1xf32> -> tensor<2x30x62x62x1xf32>
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<2x30x62x62x1xf32>)
      outs(%init : tensor<2x1xf32>) dimensions = [1, 2, 3]
  return %1 : tensor<2x1xf32>
}

// Warps take the rows of these.
// CHECK-LABEL: @no_windows
// CHECK-NOT: vox.partial
func.func @no_windows(%x: tensor<2x32x64x64x1xf32>, %init: tensor<2x1xf32>) -> tensor<2x1xf32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<2x32x64x64x1xf32>)
      outs(%init : tensor<2x1xf32>) dimensions = [1, 2, 3]
  return %0 : tensor<2x1xf32>
}

// CHECK-LABEL: @one_dimension
// CHECK-NOT: vox.partial
func.func @one_dimension(%x: tensor<1x3x3x4098x1xf32>, %init: tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32> {
  %0 = vox.max_pool3d %x ksize = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x3x3x4098x1xf32> -> tensor<1x1x1x4096x1xf32>
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<1x1x1x4096x1xf32>)
      outs(%init : tensor<1x1x1x1xf32>) dimensions = [3]
  return %1 : tensor<1x1x1x1xf32>
}
