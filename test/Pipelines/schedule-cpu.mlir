// DEFINE: %{schedule} = vox-opt %s --vox-lower-ops --vox-to-gather-form --canonicalize --cse --vox-fuse \
// DEFINE:   --canonicalize \
// DEFINE:   --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' \
// DEFINE:   --canonicalize
// RUN: %{schedule} --vox-schedule-cpu='triple=x86_64-linux-gnu cpu=x86-64-v4' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,X86 -DLANES=16
// RUN: %{schedule} --vox-schedule-cpu='triple=x86_64-linux-gnu cpu=x86-64-v3' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,X86 -DLANES=8
// RUN: %{schedule} --vox-schedule-cpu='triple=aarch64-linux-gnu' | FileCheck %s -DLANES=4
// RUN: %{schedule} --vox-schedule-cpu='triple=x86_64-linux-gnu cpu=cascadelake' \
// RUN:   | FileCheck %s --check-prefix=CLAIMS --implicit-check-not=nontemporal
// RUN: %{schedule} --vox-schedule-cpu='triple=x86_64-linux-gnu cpu=sapphirerapids' \
// RUN:   | FileCheck %s --check-prefix=BOTH --implicit-check-not='alignment = 16 : i64, nontemporal'
// RUN: %{schedule} --vox-schedule-cpu='triple=x86_64-linux-gnu cpu=znver4' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,X86 -DLANES=16
// RUN: %{schedule} --vox-schedule-cpu='threads=false' | not grep omp.parallel

// CHECK-LABEL: func.func @tiny
// CHECK-NOT: vox_rt.max_threads
// CHECK: return
func.func @tiny(%m: tensor<4x4xf32>) -> tensor<4xf32> {
  %0 = vox.matrix_diag_part %m : tensor<4x4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// Three channels fill whole vectors. Partial sums live in scratch, and a ring keeps rows.
// CHECK-LABEL: func.func private @smooth.kernel
// CHECK: arith.addf {{.*}} : vector<[[LANES]]xf32>
// CHECK-LABEL: func.func @smooth
// CHECK-NOT: memref.alloc() {{.*}} memref<1x{{.*}}x3xf32>
// CHECK: memref.alloc() {{.*}} memref<1x62x62x62x3xf32>
// CHECK-NOT: memref.alloc() {{.*}} memref<1x{{.*}}x3xf32>
// CHECK: omp.parallel
func.func @smooth(%x: tensor<1x64x64x64x3xf32>) -> tensor<1x62x62x62x3xf32> {
  %0 = vox.avg_pool3d %x ksize = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x64x64x64x3xf32> -> tensor<1x62x62x62x3xf32>
  return %0 : tensor<1x62x62x62x3xf32>
}

// Words are loaded whole, and a large result bypasses the cache.
// CHECK-LABEL: func.func private @words.kernel
// CHECK: vector.bitcast {{.*}} to vector<[[LANES]]xi32>
// X86: nontemporal = true
// CLAIMS-LABEL: func.func private @words.kernel
// CLAIMS: memref.prefetch {{.*}}, write
// CLAIMS-LABEL: func.func @words
// BOTH-LABEL: func.func private @words.kernel
// BOTH-NOT: memref.prefetch {{.*}}, write
// BOTH: alignment = 64 : i64, nontemporal = true
// BOTH-NEXT: } else {
// BOTH: vector.shuffle {{.*}} [12, 13, 14, 15, 16,
// BOTH: alignment = 64 : i64, nontemporal = true
// BOTH-COUNT-2: vector.maskedstore
// BOTH: memref.prefetch {{.*}}, write
// BOTH-LABEL: func.func @words
func.func @words(%bytes: tensor<67108864xi8>) -> tensor<16777216xf32> {
  %0 = vox.decode_raw %bytes : tensor<67108864xi8> -> tensor<16777216xf32>
  return %0 : tensor<16777216xf32>
}

// Pieces of 27 elements can't be streamed, so tiles are collected first.
// CHECK-LABEL: func.func private @neighbours.kernel
// X86: arith.select {{.*}} : memref<?xf32>
// X86: nontemporal = true} : memref<?xf32>, vector<16xf32>
func.func @neighbours(%x: tensor<1x66x66x66x1xf32>) -> tensor<1x64x64x64x27xf32> {
  %0 = vox.extract_volume_patches %x ksizes = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x66x66x66x1xf32> -> tensor<1x64x64x64x27xf32>
  return %0 : tensor<1x64x64x64x27xf32>
}

// Of five planes, only those that are new to the cache are prefetched.
// CHECK-LABEL: func.func private @planes.kernel
// CHECK-NOT: memref.prefetch
// CHECK: vector.load
// CHECK-NOT: memref.prefetch
// CHECK: arith.addf
// CHECK: memref.prefetch
// CHECK: vector.store
func.func @planes(%x: tensor<1x68x64x64x1xf32>) -> tensor<1x64x60x64x1xf32> {
  %0 = vox.avg_pool3d %x ksize = [1, 5, 5, 1, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x68x64x64x1xf32> -> tensor<1x64x60x64x1xf32>
  return %0 : tensor<1x64x60x64x1xf32>
}
