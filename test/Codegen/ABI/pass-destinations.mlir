// RUN: vox-opt %s --vox-pass-destinations \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy

// The allocation is found behind a reshape. Of the first argument, only a size is read.
// CHECK-LABEL: @in_place(%arg0: memref<?xf32>, %arg1: f32, %arg2: memref<?xf32>)
// CHECK-SAME: attributes {vox.entry = array<i1: false, true>}
// CHECK: %[[ROWS:.*]] = memref.dim
// CHECK: %[[VIEW:.*]] = memref.reinterpret_cast %arg2 to offset: [0], sizes: [%[[ROWS]], 4], strides: [4, 1]
// CHECK: linalg.fill {{.*}} outs(%[[VIEW]]
// CHECK: return{{$}}
func.func @in_place(%like: memref<?xf32>, %value: f32) -> memref<?xf32> attributes {vox.entry} {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %like, %c0 : memref<?xf32>
  %0 = memref.alloc(%rows) : memref<?x4xf32>
  linalg.fill ins(%value : f32) outs(%0 : memref<?x4xf32>)
  %1 = memref.collapse_shape %0 [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  return %1 : memref<?xf32>
}

// CHECK-LABEL: @branches
// CHECK: scf.if
// CHECK-NEXT: memref.reinterpret_cast %arg2
// CHECK: else
// CHECK-NEXT: memref.copy %arg1, %arg2
func.func @branches(%flag: i1, %x: memref<4xf32>) -> memref<4xf32> attributes {vox.entry} {
  %0 = scf.if %flag -> memref<4xf32> {
    %1 = memref.alloc() : memref<4xf32>
    scf.yield %1 : memref<4xf32>
  } else {
    scf.yield %x : memref<4xf32>
  }
  return %0 : memref<4xf32>
}

// Only the last iteration takes the caller's buffer. With none, the initial value is copied.
// CHECK-LABEL: @loop
// CHECK: %[[RESULT:.*]] = scf.for %[[I:[^ ]*]] = %arg1 to %arg2 step %arg3
// CHECK-NEXT: %[[REST:.*]] = arith.subi %arg2, %[[I]]
// CHECK-NEXT: %[[IS_LAST:.*]] = arith.cmpi ule, %[[REST]], %arg3
// CHECK-NEXT: scf.if %[[IS_LAST]]
// CHECK-NEXT: memref.reinterpret_cast %arg4
// CHECK: else
// CHECK-NEXT: memref.alloc
// CHECK: %[[IS_EMPTY:.*]] = arith.cmpi sge, %arg1, %arg2
// CHECK-NEXT: scf.if %[[IS_EMPTY]]
// CHECK-NEXT: memref.copy %[[RESULT]], %arg4
func.func @loop(%x: memref<4xf32>, %begin: index, %end: index, %step: index) -> memref<4xf32>
    attributes {vox.entry} {
  %0 = scf.for %i = %begin to %end step %step iter_args(%last = %x) -> memref<4xf32> {
    %next = memref.alloc() : memref<4xf32>
    linalg.exp ins(%last : memref<4xf32>) outs(%next : memref<4xf32>)
    scf.yield %next : memref<4xf32>
  }
  return %0 : memref<4xf32>
}

// CHECK-LABEL: @no_entry() -> memref<4xf32>
// CHECK-NEXT: memref.alloc
func.func @no_entry() -> memref<4xf32> {
  %0 = memref.alloc() : memref<4xf32>
  return %0 : memref<4xf32>
}
