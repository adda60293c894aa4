// RUN: vox-opt %s --vox-lower-expand-shape --vox-expand-math=approximate | FileCheck %s
// RUN: vox-opt %s --vox-lower-expand-shape --expand-strided-metadata --vox-expand-math \
// RUN:   --vox-convert-to-llvm --vox-lower-runtime | FileCheck %s --check-prefix=LLVM --implicit-check-not=xbf16

// CHECK-LABEL: @two_dynamic_sizes
// CHECK-NOT: div
// CHECK: memref.reinterpret_cast {{.*}} sizes: [%arg1, %arg2]
func.func @two_dynamic_sizes(%x: memref<?xf32>, %m: index, %n: index) -> memref<?x?xf32> {
  %0 = memref.expand_shape %x [[0, 1]] output_shape [%m, %n] : memref<?xf32> into memref<?x?xf32>
  return %0 : memref<?x?xf32>
}

// CHECK-LABEL: @narrow
// CHECK-NOT: math.exp
// CHECK: math.fma {{.*}} : f32
// LLVM: llvm.func @narrow(%arg0: i16) -> i16
// LLVM: llvm.intr.exp({{.*}}) : (f32) -> f32
func.func @narrow(%x: bf16) -> bf16 {
  %0 = math.exp %x : bf16
  return %0 : bf16
}

// LLVM-LABEL: llvm.func @check
// LLVM: llvm.call @dprintf
// LLVM: llvm.call @exit
// LLVM: to-llvm.mlir:[[#@LINE+2]]:3: error: 100%% of %lld
func.func @check(%holds: i1, %size: index) {
  vox_rt.check %holds, "100% of {}"(%size)
  return
}
