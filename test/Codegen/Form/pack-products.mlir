// RUN: vox-opt %s --vox-pack-products='triple=x86_64-linux-gnu cpu=x86-64-v3' | FileCheck %s
// RUN: vox-opt %s --vox-pack-products=gpu | FileCheck %s --check-prefix=GPU

// 44 columns take three panels of two vectors.
// CHECK-LABEL: @matrices
// CHECK: %[[PANELS:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<3x32x16xf32>)
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<64x44xf32>)
// CHECK: scf.for %[[K:.*]] = %c0{{.*}} to %c32
// CHECK: tensor.extract %arg0[%{{.*}}, %[[K]]]
// CHECK: tensor.extract %[[PANELS]][%{{.*}}, %[[K]], %{{.*}}]
// What the result starts as is added afterward.
// CHECK: linalg.generic {{.*}} outs(%arg2
// GPU-LABEL: @matrices
// GPU: linalg.generic {{.*}} outs(%{{.*}} : tensor<1x32x64xf32>)
func.func @matrices(%a: tensor<64x32xf32>, %b: tensor<32x44xf32>, %c: tensor<64x44xf32>)
    -> tensor<64x44xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<64x32xf32>, tensor<32x44xf32>)
      outs(%c : tensor<64x44xf32>) -> tensor<64x44xf32>
  return %0 : tensor<64x44xf32>
}

// The input is read where it lies, but not the planes of its padding.
// CHECK-LABEL: @convolution
// CHECK: %[[PADDED:.*]] = tensor.pad
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<1x3x3x3x4x16xf32>)
// CHECK: scf.for
// CHECK: scf.if
// CHECK-COUNT-3: scf.for
// CHECK: tensor.extract %[[PADDED]]
// A GPU's tile has rows of several planes, so it skips none.
// GPU-LABEL: @convolution
// GPU: linalg.generic {{.*}} outs(%{{.*}} : tensor<1x3x3x3x4x16xf32>)
// GPU-NOT: scf.if
// GPU-LABEL: @only_the_diagonal
func.func @convolution(%x: tensor<1x4x12x12x4xf32>, %w: tensor<3x3x3x4x16xf32>)
    -> tensor<1x4x10x10x16xf32> {
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : tensor<1x4x10x10x16xf32>
  %0 = tensor.pad %x low[0, 1, 0, 0, 0] high[0, 1, 0, 0, 0] {
  ^bb0(%n: index, %d: index, %i: index, %j: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x4x12x12x4xf32> to tensor<1x6x12x12x4xf32>
  %1 = linalg.conv_3d_ndhwc_dhwcf ins(%0, %w : tensor<1x6x12x12x4xf32>, tensor<3x3x3x4x16xf32>)
      outs(%zeros : tensor<1x4x10x10x16xf32>) -> tensor<1x4x10x10x16xf32>
  return %1 : tensor<1x4x10x10x16xf32>
}

// CHECK-LABEL: @only_the_diagonal
// CHECK: linalg.matmul
func.func @only_the_diagonal(%a: tensor<64x64xf32>) -> tensor<64xf32> {
  %0 = linalg.matmul ins(%a, %a : tensor<64x64xf32>, tensor<64x64xf32>)
      outs(%a : tensor<64x64xf32>) -> tensor<64x64xf32>
  %empty = tensor.empty() : tensor<64xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%empty : tensor<64xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %2 = tensor.extract %0[%i, %i] : tensor<64x64xf32>
    linalg.yield %2 : f32
  } -> tensor<64xf32>
  return %1 : tensor<64xf32>
}

// CHECK-LABEL: @small
// CHECK: linalg.batch_matmul
func.func @small(%a: tensor<?x3x3xf32>) -> tensor<?x3x3xf32> {
  %0 = linalg.batch_matmul ins(%a, %a : tensor<?x3x3xf32>, tensor<?x3x3xf32>)
      outs(%a : tensor<?x3x3xf32>) -> tensor<?x3x3xf32>
  return %0 : tensor<?x3x3xf32>
}
