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

// An input with no rows still adds its columns.
// CHECK-LABEL: @concat_no_rows
// CHECK: tensor.empty({{.*}}) : tensor<{{.}}x5xf32>
// CHECK-NOT: tensor.concat
func.func @concat_no_rows(%x: tensor<?x2xf32>, %none: tensor<0x3xf32>) -> tensor<?x5xf32> {
  %0 = tensor.cast %none : tensor<0x3xf32> to tensor<?x3xf32>
  %1 = tensor.concat dim(1) %x, %0 : (tensor<?x2xf32>, tensor<?x3xf32>) -> tensor<?x5xf32>
  return %1 : tensor<?x5xf32>
}

// CHECK-LABEL: @collapse
// CHECK: tensor.empty() : tensor<0x6xf32>
func.func @collapse(%none: tensor<?x0x2x3xf32>) -> tensor<?x6xf32> {
  %0 = tensor.collapse_shape %none [[0, 1], [2, 3]] : tensor<?x0x2x3xf32> into tensor<?x6xf32>
  return %0 : tensor<?x6xf32>
}

// CHECK-LABEL: @insert_nothing
// CHECK-NEXT: return %arg0
func.func @insert_nothing(%x: tensor<4xf32>, %none: tensor<0xf32>) -> tensor<4xf32> {
  %0 = tensor.insert_slice %none into %x[0] [0] [1] : tensor<0xf32> into tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @pad_nothing
// CHECK: tensor.generate
// CHECK: tensor.yield %arg1
func.func @pad_nothing(%none: tensor<0xf32>, %fill: f32) -> tensor<3xf32> {
  %0 = tensor.pad %none low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %fill : f32
  } : tensor<0xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @may_have_elements
// CHECK-NEXT: tensor.extract_slice
func.func @may_have_elements(%x: tensor<4xf32>, %size: index) -> tensor<?xf32> {
  %0 = tensor.extract_slice %x[0] [%size] [1] : tensor<4xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}
