// RUN: vox-opt %s --vox-resolve-sizes | FileCheck %s

// CHECK: return %arg0 : index
func.func @main(%size: index, %one: f32) -> index {
  %zero = arith.constant 0 : index
  %0 = tensor.empty(%size) : tensor<?xf32>
  %1 = linalg.fill ins(%one : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  %2 = tensor.insert %one into %1[%zero] : tensor<?xf32>
  %3 = tensor.dim %2, %zero : tensor<?xf32>
  return %3 : index
}

// CHECK-LABEL: @in_a_loop
// CHECK: scf.for
// CHECK: vox_rt.check %arg2, "{}"(%arg0)
func.func @in_a_loop(%size: index, %n: index, %holds: i1) {
  %zero = arith.constant 0 : index
  %0 = tensor.empty(%size) : tensor<?xf32>
  %1 = scf.for %i = %zero to %n step %n iter_args(%carried = %0) -> tensor<?xf32> {
    %2 = tensor.dim %carried, %zero : tensor<?xf32>
    vox_rt.check %holds, "{}"(%2)
    scf.yield %carried : tensor<?xf32>
  }
  return
}

// Only the branch itself can tell which size it has.
// CHECK-LABEL: @of_a_branch
// CHECK: %[[CHOSEN:.*]] = scf.if
// CHECK: %[[SIZE:.*]] = tensor.dim %[[CHOSEN]]
// CHECK: return %[[SIZE]]
func.func @of_a_branch(%flag: i1, %x: tensor<?xf32>, %y: tensor<?xf32>) -> index {
  %zero = arith.constant 0 : index
  %0 = scf.if %flag -> tensor<?xf32> {
    scf.yield %x : tensor<?xf32>
  } else {
    scf.yield %y : tensor<?xf32>
  }
  %1 = tensor.dim %0, %zero : tensor<?xf32>
  return %1 : index
}
