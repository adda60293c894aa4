// RUN: vox-opt %s --vox-kernels-to-binary=arch=sm_90 | FileCheck %s --implicit-check-not=gpu.module
// RUN: vox-opt %s --vox-kernels-to-binary=emulate | FileCheck %s --check-prefix=EMULATED
// RUN: not vox-opt %s --vox-kernels-to-binary=arch=sm_1 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// Only the division that says so is approximate.
// CHECK: gpu.binary @kernels [#gpu.object<#nvvm.target<O = 3, chip = "sm_90">, assembly =
// CHECK-SAME: .target sm_90
// CHECK-SAME: .entry divide(
// CHECK-SAME: rcp.approx.ftz.f32
// CHECK-SAME: div.rn.f32
// CHECK-SAME: st.global
// EMULATED: gpu.binary @kernels {{.*}} chip = "sm_75">, offload = "BC
// UNKNOWN: error: the GPU architecture must be one such as sm_80, but is 'sm_1'
gpu.module @kernels {
  gpu.func @divide(%y: !llvm.ptr<1>, %x: f32) kernel {
    %one = arith.constant 1.0 : f32
    %0 = arith.divf %one, %x fastmath<afn> : f32
    %1 = arith.divf %0, %x : f32
    llvm.store %1, %y : f32, !llvm.ptr<1>
    gpu.return
  }
}

// The host's code is left as it is.
// CHECK: func.func @host
func.func @host() {
  return
}
