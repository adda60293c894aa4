// RUN: vox-opt %s --vox-limit-aliasing | FileCheck %s --check-prefix=LIMIT
// RUN: vox-opt %s --vox-separate-copies | FileCheck %s --check-prefix=COPY

// LIMIT-COUNT-8: tensor.insert
// LIMIT-NEXT: bufferization.to_buffer
// LIMIT-NEXT: %[[FRESH:.*]] = bufferization.to_tensor {{.*}} restrict writable
// LIMIT-NEXT: tensor.insert %arg1 into %[[FRESH]]
func.func @updates(%0: tensor<f32>, %x: f32) -> tensor<f32> {
  %1 = tensor.insert %x into %0[] : tensor<f32>
  %2 = tensor.insert %x into %1[] : tensor<f32>
  %3 = tensor.insert %x into %2[] : tensor<f32>
  %4 = tensor.insert %x into %3[] : tensor<f32>
  %5 = tensor.insert %x into %4[] : tensor<f32>
  %6 = tensor.insert %x into %5[] : tensor<f32>
  %7 = tensor.insert %x into %6[] : tensor<f32>
  %8 = tensor.insert %x into %7[] : tensor<f32>
  %9 = tensor.insert %x into %8[] : tensor<f32>
  return %9 : tensor<f32>
}

// COPY: memref.copy %arg0, %[[ALL:.*]] : memref<8xf32>
// COPY: %[[BETWEEN:.*]] = memref.alloc() : memref<4xf32>
// COPY-NEXT: memref.copy %{{.*}}, %[[BETWEEN]]
// COPY-NEXT: memref.copy %[[BETWEEN]],
func.func @shift(%x: memref<8xf32>) {
  %all = memref.alloc() : memref<8xf32>
  memref.copy %x, %all : memref<8xf32> to memref<8xf32>
  %from = memref.subview %all[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  %to = memref.subview %all[1] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 1>>
  memref.copy %from, %to : memref<4xf32, strided<[1]>> to memref<4xf32, strided<[1], offset: 1>>
  return
}
