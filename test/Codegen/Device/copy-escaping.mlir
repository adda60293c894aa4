// RUN: vox-opt %s --vox-copy-escaping | FileCheck %s --implicit-check-not=memref.copy

memref.global constant @ones : memref<2xf32> = dense<1.0>

// The other operand is on the device already.
// CHECK-LABEL: @chosen_constant
// CHECK: %[[ONES:.*]] = memref.get_global
// CHECK: %[[COPY:.*]] = memref.alloc()
// CHECK: memref.copy %[[ONES]], %[[COPY]]
// CHECK: arith.select %arg0, %[[COPY]], %arg1
func.func @chosen_constant(%flag: i1, %x: memref<2xf32>) -> memref<2xf32> {
  %ones = memref.get_global @ones : memref<2xf32>
  %0 = arith.select %flag, %ones, %x : memref<2xf32>
  return %0 : memref<2xf32>
}

// CHECK-LABEL: @returned_view
// CHECK: %[[COPY:.*]] = memref.alloc()
// CHECK: memref.copy %arg0, %[[COPY]]
// CHECK: memref.cast %[[COPY]]
func.func @returned_view(%x: memref<2xf32> {vox.host}) -> memref<?xf32> {
  %0 = memref.cast %x : memref<2xf32> to memref<?xf32>
  return %0 : memref<?xf32>
}

// CHECK-LABEL: @only_read
// CHECK-NEXT: memref.load %arg0
func.func @only_read(%x: memref<f32> {vox.host}) -> f32 {
  %0 = memref.load %x[] : memref<f32>
  return %0 : f32
}
