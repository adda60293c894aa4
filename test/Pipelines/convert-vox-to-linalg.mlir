// RUN: vox-opt %s --convert-vox-to-linalg --split-input-file --verify-diagnostics \
// RUN:   | mlir-opt --split-input-file | FileCheck %s --implicit-check-not=ui8

// One sum for each axis, in f32.
// CHECK-LABEL: @pool
// CHECK: arith.extf
// CHECK-COUNT-3: "reduction"
// CHECK: arith.divf
// CHECK: arith.truncf
func.func @pool(%x: tensor<1x8x8x8x3xf16>) -> tensor<1x6x6x6x3xf16> {
  %0 = vox.avg_pool3d %x ksize = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x8x8x8x3xf16> -> tensor<1x6x6x6x3xf16>
  return %0 : tensor<1x6x6x6x3xf16>
}

// CHECK-LABEL: @patches(%arg0: tensor<1x?x8x8x3xi8>)
// CHECK: cf.assert {{.*}}error: 'vox.extract_volume_patches' op the window must fit the depth axis
// CHECK: linalg.generic
// CHECK: tensor.collapse_shape
func.func @patches(%x: tensor<1x?x8x8x3xui8>) -> tensor<1x?x6x6x81xui8> {
  %0 = vox.extract_volume_patches %x ksizes = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x?x8x8x3xui8> -> tensor<1x?x6x6x81xui8>
  return %0 : tensor<1x?x6x6x81xui8>
}

// CHECK-LABEL: @strings
// CHECK-SAME: (%arg0: tensor<2xi64> {vox.host}, %arg1: tensor<2xi64> {vox.host}, %arg2: tensor<?xi8>, %arg3: i1 {test.kept})
// CHECK: scf.if %arg3 -> (tensor<2xi64>, tensor<2xi64>, tensor<?xi8>)
// CHECK: call @strings(%arg0, %arg1, %arg2, %arg3)
func.func @strings(%s: tensor<2x!vox.string>, %c: i1 {test.kept}) -> tensor<2x!vox.string> {
  %0 = scf.if %c -> tensor<2x!vox.string> {
    %1 = func.call @strings(%s, %c) : (tensor<2x!vox.string>, i1) -> tensor<2x!vox.string>
    scf.yield %1 : tensor<2x!vox.string>
  } else {
    %1 = arith.constant dense<["a", "bc"]> : tensor<2x!vox.string>
    scf.yield %1 : tensor<2x!vox.string>
  }
  return %0 : tensor<2x!vox.string>
}

// CHECK-LABEL: @slice
// CHECK: cf.assert {{.*}}the slice must lie inside dimension 0, of size ?, but takes 4 elements from offset 2
// CHECK-NEXT: tensor.extract_slice
func.func @slice(%x: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %x[2] [4] [1] : tensor<?xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @unranked(%m: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @+1 {{needs ranked tensors to be lowered, but has 'tensor<*xf32>'}}
  %0 = vox.matrix_diag_part %m : tensor<*xf32> -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
