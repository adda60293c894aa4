// RUN: vox-opt %s --convert-elementwise-to-linalg \
// RUN:   --vox-pack-products='triple=x86_64-linux-gnu cpu=x86-64-v3' --vox-to-gather-form \
// RUN:   --canonicalize --vox-fold-weights --canonicalize | FileCheck %s

// The filter is transposed and padded to a panel of 8, and the scale is worked out.
// CHECK-LABEL: @layer
// CHECK-DAG: dense<[1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00, {{(0.000000e.00, )+}}5.000000e+00, {{.*}}> : tensor<64xf32>
// CHECK-DAG: dense<[5.000000e-01, 2.500000e-01, 1.000000e+00, 2.000000e+00]> : tensor<4xf32>
// CHECK: linalg.generic
// CHECK: scf.for
// CHECK: linalg.generic
// CHECK-NOT: {{linalg.generic|math.rsqrt}}
func.func @layer(%x: tensor<512x8xf32>) -> tensor<512x4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<512x4xf32>
  %w = arith.constant dense<[[1.0, 5.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
                             [2.0, 6.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
                             [3.0, 7.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
                             [4.0, 8.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]]> : tensor<4x8xf32>
  %variance = arith.constant dense<[4.0, 16.0, 1.0, 0.25]> : tensor<4xf32>
  %scale = math.rsqrt %variance : tensor<4xf32>
  %0 = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                                      affine_map<(i, j, k) -> (j, k)>,
                                      affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %w : tensor<512x8xf32>, tensor<4x8xf32>)
      outs(%zeros : tensor<512x4xf32>) -> tensor<512x4xf32>
  %1 = tensor.generate {
  ^bb0(%i: index, %j: index):
    %sum = tensor.extract %0[%i, %j] : tensor<512x4xf32>
    %factor = tensor.extract %scale[%j] : tensor<4xf32>
    %scaled = arith.mulf %sum, %factor : f32
    tensor.yield %scaled : f32
  } : tensor<512x4xf32>
  return %1 : tensor<512x4xf32>
}
