// RUN: vox-opt %s --vox-expand-math | FileCheck %s --check-prefixes=CHECK,EXACT,F16
// RUN: vox-opt %s --vox-expand-math='approximate triple=x86_64-linux-gnu cpu=x86-64-v3' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,APPROXIMATE,F16
// RUN: vox-opt %s --vox-expand-math='approximate triple=x86_64-linux-gnu cpu=x86-64' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,APPROXIMATE,NO-F16

// A bf16 is widened by a shift, and rounded with integers too.
// CHECK-LABEL: func.func @narrow
// CHECK: arith.shli
// EXACT: math.exp %{{.*}} : f32
// APPROXIMATE-NOT: math.exp
// APPROXIMATE: math.fma {{.*}} : f32
// CHECK-NOT: arith.truncf
// CHECK: arith.bitcast %{{.*}} : i16 to bf16
func.func @narrow(%x: bf16) -> bf16 {
  %0 = math.exp %x : bf16
  return %0 : bf16
}

// CHECK-LABEL: func.func @no_intrinsic
// EXACT-NEXT: call @log1pf(%arg0)
// APPROXIMATE-NOT: {{call|math.log}}
// CHECK: return
func.func @no_intrinsic(%x: f32) -> f32 {
  %0 = math.log1p %x : f32
  return %0 : f32
}

// CHECK-LABEL: func.func @half
// F16-NEXT: arith.addf %arg0, %arg0 : vector<8xf16>
// NO-F16-NOT: arith.extf
// NO-F16: arith.bitcast %arg0 : vector<8xf16> to vector<8xi16>
// NO-F16-NOT: arith.truncf
// CHECK: return
func.func @half(%x: vector<8xf16>) -> vector<8xf16> {
  %0 = arith.addf %x, %x : vector<8xf16>
  return %0 : vector<8xf16>
}

// CHECK-LABEL: func.func @floor
// CHECK-NOT: arith.floordivsi
// CHECK: arith.divsi
func.func @floor(%x: i32, %y: i32) -> i32 {
  %0 = arith.floordivsi %x, %y : i32
  return %0 : i32
}

// A GPU has libdevice in place of libm.
// CHECK-LABEL: gpu.func @on_the_device
// EXACT-NEXT: math.log1p
gpu.module @kernels {
  gpu.func @on_the_device(%x: f32) -> f32 {
    %0 = math.log1p %x : f32
    gpu.return %0 : f32
  }
}
