// DEFINE: %{fuse} = vox-opt %s --vox-lower-ops --vox-to-gather-form --canonicalize --cse \
// DEFINE:   --vox-fuse=wide-vectors=false --canonicalize --vox-sink-reads --vox-split-reductions --canonicalize
// DEFINE: %{place} = %{fuse} --vox-protect-arguments \
// DEFINE:   --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' \
// DEFINE:   --vox-copy-escaping --vox-insert-transfers
// RUN: %{fuse} | FileCheck %s --check-prefix=FUSED
// RUN: %{place} | FileCheck %s --check-prefix=PLACED
// RUN: %{place} --vox-schedule-gpu --cse --vox-align-accesses | FileCheck %s --check-prefix=KERNEL

// The kernel reads the padding value itself.
// FUSED-LABEL: @band
// FUSED: linalg.generic
// FUSED: tensor.extract %arg1[]
// PLACED-LABEL: @band
// PLACED-NOT: vox_rt.transfer
// PLACED: memref.alloc() {{.*}}vox.device
// PLACED-NOT: vox_rt.transfer
// PLACED: return
func.func @band(%m: tensor<8x8xf32>, %fill: tensor<f32>) -> tensor<3x8xf32> {
  %0 = vox.matrix_diag_part %m k = [-1, 1] padding_value = %fill : tensor<8x8xf32> -> tensor<3x8xf32>
  return %0 : tensor<3x8xf32>
}

// The partial sums are few enough for one warp.
// FUSED-LABEL: @long_window
// FUSED: linalg.generic {{.*}} tensor<1x1x1x1x1x512xf64>
// FUSED: linalg.generic {{.*}} tensor<1x1x1x1x1xf32>
// FUSED: scf.for {{.*}} to %c512
func.func @long_window(%x: tensor<1x1x1x4096x1xf32>) -> tensor<1x1x1x1x1xf32> {
  %0 = vox.avg_pool3d %x ksize = [1, 1, 1, 4096, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x1x1x4096x1xf32> -> tensor<1x1x1x1x1xf32>
  return %0 : tensor<1x1x1x1x1xf32>
}

// The host checks the offsets where they are, and sends the kernel the ones it needs.
// PLACED-LABEL: @strings
// PLACED-NOT: vox.gather
// PLACED: vox_rt.check
// PLACED: vox_rt.transfer {{.*}} {toDevice}
// PLACED-NOT: vox_rt.transfer
// PLACED: linalg.generic {{.*}}vox.gather

// There is a version for 32-bit indices, and one for more.
// KERNEL-LABEL: func.func @strings
// KERNEL: gpu.launch_func @vox_kernels::@[[NARROW:[^ ]*]] blocks
// KERNEL-NEXT: else
// KERNEL: gpu.launch_func
// KERNEL: gpu.func @[[NARROW]](
// KERNEL: arith.muli {{.*}} : i32
// KERNEL: vector.load {{.*}} {alignment = 16 : i64} {{.*}} vector<16xi8>
func.func @strings(%s: tensor<?x!vox.string>) -> tensor<?x64xf32> {
  %0 = vox.decode_raw %s : tensor<?x!vox.string> -> tensor<?x64xf32>
  return %0 : tensor<?x64xf32>
}

// PLACED-LABEL: @mixed
// PLACED: memref.get_global
// PLACED: vox_rt.transfer {{.*}} {toDevice}
// PLACED: arith.select
func.func @mixed(%flag: i1, %x: tensor<2xf32>) -> tensor<2xf32> {
  %constant = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = arith.select %flag, %constant, %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}
