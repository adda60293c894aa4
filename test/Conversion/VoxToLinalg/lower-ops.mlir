// RUN: vox-opt %s --vox-lower-ops --split-input-file --verify-diagnostics --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=ui8

// One sum for each axis, in f32. Each has its own stride and dilation.
// CHECK-LABEL: @avg_pool
// CHECK-NOT: vox_rt.check
// CHECK: arith.extf
// CHECK: linalg.generic {{.*}} -> (d0, d1 + d5, d2, d3, d4)>{{.*}} "reduction"]} {{.*}} outs(%{{.*}} : tensor<1x6x8x8x3xf32>)
// CHECK: linalg.generic {{.*}} -> (d0, d1, d2 * 2 + d5, d3, d4)>{{.*}} "reduction"]} {{.*}} outs(%{{.*}} : tensor<1x6x3x8x3xf32>)
// CHECK: linalg.generic {{.*}} -> (d0, d1, d2, d3 + d5 * 2, d4)>{{.*}} "reduction"]} {{.*}} outs(%{{.*}} : tensor<1x6x3x4x3xf32>)
// CHECK: arith.divf
// CHECK: arith.truncf
func.func @avg_pool(%x: tensor<1x8x8x8x3xf16>) -> tensor<1x6x3x4x3xf16> {
  %0 = vox.avg_pool3d %x ksize = [1, 3, 3, 3, 1] strides = [1, 1, 2, 1, 1] padding = VALID
      dilations = [1, 1, 1, 2, 1] : tensor<1x8x8x8x3xf16> -> tensor<1x6x3x4x3xf16>
  return %0 : tensor<1x6x3x4x3xf16>
}

// An axis without a window gets no op, and the padding can't win.
// CHECK-LABEL: @max_pool(%arg0: tensor<1x2x4x4x8xi8>)
// CHECK: %[[LOWEST:.*]] = arith.constant 0 : i8
// CHECK: tensor.pad %arg0 low[0, 0, 0, 0, 1] high[0, 0, 0, 0, 1]
// CHECK: tensor.yield %[[LOWEST]]
// CHECK: linalg.generic {{.*}} -> (d0, d1, d2, d3, d4 + d5)>
// CHECK: arith.maxui
// CHECK-NOT: linalg.generic
func.func @max_pool(%x: tensor<1x2x4x4x8xui8>) -> tensor<1x2x4x4x8xui8> {
  %0 = vox.max_pool3d %x ksize = [1, 1, 1, 1, 3] strides = [1, 1, 1, 1, 1] padding = SAME
      data_format = NCDHW : tensor<1x2x4x4x8xui8> -> tensor<1x2x4x4x8xui8>
  return %0 : tensor<1x2x4x4x8xui8>
}

// The taps are dimensions of their own, in the order plane, row, column, channel.
// CHECK-LABEL: @patches(%arg0: tensor<1x?x8x8x3xi8>)
// CHECK: vox_rt.check {{.*}}'vox.extract_volume_patches' op the window must fit the depth axis
// CHECK: linalg.generic {{.*}} -> (d0, d1 + d4, d2 * 2 + d5, d3 + d6, d7)>
// CHECK: tensor.collapse_shape {{.*}} {{\[}}[0], [1], [2], [3], [4, 5, 6, 7]]
func.func @patches(%x: tensor<1x?x8x8x3xui8>) -> tensor<1x?x3x6x81xui8> {
  %0 = vox.extract_volume_patches %x ksizes = [1, 3, 3, 3, 1] strides = [1, 1, 2, 1, 1] padding = VALID
      : tensor<1x?x8x8x3xui8> -> tensor<1x?x3x6x81xui8>
  return %0 : tensor<1x?x3x6x81xui8>
}

// CHECK-LABEL: @correlate
// CHECK: linalg.generic {{.*}} -> (d0, d1 + d2)>, {{.*}} -> (d2)>, {{.*}} -> (d0, d1)>]
// CHECK: arith.mulf
// CHECK: arith.addf
func.func @correlate(%x: tensor<2x8xf32>, %w: tensor<3xf32>) -> tensor<2x6xf32> {
  %0 = vox.correlate1d %x, %w axis = 1 : tensor<2x8xf32>, tensor<3xf32> -> tensor<2x6xf32>
  return %0 : tensor<2x6xf32>
}

// CHECK-LABEL: @diagonal
// CHECK: %[[I:.*]] = linalg.index 0
// CHECK: %[[J:.*]] = arith.addi %[[I]], %c1
// CHECK: tensor.extract %arg0[%[[I]], %[[J]]]
func.func @diagonal(%m: tensor<4x4xf32>) -> tensor<3xf32> {
  %0 = vox.matrix_diag_part %m k = [1, 1] : tensor<4x4xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @no_elements
// CHECK-NEXT: tensor.empty() : tensor<0x4xf32>
// CHECK-NEXT: return
func.func @no_elements(%m: tensor<0x4x4xf32>) -> tensor<0x4xf32> {
  %0 = vox.matrix_diag_part %m : tensor<0x4x4xf32> -> tensor<0x4xf32>
  return %0 : tensor<0x4xf32>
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

// -----

func.func @unranked(%m: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @+1 {{needs ranked tensors to be lowered, but has 'tensor<*xf32>'}}
  %0 = vox.matrix_diag_part %m : tensor<*xf32> -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
