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
