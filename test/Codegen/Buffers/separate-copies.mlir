// RUN: vox-opt %s --vox-separate-copies | FileCheck %s

// CHECK-LABEL: @shift
// CHECK: %[[FROM:.*]] = memref.subview %arg0[0]
// CHECK: %[[TO:.*]] = memref.subview %arg0[1]
// CHECK: %[[BETWEEN:.*]] = memref.alloc() : memref<4xf32>
// CHECK-NEXT: memref.copy %[[FROM]], %[[BETWEEN]]
// CHECK-NEXT: memref.copy %[[BETWEEN]], %[[TO]]
func.func @shift(%x: memref<8xf32>) {
  %from = memref.subview %x[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  %to = memref.subview %x[1] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 1>>
  memref.copy %from, %to : memref<4xf32, strided<[1]>> to memref<4xf32, strided<[1], offset: 1>>
  return
}

// CHECK-LABEL: @other_allocation
// CHECK-NEXT: %[[NEW:.*]] = memref.alloc
// CHECK-NEXT: memref.copy %arg0, %[[NEW]]
func.func @other_allocation(%x: memref<8xf32>) {
  %new = memref.alloc() : memref<8xf32>
  memref.copy %x, %new : memref<8xf32> to memref<8xf32>
  return
}

memref.global constant @ones : memref<8xf32> = dense<1.0>

// CHECK-LABEL: @constant
// CHECK-NEXT: %[[ONES:.*]] = memref.get_global
// CHECK-NEXT: memref.copy %[[ONES]], %arg0
func.func @constant(%y: memref<8xf32>) {
  %ones = memref.get_global @ones : memref<8xf32>
  memref.copy %ones, %y : memref<8xf32> to memref<8xf32>
  return
}
