// RUN: vox-opt %s --convert-vox-to-linalg \
// RUN:   | mlir-opt --transform-preload-library=transform-library-paths=%S/Inputs/fuse.mlir \
// RUN:       --transform-interpreter --canonicalize | FileCheck %s

// Upstream tiles the pool's last op, and fuses the sums and the counts into its loops.
// CHECK-LABEL: @pool
// CHECK-NOT: "reduction"
// CHECK: scf.for
// CHECK: scf.for
// CHECK-COUNT-6: "reduction"
// CHECK: arith.divf
// CHECK: tensor.insert_slice
func.func @pool(%x: tensor<1x16x16x16x4xf32>) -> tensor<1x16x16x16x4xf32> {
  %0 = vox.avg_pool3d %x ksize = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = SAME
      : tensor<1x16x16x16x4xf32> -> tensor<1x16x16x16x4xf32>
  return %0 : tensor<1x16x16x16x4xf32>
}
