// RUN: vox-opt %s --vox-expand-affine | FileCheck %s --implicit-check-not=affine. --implicit-check-not=select

// CHECK: scf.for %[[I:arg[0-9]+]] =
// CHECK: %[[QUOTIENT:.*]] = arith.floordivsi %[[I]]
// CHECK: %[[WHOLE:.*]] = arith.muli %[[QUOTIENT]]
// CHECK: arith.subi %[[I]], %[[WHOLE]]
func.func @main(%start: index) -> index {
  %0 = affine.for %i = 0 to 8 iter_args(%last = %start) -> index {
    %1 = affine.apply affine_map<(i) -> (i mod 3)>(%i)
    affine.yield %1 : index
  }
  return %0 : index
}

// Nothing is folded, since the checks aren't in place yet.
// CHECK-LABEL: @unfolded
// CHECK: arith.addi %arg0, %c0
func.func @unfolded(%i: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = arith.addi %i, %c0 : index
  return %0 : index
}
