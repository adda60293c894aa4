// RUN: vox-opt %s --inline --canonicalize | FileCheck %s

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0, %arg1
func.func @identities(%x: tensor<?x4x4x4x3xf32>, %b: tensor<8xi8>) -> (tensor<?x4x4x4x3xf32>, tensor<8xi8>) {
  %0 = vox.avg_pool3d %x ksize = [1, 1, 1, 1, 1] strides = [1, 1, 1, 1, 1] padding = SAME
      : tensor<?x4x4x4x3xf32> -> tensor<?x4x4x4x3xf32>
  %1 = vox.extract_volume_patches %0 ksizes = [1, 1, 1, 1, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<?x4x4x4x3xf32> -> tensor<?x4x4x4x3xf32>
  %2 = vox.decode_raw %b : tensor<8xi8> -> tensor<8xi8>
  return %1, %2 : tensor<?x4x4x4x3xf32>, tensor<8xi8>
}

// The declared size has yet to be checked.
// CHECK-LABEL: @identity_with_a_promise
// CHECK-NEXT: vox.avg_pool3d
func.func @identity_with_a_promise(%x: tensor<?x4x4x4x3xf32>) -> tensor<2x4x4x4x3xf32> {
  %0 = vox.avg_pool3d %x ksize = [1, 1, 1, 1, 1] strides = [1, 1, 1, 1, 1] padding = SAME
      : tensor<?x4x4x4x3xf32> -> tensor<2x4x4x4x3xf32>
  return %0 : tensor<2x4x4x4x3xf32>
}

// CHECK-LABEL: @windows
// CHECK-DAG: dense<{{\[+}}1.500000e+00], [4.000000e+00{{\]+}}>
// CHECK-DAG: dense<{{\[+}}1.000000e+00, 2.000000e+00], [4.000000e+00, 0.000000e+00{{\]+}}>
// CHECK-NOT: vox.
func.func @windows() -> (tensor<1x1x1x2x1xf32>, tensor<1x1x1x2x2xf32>) {
  %x = arith.constant dense<[[[[[1.0], [2.0], [4.0]]]]]> : tensor<1x1x1x3x1xf32>
  %0 = vox.avg_pool3d %x ksize = [1, 1, 1, 2, 1] strides = [1, 1, 1, 2, 1] padding = SAME
      : tensor<1x1x1x3x1xf32> -> tensor<1x1x1x2x1xf32>
  %1 = vox.extract_volume_patches %x ksizes = [1, 1, 1, 2, 1] strides = [1, 1, 1, 2, 1] padding = SAME
      : tensor<1x1x1x3x1xf32> -> tensor<1x1x1x2x2xf32>
  return %0, %1 : tensor<1x1x1x2x1xf32>, tensor<1x1x1x2x2xf32>
}

func.func private @band(%m: tensor<2x2xi32>) -> tensor<3x2xi32> {
  %fill = arith.constant dense<9> : tensor<i32>
  %0 = vox.matrix_diag_part %m k = [-1, 1] padding_value = %fill : tensor<2x2xi32> -> tensor<3x2xi32>
  return %0 : tensor<3x2xi32>
}

// CHECK-LABEL: @inlined_band
// CHECK-NEXT: dense<{{\[}}[9, 2], [1, 4], [3, 9]]>
func.func @inlined_band() -> tensor<3x2xi32> {
  %m = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %0 = call @band(%m) : (tensor<2x2xi32>) -> tensor<3x2xi32>
  return %0 : tensor<3x2xi32>
}

// CHECK-LABEL: @strings
// CHECK-NEXT: dense<{{\[}}[258, 768], [1024, 0]]>
func.func @strings() -> tensor<2x2xi16> {
  %s = arith.constant dense<["\01\02\03", "\04"]> : tensor<2x!vox.string>
  %0 = vox.decode_raw %s little_endian = false fixed_length = 4 : tensor<2x!vox.string> -> tensor<2x2xi16>
  return %0 : tensor<2x2xi16>
}

// CHECK-LABEL: @too_large_to_fold
// CHECK: vox.matrix_diag_part
func.func @too_large_to_fold() -> tensor<2000xf32> {
  %m = arith.constant dense<1.0> : tensor<2000x2000xf32>
  %0 = vox.matrix_diag_part %m : tensor<2000x2000xf32> -> tensor<2000xf32>
  return %0 : tensor<2000xf32>
}

// The fold adds in f32 and in order, as the lowering does, and so loses the 1.
// CHECK-LABEL: @rounding
// CHECK: dense<0.000000e+00>
func.func @rounding() -> tensor<1x1x1x1x1xf32> {
  %x = arith.constant dense<[[[[[1.0e8], [1.0], [-1.0e8]]]]]> : tensor<1x1x1x3x1xf32>
  %0 = vox.avg_pool3d %x ksize = [1, 1, 1, 3, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x1x1x3x1xf32> -> tensor<1x1x1x1x1xf32>
  return %0 : tensor<1x1x1x1x1xf32>
}

// CHECK-LABEL: @stop_gradient
// CHECK-COUNT-1: vox.stop_gradient %arg0
// CHECK-NEXT: return
func.func @stop_gradient(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %ones = arith.constant dense<1.0> : tensor<2xf32>
  %0 = vox.stop_gradient %x : tensor<2xf32> -> tensor<2xf32>
  %1 = vox.stop_gradient %ones : tensor<2xf32> -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}
