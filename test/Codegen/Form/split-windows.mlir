// RUN: vox-opt %s --vox-split-windows --mlir-print-local-scope | FileCheck %s

// PyTorch's spelling. Each axis is padded and summed in the layout of the argument.
// CHECK-LABEL: @named_pool
// CHECK: %[[TALL:.*]] = tensor.pad %arg0 low[0, 0, 1, 0] high[0, 0, 1, 0]
// CHECK: %[[DOWN:.*]] = linalg.generic {{.*}} -> (d0, d1, d2 + d4, d3)>{{.*}} ins(%[[TALL]], {{.*}} outs(%{{.*}} : tensor<1x2x8x8xf32>)
// CHECK: %[[WIDE:.*]] = tensor.pad %[[DOWN]] low[0, 0, 0, 1] high[0, 0, 0, 1]
// CHECK: %[[ACROSS:.*]] = linalg.generic {{.*}} -> (d0, d1, d2, d3 + d4)>{{.*}} ins(%[[WIDE]], {{.*}} outs(%{{.*}} : tensor<1x2x8x8xf32>)
// CHECK: linalg.generic {{.*}} -> (d0, d3, d1, d2)>{{.*}} ins(%[[ACROSS]] : {{.*}} outs(%arg1
// CHECK-NOT: linalg.pooling
func.func @named_pool(%x: tensor<1x2x8x8xf32>, %init: tensor<1x8x8x2xf32>) -> tensor<1x8x8x2xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    tensor.yield %zero : f32
  } : tensor<1x2x8x8xf32> to tensor<1x2x10x10xf32>
  %empty = tensor.empty() : tensor<1x10x10x2xf32>
  %1 = linalg.transpose ins(%0 : tensor<1x2x10x10xf32>) outs(%empty : tensor<1x10x10x2xf32>) permutation = [0, 2, 3, 1]
  %window = tensor.empty() : tensor<3x3xf32>
  %2 = linalg.pooling_nhwc_sum ins(%1, %window : tensor<1x10x10x2xf32>, tensor<3x3xf32>)
      outs(%init : tensor<1x8x8x2xf32>) -> tensor<1x8x8x2xf32>
  return %2 : tensor<1x8x8x2xf32>
}

// 39 is 2 * 16 + 4 + 3.
// CHECK-LABEL: @long_maximum
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<1x135x1xf32>)
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<1x123x1xf32>)
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<1x100x1xf32>)
// CHECK: scf.for %{{.*}} = %c0{{.*}} to %c2{{[_ ]}}
// CHECK: scf.for %{{.*}} = %c0{{.*}} to %c3{{[_ ]}}
func.func @long_maximum(%x: tensor<1x138x1xf32>, %init: tensor<1x100x1xf32>) -> tensor<1x100x1xf32> {
  %window = tensor.empty() : tensor<39xf32>
  %0 = linalg.pooling_nwc_max ins(%x, %window : tensor<1x138x1xf32>, tensor<39xf32>)
      outs(%init : tensor<1x100x1xf32>) -> tensor<1x100x1xf32>
  return %0 : tensor<1x100x1xf32>
}

// Weights keep a window from being split.
// CHECK-LABEL: @convolution
// CHECK-NEXT: linalg.conv_2d
func.func @convolution(%x: tensor<10x10xf32>, %w: tensor<3x3xf32>, %init: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = linalg.conv_2d ins(%x, %w : tensor<10x10xf32>, tensor<3x3xf32>) outs(%init : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// CHECK-LABEL: @one_short_window
// CHECK-NEXT: linalg.pooling_nwc_max
func.func @one_short_window(%x: tensor<1x110x1xf32>, %window: tensor<11xf32>, %init: tensor<1x100x1xf32>)
    -> tensor<1x100x1xf32> {
  %0 = linalg.pooling_nwc_max ins(%x, %window : tensor<1x110x1xf32>, tensor<11xf32>)
      outs(%init : tensor<1x100x1xf32>) -> tensor<1x100x1xf32>
  return %0 : tensor<1x100x1xf32>
}
