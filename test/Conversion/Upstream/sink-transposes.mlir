// RUN: vox-opt %s --vox-sink-transposes --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @channels_last
// CHECK-NOT: linalg.transpose
// CHECK: vox.avg_pool3d %arg0 ksize = [1, 2, 3, 4, 1] {{.*}} explicit_paddings = [0, 0, 1, 0, 0, 0, 0, 0, 0, 0] : tensor<1x5x6x8x7xf32> -> tensor<1x3x2x2x7xf32>
// CHECK-NEXT: math.exp {{.*}} : tensor<1x3x2x2x7xf32>
// CHECK: linalg.transpose {{.*}} permutation = [0, 4, 1, 2, 3]
func.func @channels_last(%x: tensor<1x5x6x8x7xf32>) -> tensor<1x7x3x2x2xf32> {
  %e = tensor.empty() : tensor<1x7x5x6x8xf32>
  %t = linalg.transpose ins(%x : tensor<1x5x6x8x7xf32>) outs(%e : tensor<1x7x5x6x8xf32>) permutation = [0, 4, 1, 2, 3]
  %p = vox.avg_pool3d %t ksize = [1, 1, 2, 3, 4] strides = [1, 1, 2, 3, 4] padding = EXPLICIT
      explicit_paddings = [0, 0, 0, 0, 1, 0, 0, 0, 0, 0] data_format = NCDHW
      : tensor<1x7x5x6x8xf32> -> tensor<1x7x3x2x2xf32>
  %y = math.exp %p : tensor<1x7x3x2x2xf32>
  return %y : tensor<1x7x3x2x2xf32>
}

// A sum takes its terms as they are stored. A difference has to keep its order.
// CHECK-LABEL: @reductions
// CHECK-NOT: linalg.transpose
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>
// CHECK: arith.addf
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>
// CHECK: arith.subf
#all = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
        iterator_types = ["reduction", "reduction"]}
func.func @reductions(%x: tensor<2x3xf32>, %start: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %e = tensor.empty() : tensor<3x2xf32>
  %t = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%e : tensor<3x2xf32>) permutation = [1, 0]
  %sum = linalg.generic #all ins(%t : tensor<3x2xf32>) outs(%start : tensor<f32>) {
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    linalg.yield %c : f32
  } -> tensor<f32>
  %difference = linalg.generic #all ins(%t : tensor<3x2xf32>) outs(%start : tensor<f32>) {
  ^bb0(%a: f32, %b: f32):
    %c = arith.subf %a, %b : f32
    linalg.yield %c : f32
  } -> tensor<f32>
  return %sum, %difference : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @meets_its_inverse
// CHECK-NEXT: %[[SLICE:.*]] = tensor.extract_slice %arg0[0, 1] [2, 2] [1, 1]
// CHECK-NEXT: return %[[SLICE]]
func.func @meets_its_inverse(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %e = tensor.empty() : tensor<3x2xf32>
  %t = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%e : tensor<3x2xf32>) permutation = [1, 0]
  %s = tensor.extract_slice %t[1, 0] [2, 2] [1, 1] : tensor<3x2xf32> to tensor<2x2xf32>
  %f = tensor.empty() : tensor<2x2xf32>
  %y = linalg.transpose ins(%s : tensor<2x2xf32>) outs(%f : tensor<2x2xf32>) permutation = [1, 0]
  return %y : tensor<2x2xf32>
}

// No layout of a pool has the batch anywhere but first.
// CHECK-LABEL: @needs_its_own_order
// CHECK: %[[MOVED:.*]] = linalg.transpose
// CHECK-NEXT: vox.max_pool3d %[[MOVED]]
func.func @needs_its_own_order(%x: tensor<4x2x4x4x3xf32>) -> tensor<2x2x2x2x3xf32> {
  %e = tensor.empty() : tensor<2x4x4x4x3xf32>
  %t = linalg.transpose ins(%x : tensor<4x2x4x4x3xf32>) outs(%e : tensor<2x4x4x4x3xf32>) permutation = [1, 0, 2, 3, 4]
  %y = vox.max_pool3d %t ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID
      : tensor<2x4x4x4x3xf32> -> tensor<2x2x2x2x3xf32>
  return %y : tensor<2x2x2x2x3xf32>
}
