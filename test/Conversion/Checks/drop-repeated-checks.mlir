// RUN: vox-opt %s --vox-drop-repeated-checks | FileCheck %s --implicit-check-not=again

// CHECK: "in a branch"
// CHECK: "first"
// CHECK: "other"
func.func @main(%a: i1, %b: i1) {
  scf.if %b {
    vox_rt.check %a, "in a branch"()
  }
  vox_rt.check %a, "first"()
  vox_rt.check %b, "other"()
  vox_rt.check %a, "again"()
  return
}
