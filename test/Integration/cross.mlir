// REQUIRES: qemu-aarch64, qemu-s390x
// RUN: for arch in aarch64 s390x; do \
// RUN:   vox-compile %s --triple=$arch-linux-gnu --threads=1 --emit=obj -o %t.o && \
// RUN:   clang --target=$arch-linux-gnu -fuse-ld=lld -static -idirafter /usr/include \
// RUN:     %S/../Compatibility/Inputs/0.1.c %t.o -o %t && \
// RUN:   qemu-$arch %t | FileCheck %s || exit 1; \
// RUN: done

// The string is the bytes 0, 1, ... 79, at an odd address.
// CHECK: little: 03020100 07060504 {{.*}} 4f4e4d4c
// CHECK: big: 00010203 04050607 {{.*}} 4c4d4e4f
// CHECK: means: 258 1286 {{.*}} 19790
func.func @main(%s: tensor<!vox.string>) -> (tensor<?xi32>, tensor<?xi32>, tensor<1x1x1x20x1xf32>) {
  %little = vox.decode_raw %s : tensor<!vox.string> -> tensor<?xi32>
  %big = vox.decode_raw %s little_endian = false : tensor<!vox.string> -> tensor<?xi32>
  %0 = vox.decode_raw %s little_endian = false : tensor<!vox.string> -> tensor<40xi16>
  %1 = arith.sitofp %0 : tensor<40xi16> to tensor<40xf32>
  %2 = tensor.expand_shape %1 [[0, 1, 2, 3, 4]] output_shape [1, 1, 1, 40, 1]
      : tensor<40xf32> into tensor<1x1x1x40x1xf32>
  %means = vox.avg_pool3d %2 ksize = [1, 1, 1, 2, 1] strides = [1, 1, 1, 2, 1] padding = VALID
      : tensor<1x1x1x40x1xf32> -> tensor<1x1x1x20x1xf32>
  return %little, %big, %means : tensor<?xi32>, tensor<?xi32>, tensor<1x1x1x20x1xf32>
}
