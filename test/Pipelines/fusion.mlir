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

// The differences are computed once, and each pool takes its product in.
// CHECK-LABEL: @siblings_fare_the_same
// CHECK-COUNT-2: arith.subf
// CHECK-NOT: arith.mulf
// CHECK: scf.for
// CHECK-NOT: arith.subf
// CHECK: arith.mulf
// CHECK-NOT: arith.mulf
// CHECK: scf.for
// CHECK: arith.mulf
// CHECK-NOT: arith.mulf
// CHECK: scf.for
// CHECK: arith.mulf
!volume = tensor<1x64x64x64x1xf32>
!means = tensor<1x64x58x64x1xf32>
func.func @siblings_fare_the_same(%a: !volume, %b: !volume, %c: !volume) -> (!means, !means, !means) {
  %dx = arith.subf %b, %a : !volume
  %dy = arith.subf %c, %a : !volume
  %xx = arith.mulf %dx, %dx : !volume
  %xy = arith.mulf %dx, %dy : !volume
  %yy = arith.mulf %dy, %dy : !volume
  %0 = vox.avg_pool3d %xx ksize = [1, 1, 7, 1, 1] strides = [1, 1, 1, 1, 1] padding = VALID : !volume -> !means
  %1 = vox.avg_pool3d %xy ksize = [1, 1, 7, 1, 1] strides = [1, 1, 1, 1, 1] padding = VALID : !volume -> !means
  %2 = vox.avg_pool3d %yy ksize = [1, 1, 7, 1, 1] strides = [1, 1, 1, 1, 1] padding = VALID : !volume -> !means
  return %0, %1, %2 : !means, !means, !means
}
