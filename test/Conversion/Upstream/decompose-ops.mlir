// RUN: vox-opt %s --vox-decompose-ops --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @softmax
// CHECK: arith.maximumf {{.*}} : f32
// CHECK: arith.addf {{.*}} : f64
// CHECK: arith.divf {{.*}} : f32
// CHECK-NOT: linalg.softmax
func.func @softmax(%x: tensor<?xf16>) -> tensor<?xf16> {
  %0 = linalg.softmax dimension(0) ins(%x : tensor<?xf16>) outs(%x : tensor<?xf16>) -> tensor<?xf16>
  return %0 : tensor<?xf16>
}

// CHECK-LABEL: @gather
// CHECK: vox_rt.check {{.*}}'tensor.gather' op coordinate 0 must lie inside a dimension of size 8
// CHECK: %[[AT:.*]] = tensor.extract %arg1
// CHECK-NEXT: tensor.extract %arg0[%[[AT]]]
func.func @gather(%x: tensor<8xf32>, %at: tensor<3x1xindex>) -> tensor<3xf32> {
  %0 = tensor.gather %x[%at] gather_dims([0]) : (tensor<8xf32>, tensor<3x1xindex>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @sparse
// CHECK: arith.constant dense<[0, 5, 0]>
func.func @sparse() -> tensor<3xi32> {
  %0 = arith.constant sparse<[[1]], [5]> : tensor<3xi32>
  return %0 : tensor<3xi32>
}

// -----

func.func @elided() -> tensor<3xi32> {
  // expected-error @+1 {{needs the resource '__elided__', whose data the file doesn't hold}}
  %0 = arith.constant dense_resource<__elided__> : tensor<3xi32>
  return %0 : tensor<3xi32>
}
