// RUN: vox-opt %s --vox-outline-loops=max-loops=0 | FileCheck %s
// RUN: vox-opt %s --vox-outline-loops | not grep call

// CHECK: func.func private @main.kernel0(%arg0: f32, %arg1: memref<?xf32>, %arg2: index)
// CHECK: scf.for
// CHECK: func.func @main
// CHECK: call @main.kernel0(%arg1, %arg0, %arg2)
// A loop that can fail stays.
// CHECK-NEXT: scf.for
// CHECK-NEXT: vox_rt.check
func.func @main(%x: memref<?xf32>, %value: f32, %n: index, %holds: i1) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    memref.store %value, %x[%i] : memref<?xf32>
  }
  scf.for %i = %zero to %n step %one {
    vox_rt.check %holds, "it must hold"()
  }
  return
}
