// RUN: vox-opt %s --vox-separate-terms --mlir-print-local-scope | FileCheck %s

// 1860x62 terms take 113 partial results.
// CHECK-LABEL: @of_windows
// CHECK: %[[TERMS:[0-9]+]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<1860x62x2xf32>) attrs = {vox.gather}
// CHECK: %[[PARTIALS:.*]] = linalg.generic {{.*}} tensor<1x1x2x113xf32>) attrs = {vox.gather, vox.partial}
// CHECK: tensor.extract %[[TERMS]]
// CHECK: linalg.generic {{.*}} -> (0, 0, d0, d1)>, {{.*}} -> (d0)>]{{.*}} "reduction"]} ins(%[[PARTIALS]] : {{.*}} outs(%arg3
func.func @of_windows(%x: tensor<1860x64x2xf32>, %window: tensor<3xf32>, %lowest: tensor<1860x62x2xf32>,
                      %init: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.pooling_nwc_max ins(%x, %window : tensor<1860x64x2xf32>, tensor<3xf32>)
      outs(%lowest : tensor<1860x62x2xf32>) -> tensor<1860x62x2xf32>
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<1860x62x2xf32>) outs(%init : tensor<2xf32>) dimensions = [0, 1]
  return %1 : tensor<2xf32>
}

// Warps take the rows of these.
// CHECK-LABEL: @no_windows
// CHECK-NOT: vox.partial
func.func @no_windows(%x: tensor<1860x62x2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<1860x62x2xf32>) outs(%init : tensor<2xf32>) dimensions = [0, 1]
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @one_dimension
// CHECK-NOT: vox.partial
func.func @one_dimension(%x: tensor<1x4098x1xf32>, %window: tensor<3xf32>, %lowest: tensor<1x4096x1xf32>,
                         %init: tensor<1xf32>) -> tensor<1xf32> {
  %0 = linalg.pooling_nwc_max ins(%x, %window : tensor<1x4098x1xf32>, tensor<3xf32>)
      outs(%lowest : tensor<1x4096x1xf32>) -> tensor<1x4096x1xf32>
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<1x4096x1xf32>) outs(%init : tensor<1xf32>) dimensions = [0, 1]
  return %1 : tensor<1xf32>
}
