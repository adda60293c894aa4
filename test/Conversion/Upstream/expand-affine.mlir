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
