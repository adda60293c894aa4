// RUN: vox-opt %s --vox-checks-to-asserts | FileCheck %s --implicit-check-not=vox_rt

// The message gets the location and the constant, but can't get the other value.
// CHECK-LABEL: @values
// CHECK: cf.assert %arg0, "{{.*}}checks-to-asserts.mlir:[[#@LINE+3]]:3: error: needs 4, but has ?"
func.func @values(%holds: i1, %size: index) {
  %c4 = arith.constant 4 : index
  vox_rt.check %holds, "needs {}, but has {}"(%c4, %size)
  return
}

// CHECK-LABEL: @own_assertion
// CHECK-NEXT: cf.assert %arg0, "as it was"
func.func @own_assertion(%holds: i1) {
  cf.assert %holds, "as it was"
  return
}
