// RUN: vox-opt %s --vox-add-vjp --split-input-file | FileCheck %s

// Integers get neither a cotangent nor a gradient, and an unused float gets zeros.
// CHECK-LABEL: func.func @signature_vjp(
// CHECK-SAME: %[[X:.*]]: tensor<?xf32>, %{{.*}}: i32 {vox.host}, %{{.*}}: f64, %[[G:.*]]: tensor<?xf32>) -> (tensor<?xf32>, f64)
// CHECK: vox_rt.check {{.*}}dimension 0 of the cotangent of result 1 must be
// CHECK: %[[ZERO:.*]] = arith.constant 0.000000e+00 : f64
// CHECK: return %[[G]], %[[ZERO]]
func.func @signature(%x: tensor<?xf32>, %n: i32 {vox.host}, %unused: f64) -> (i32, tensor<?xf32>) {
  return %n, %x : i32, tensor<?xf32>
}

// -----

// CHECK-LABEL: @patches_vjp(
// CHECK: %[[DEPTH:.*]] = tensor.dim %arg0
// CHECK: vox.fold_volume_patches %arg1 sizes = [%[[DEPTH]], 4, 4] ksizes = [1, 1, 2, 2, 1]
func.func @patches(%x: tensor<1x?x4x4x1xf32>) -> tensor<1x3x2x2x4xf32> {
  %0 = vox.extract_volume_patches %x ksizes = [1, 1, 2, 2, 1] strides = [1, 1, 2, 2, 1] padding = VALID
      : tensor<1x?x4x4x1xf32> -> tensor<1x3x2x2x4xf32>
  return %0 : tensor<1x3x2x2x4xf32>
}

// -----

// The gradient of a product is a product, with no tensor of all its terms.
// CHECK-LABEL: @product_vjp(
// CHECK-NOT: x?x
// CHECK: linalg.generic {{.*}} iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg1, %arg3 : {{.*}} outs({{.*}} : tensor<2x3xf32>)
// CHECK: linalg.generic {{.*}} iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg3 : {{.*}} outs({{.*}} : tensor<3x4xf32>)
// CHECK: return %{{.*}}, %{{.*}}, %arg3
func.func @product(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// -----

// Upsampling's gradient gathers two neighbours.
// CHECK-LABEL: @upsample_vjp(
// CHECK-NOT: tensor.insert
// CHECK: scf.for
// CHECK: tensor.extract %arg1
// CHECK-NOT: tensor.insert
func.func @upsample(%x: tensor<4xf32>) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<4xf32>) outs(%empty : tensor<8xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

// A callee gets a function of its own, which may call itself.
// CHECK-LABEL: func.func private @power_vjp(
// CHECK: call @power_vjp(
// CHECK-LABEL: func.func @calls_vjp(
// CHECK: call @power_vjp(%arg0, %arg1, %arg2)
func.func private @power(%x: f32, %n: index) -> f32 {
  %one = arith.constant 1 : index
  %last = arith.cmpi eq, %n, %one : index
  %0 = scf.if %last -> f32 {
    scf.yield %x : f32
  } else {
    %m = arith.subi %n, %one : index
    %1 = func.call @power(%x, %m) : (f32, index) -> f32
    %2 = arith.mulf %1, %x : f32
    scf.yield %2 : f32
  }
  return %0 : f32
}
func.func @calls(%x: f32, %n: index) -> f32 {
  %0 = call @power(%x, %n) : (f32, index) -> f32
  return %0 : f32
}

// -----

// No rule is needed off the path from the arguments to the results.
// CHECK-LABEL: @off_the_path_vjp(
func.func @off_the_path(%x: f32, %z: complex<f32>) -> (f32, complex<f32>) {
  %0 = complex.abs %z : complex<f32>
  %1 = arith.mulf %0, %x : f32
  %2 = complex.create %x, %x : complex<f32>
  return %1, %2 : f32, complex<f32>
}

// -----

// A pool in linalg is taken back one axis at a time, as a vox pool is.
// CHECK-LABEL: @pool_vjp(
// CHECK: tensor.pad {{.*}} low[0, 0, 2, 0] high[0, 0, 2, 0]
// CHECK: tensor.pad {{.*}} low[0, 2, 0, 0] high[0, 2, 0, 0]
func.func @pool(%x: tensor<1x8x8x1xf32>) -> tensor<1x6x6x1xf32> {
  %window = tensor.empty() : tensor<3x3xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x6x6x1xf32>
  %0 = linalg.pooling_nhwc_sum ins(%x, %window : tensor<1x8x8x1xf32>, tensor<3x3xf32>)
      outs(%zeros : tensor<1x6x6x1xf32>) -> tensor<1x6x6x1xf32>
  return %0 : tensor<1x6x6x1xf32>
}
