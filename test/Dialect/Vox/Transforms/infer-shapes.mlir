// RUN: vox-opt %s --vox-infer-shapes --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @chain
// CHECK-SAME: -> tensor<?x2x2x?x24xf32>
func.func @chain(%x: tensor<?x7x8x?x3xf32>) -> tensor<*xf32> {
  // CHECK: vox.avg_pool3d {{.*}} -> tensor<?x4x4x?x3xf32>
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = SAME
      : tensor<?x7x8x?x3xf32> -> tensor<*xf32>
  // CHECK-NEXT: math.sqrt {{.*}} : tensor<?x4x4x?x3xf32>
  %1 = math.sqrt %0 : tensor<*xf32>
  %2 = vox.extract_volume_patches %1 ksizes = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID
      : tensor<*xf32> -> tensor<*xf32>
  return %2 : tensor<*xf32>
}

// CHECK-LABEL: @unranked_operands
// CHECK-SAME: -> (tensor<?x?x?x?x?xf32>, tensor<*xf32>)
func.func @unranked_operands(%x: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = SAME
      : tensor<*xf32> -> tensor<*xf32>
  %1 = vox.matrix_diag_part %x : tensor<*xf32> -> tensor<*xf32>
  return %0, %1 : tensor<*xf32>, tensor<*xf32>
}

// CHECK-LABEL: @through_calls
// CHECK-SAME: -> tensor<3x3xi16>
func.func @through_calls(%s: tensor<3x!vox.string>) -> tensor<*xi16> {
  %0 = call @decode(%s) : (tensor<3x!vox.string>) -> tensor<*xi16>
  %1 = vox.matrix_diag_part %0 k = [0, 2] : tensor<*xi16> -> tensor<*xi16>
  return %1 : tensor<*xi16>
}
func.func private @decode(%s: tensor<3x!vox.string>) -> tensor<*xi16> {
  %0 = vox.decode_raw %s fixed_length = 10 : tensor<3x!vox.string> -> tensor<*xi16>
  return %0 : tensor<*xi16>
}

// CHECK-LABEL: @branches_keep_what_they_share
// CHECK-SAME: -> tensor<2x?xf32>
func.func @branches_keep_what_they_share(%c: i1, %m: tensor<2x4x4xf32>) -> tensor<*xf32> {
  %0 = scf.if %c -> tensor<*xf32> {
    %1 = vox.matrix_diag_part %m : tensor<2x4x4xf32> -> tensor<*xf32>
    scf.yield %1 : tensor<*xf32>
  } else {
    %1 = vox.matrix_diag_part %m k = [1, 1] : tensor<2x4x4xf32> -> tensor<*xf32>
    scf.yield %1 : tensor<*xf32>
  }
  return %0 : tensor<*xf32>
}

// -----

func.func @fault_behind_an_unranked_type(%m: tensor<4x4xf32>) -> tensor<*xf32> {
  %0 = vox.matrix_diag_part %m : tensor<4x4xf32> -> tensor<*xf32>
  // expected-error @+1 {{input must have rank 2 or more, but has rank 1}}
  %1 = vox.matrix_diag_part %0 : tensor<*xf32> -> tensor<*xf32>
  return %1 : tensor<*xf32>
}

// -----

func.func @wrong_cast(%m: tensor<4x4xf32>) -> tensor<5xf32> {
  %0 = vox.matrix_diag_part %m : tensor<4x4xf32> -> tensor<?xf32>
  // expected-error @+1 {{declared as 'tensor<5xf32>', but proves to be 'tensor<4xf32>'}}
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<5xf32>
  return %1 : tensor<5xf32>
}

// -----

func.func @unequal_operands(%m: tensor<4x4xf32>) -> tensor<?xf32> {
  %0 = vox.matrix_diag_part %m : tensor<4x4xf32> -> tensor<?xf32>
  %1 = vox.matrix_diag_part %m k = [1, 1] : tensor<4x4xf32> -> tensor<?xf32>
  // expected-error @+1 {{needs tensors of one shape, but has 'tensor<4xf32>' and 'tensor<3xf32>'}}
  %2 = arith.addf %0, %1 : tensor<?xf32>
  return %2 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @from_every_operand
// CHECK-SAME: -> (tensor<2x6xf32>, tensor<1x5x4x4x3xf32>)
func.func @from_every_operand(%x: tensor<2x8xf32>, %w: tensor<3xf32>, %p: tensor<1x2x2x2x24xf32>)
    -> (tensor<*xf32>, tensor<*xf32>) {
  %weights = tensor.cast %w : tensor<3xf32> to tensor<*xf32>
  %0 = vox.correlate1d %x, %weights axis = 1 : tensor<2x8xf32>, tensor<*xf32> -> tensor<*xf32>
  %five = arith.constant 5 : index
  %1 = vox.fold_volume_patches %p sizes = [%five, 4, 4] ksizes = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1]
      padding = VALID : tensor<1x2x2x2x24xf32> -> tensor<*xf32>
  return %0, %1 : tensor<*xf32>, tensor<*xf32>
}
