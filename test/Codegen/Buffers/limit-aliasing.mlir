// RUN: vox-opt %s --vox-limit-aliasing | FileCheck %s --implicit-check-not=bufferization

// CHECK-LABEL: @updates
// CHECK-COUNT-8: tensor.insert
// CHECK-NEXT: %[[BUFFER:.*]] = bufferization.to_buffer
// CHECK-NEXT: %[[FRESH:.*]] = bufferization.to_tensor %[[BUFFER]] restrict writable
// CHECK-NEXT: tensor.insert %arg1 into %[[FRESH]]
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

// Short chains aren't cut, but they don't share their start.
// CHECK-LABEL: @shared_empty
// CHECK-NEXT: %[[FIRST:.*]] = tensor.empty
// CHECK-NEXT: %[[SECOND:.*]] = tensor.empty
// CHECK-NEXT: tensor.insert %arg0 into %[[SECOND]]
// CHECK-NEXT: tensor.insert %arg1 into %[[FIRST]]
func.func @shared_empty(%x: f32, %y: f32) -> (tensor<f32>, tensor<f32>) {
  %empty = tensor.empty() : tensor<f32>
  %0 = tensor.insert %x into %empty[] : tensor<f32>
  %1 = tensor.insert %y into %empty[] : tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}
