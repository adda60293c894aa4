// RUN: vox-opt %s --vox-lower-ops --vox-split-entries --symbol-dce \
// RUN:   --resolve-ranked-shaped-type-result-dims --canonicalize --vox-prune-shape-functions \
// RUN:   --canonicalize --vox-protect-arguments \
// RUN:   --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' \
// RUN:   --vox-pass-destinations | FileCheck %s --implicit-check-not='memref.alloc({{.*}}xf32'

// The result is computed where the caller wants it.
// CHECK-LABEL: @main.run(%arg0: memref<?x?xf32>, %arg1: memref<2xi8>, %arg2: memref<?xf32>)
// CHECK: vox_rt.check {{.*}}the flag
// CHECK: %[[RESULT:.*]] = memref.reinterpret_cast %arg2
// CHECK: linalg.generic {{.*}} outs(%[[RESULT]]

// The shapes need no elements.
// CHECK-LABEL: @main.shapes({{.*}}, %arg2: memref<1xindex>)
// CHECK-SAME: vox.entry = array<i1: false, false>
// CHECK-NOT: linalg
// CHECK-NOT: the flag
// CHECK: vox_rt.check {{.*}}must name a diagonal
func.func @main(%m: tensor<?x?xf32>, %flags: tensor<2xi1>) -> tensor<?xf32> {
  %true = arith.constant dense<true> : tensor<i1>
  %all = linalg.reduce { arith.andi } ins(%flags : tensor<2xi1>) outs(%true : tensor<i1>) dimensions = [0]
  %flag = tensor.extract %all[] : tensor<i1>
  vox_rt.check %flag, "the flag must be set"()
  %0 = vox.matrix_diag_part %m k = [1, 1] : tensor<?x?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
