// RUN: vox-opt %s --vox-lower-ops --convert-elementwise-to-linalg --vox-to-gather-form \
// RUN:   --canonicalize --vox-fuse --canonicalize | FileCheck %s

// CHECK-LABEL: @only_the_diagonal_of_a_product
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<64xf32>)
// CHECK: scf.for
// CHECK: math.exp
// CHECK-NOT: linalg.generic
func.func @only_the_diagonal_of_a_product(%a: tensor<64x64xf32>) -> tensor<64xf32> {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %0 = linalg.matmul ins(%a, %a : tensor<64x64xf32>, tensor<64x64xf32>)
      outs(%zero : tensor<64x64xf32>) -> tensor<64x64xf32>
  %1 = math.exp %0 : tensor<64x64xf32>
  %2 = vox.matrix_diag_part %1 : tensor<64x64xf32> -> tensor<64xf32>
  return %2 : tensor<64xf32>
}

// Each element would be computed 27 times.
// CHECK-LABEL: @costly_producer_is_not_repeated
// CHECK: math.exp
// CHECK: linalg.generic
// CHECK-NOT: math.exp
func.func @costly_producer_is_not_repeated(%x: tensor<1x32x32x32x64xf32>) -> tensor<1x30x30x30x1728xf32> {
  %0 = math.exp %x : tensor<1x32x32x32x64xf32>
  %1 = vox.extract_volume_patches %0 ksizes = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x32x32x32x64xf32> -> tensor<1x30x30x30x1728xf32>
  return %1 : tensor<1x30x30x30x1728xf32>
}
