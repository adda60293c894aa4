// RUN: vox-opt %s --vox-expand-scalars | FileCheck %s

// CHECK-LABEL: @difference
// CHECK: linalg.generic
// CHECK: arith.subi {{.*}} : i32
func.func @difference(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = arith.subi %x, %x : tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: @clamp
// CHECK: %[[RAISED:.*]] = arith.maximumf %arg0, %arg1
// CHECK: arith.minimumf %[[RAISED]], %arg2
func.func @clamp(%x: f32, %low: f32, %high: f32) -> f32 {
  %0 = math.clampf %x to [%low, %high] : f32
  return %0 : f32
}

// CHECK-LABEL: @not_folded
// CHECK-COUNT-2: arith.addf
// CHECK-COUNT-2: arith.subf
func.func @not_folded(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %0 = complex.add %a, %b : complex<f32>
  %1 = complex.sub %0, %b : complex<f32>
  return %1 : complex<f32>
}

// CHECK-LABEL: @lowered_already
// CHECK-NEXT: math.exp
// CHECK-NEXT: complex.create
// CHECK-NEXT: return
func.func @lowered_already(%x: f32) -> complex<f32> {
  %0 = math.exp %x : f32
  %1 = complex.create %0, %x : complex<f32>
  return %1 : complex<f32>
}
