// RUN: vox-opt %s --resolve-ranked-shaped-type-result-dims --canonicalize | FileCheck %s --check-prefix=REIFY
// RUN: vox-opt %s --generate-runtime-verification | FileCheck %s --check-prefix=ASSERT

// REIFY-LABEL: @length
// REIFY-NOT: vox.
// REIFY: %[[LENGTH:.*]] = arith.minsi
// REIFY: return %[[LENGTH]]
// ASSERT: cf.assert {{.*}}k[0] must name a diagonal of the ?x5 matrix, but is -2
func.func @length(%m: tensor<?x5xf32>) -> index {
  %0 = vox.matrix_diag_part %m k = [-2, -2] : tensor<?x5xf32> -> tensor<?xf32>
  %c0 = arith.constant 0 : index
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  return %1 : index
}
