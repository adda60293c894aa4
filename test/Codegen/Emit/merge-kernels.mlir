// RUN: vox-opt %s --vox-merge-kernels | FileCheck %s

// CHECK: func.func private @first
// CHECK-NOT: func.func private @same
// CHECK: func.func private @other
func.func private @first(%w: index, %s: index, %i: index, %e: index, %y: memref<?xi8>) attributes {vox.kernel} {
  %0 = arith.constant 1 : i8
  memref.store %0, %y[%i] : memref<?xi8>
  return
}
func.func private @same(%w: index, %s: index, %i: index, %e: index, %y: memref<?xi8>) attributes {vox.kernel} {
  %0 = arith.constant 1 : i8
  memref.store %0, %y[%i] : memref<?xi8>
  return
}
func.func private @other(%w: index, %s: index, %i: index, %e: index, %y: memref<?xi8>) attributes {vox.kernel} {
  %0 = arith.constant 1 : i8
  memref.store %0, %y[%e] : memref<?xi8>
  return
}

// CHECK-LABEL: @layers
// CHECK: vox_rt.share @first(%arg0
// CHECK: vox_rt.share @first(%arg1
// CHECK: call @first
// CHECK: call @other
func.func @layers(%x: memref<?xi8>, %y: memref<?xi8>, %n: index) {
  vox_rt.share @first(%x : memref<?xi8>) tiles %n among %n
  vox_rt.share @same(%y : memref<?xi8>) tiles %n among %n
  call @same(%n, %n, %n, %n, %x) : (index, index, index, index, memref<?xi8>) -> ()
  call @other(%n, %n, %n, %n, %x) : (index, index, index, index, memref<?xi8>) -> ()
  return
}
