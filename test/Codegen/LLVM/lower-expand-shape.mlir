// RUN: vox-opt %s --vox-lower-expand-shape | FileCheck %s --implicit-check-not=arith.div

// CHECK-LABEL: @two_dynamic_sizes
// CHECK: %[[BASE:.*]], %{{.*}}, %{{.*}}, %[[STRIDE:.*]] = memref.extract_strided_metadata %arg0
// CHECK: %[[ROW:.*]] = arith.muli %[[STRIDE]], %arg2
// CHECK: memref.reinterpret_cast %[[BASE]] to offset: [0], sizes: [%arg1, %arg2], strides: [%[[ROW]], 1]
func.func @two_dynamic_sizes(%x: memref<?xf32>, %m: index, %n: index) -> memref<?x?xf32> {
  %0 = memref.expand_shape %x [[0, 1]] output_shape [%m, %n] : memref<?xf32> into memref<?x?xf32>
  return %0 : memref<?x?xf32>
}

// CHECK-LABEL: @strided
// CHECK: memref.reinterpret_cast %{{.*}} to offset: [5], sizes: [2, 3], strides: [6, 2]
func.func @strided(%x: memref<6xf32, strided<[2], offset: 5>>) {
  %0 = memref.expand_shape %x [[0, 1]] output_shape [2, 3]
      : memref<6xf32, strided<[2], offset: 5>> into memref<2x3xf32, strided<[6, 2], offset: 5>>
  return
}

// CHECK-LABEL: @collapse
// CHECK-NEXT: memref.collapse_shape
func.func @collapse(%x: memref<?x?xf32>) -> memref<?xf32> {
  %0 = memref.collapse_shape %x [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  return %0 : memref<?xf32>
}
