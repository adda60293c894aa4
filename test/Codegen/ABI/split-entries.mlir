// RUN: vox-opt %s --vox-split-entries --split-input-file | FileCheck %s

// CHECK-LABEL: func.func @two.run(%arg0: tensor<?x3xf32>, %arg1: tensor<2xi32> {vox.host})
// CHECK-SAME: -> (tensor<?x3xf32>, tensor<2xi32>) attributes {vox.entry}
// CHECK-LABEL: func.func @two.shapes(
// CHECK-SAME: -> tensor<3xindex> attributes {vox.entry}
// CHECK: %[[ROWS:.*]] = tensor.dim %arg0
// CHECK: tensor.from_elements %[[ROWS]], %c3, %c2
// CHECK-LABEL: func.func private @two.body(%arg0: tensor<?x3xf32>, %arg1: tensor<2xi32>)
func.func @two(%x: tensor<?x3xf32>, %n: tensor<2xi32> {vox.host}) -> (tensor<?x3xf32>, tensor<2xi32>) {
  return %x, %n : tensor<?x3xf32>, tensor<2xi32>
}

// -----

// Scalars are boxed, and any byte but 0 is true.
// CHECK-LABEL: @scalars.run(%arg0: tensor<i8>, %arg1: tensor<f32>) -> tensor<f32>
// CHECK: %[[BYTE:.*]] = tensor.extract %arg0[]
// CHECK: %[[FLAG:.*]] = arith.cmpi ne, %[[BYTE]]
// CHECK: %[[CHOSEN:.*]] = arith.select %[[FLAG]]
// CHECK: tensor.from_elements %[[CHOSEN]] : tensor<f32>
// CHECK-LABEL: @scalars.shapes({{.*}}) -> tensor<0xindex>
func.func @scalars(%flag: i1, %x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = arith.select %flag, %x, %zero : f32
  return %0 : f32
}

// -----

// A private function gets no entries, and loses a name that the C library has.
// CHECK-NOT: @free.{{run|shapes}}
// CHECK: func.func private @free.body()
// CHECK-LABEL: @caller.run
// CHECK-NEXT: call @free.body()
func.func private @free() {
  return
}
func.func @caller() {
  call @free() : () -> ()
  return
}
