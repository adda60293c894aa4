// RUN: vox-opt %s --vox-drop-empty | FileCheck %s

// CHECK-LABEL: @slice
// CHECK-NEXT: tensor.empty() : tensor<0xf32>
func.func @slice(%x: tensor<4xf32>, %at: index) -> tensor<0xf32> {
  %0 = tensor.extract_slice %x[%at] [0] [1] : tensor<4xf32> to tensor<0xf32>
  return %0 : tensor<0xf32>
}

// CHECK-LABEL: @concat
// CHECK-NEXT: tensor.concat dim(0) %arg0, %arg0 :
func.func @concat(%x: tensor<4xf32>, %none: tensor<0xf32>) -> tensor<8xf32> {
  %0 = tensor.concat dim(0) %x, %x, %none : (tensor<4xf32>, tensor<4xf32>, tensor<0xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
