// RUN: vox-opt %s --convert-vox-to-linalg | mlir-opt | FileCheck %s --implicit-check-not=ui8

// Stock mlir-opt reads the result, and the checks of both kinds of op are assertions.
// CHECK-LABEL: @patches(%arg0: tensor<1x?x8x8x3xi8>)
// CHECK: cf.assert {{.*}}error: 'vox.extract_volume_patches' op the window must fit the depth axis
// CHECK: linalg.generic
func.func @patches(%x: tensor<1x?x8x8x3xui8>) -> tensor<1x?x6x6x81xui8> {
  %0 = vox.extract_volume_patches %x ksizes = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x?x8x8x3xui8> -> tensor<1x?x6x6x81xui8>
  return %0 : tensor<1x?x6x6x81xui8>
}

// CHECK-LABEL: @slice
// CHECK: cf.assert {{.*}}the slice must lie inside dimension 0, of size ?, but takes 4 elements from offset 2
// CHECK-NEXT: tensor.extract_slice
func.func @slice(%x: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %x[2] [4] [1] : tensor<?xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @strings(%arg0: tensor<2xi64> {vox.host}, %arg1: tensor<2xi64> {vox.host}, %arg2: tensor<?xi8>)
func.func @strings(%s: tensor<2x!vox.string>) -> tensor<2x!vox.string> {
  return %s : tensor<2x!vox.string>
}
