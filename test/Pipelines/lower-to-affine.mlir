// RUN: vox-opt %s --vox-lower-to-affine | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=tensor

// CHECK-LABEL: @diagonal(%arg0: memref<?x4x4xf32>
// CHECK: affine.for %[[N:.*]] = 0 to
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 4
// CHECK-NEXT: memref.load %arg0[%[[N]], %[[I]], %[[I]]]
// CHECK-NEXT: affine.store
func.func @diagonal(%m: tensor<?x4x4xf32>) -> tensor<?x4xf32> {
  %0 = vox.matrix_diag_part %m : tensor<?x4x4xf32> -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}
