// RUN: vox-opt %s --vox-convert-to-llvm --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: llvm.func @narrow(%arg0: i1, %arg1: i16) -> i16
// CHECK: llvm.mlir.constant(16256 : i16)
// CHECK: vox_rt.check %arg0, "it must hold"()
// CHECK-NOT: bf16
func.func @narrow(%holds: i1, %x: bf16) -> bf16 {
  %one = arith.constant 1.0 : bf16
  cf.assert %holds, "it must hold"
  %0 = arith.select %holds, %x, %one : bf16
  return %0 : bf16
}

// --vox-expand-math leaves the functions that have an intrinsic.
// CHECK-LABEL: llvm.func @intrinsic
// CHECK-NEXT: llvm.intr.exp(%arg0) : (f32) -> f32
func.func @intrinsic(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  return %0 : f32
}

// Without entries, memory is the C library's.
// CHECK-LABEL: llvm.func @plain
// CHECK: llvm.call @malloc
func.func @plain() {
  %0 = memref.alloc() : memref<4xf32>
  return
}

// -----

// Threads call the outlined function through a thunk, which unpacks what it captures.
// CHECK-LABEL: llvm.func internal @kernel.thunk(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64, %arg3: i64, %arg4: i64)
// CHECK: %[[CAPTURE:.*]] = llvm.load {{.*}} -> f32
// CHECK: llvm.call @kernel(%arg1, %arg2, %arg3, %arg4, %[[CAPTURE]])
// CHECK-LABEL: llvm.func @main
// CHECK: llvm.call @_mlir_memref_to_llvm_alloc
// CHECK: vox_rt.max_threads
// CHECK: llvm.store %arg0
// CHECK: llvm.call @__vox_share(
func.func private @kernel(%worker: index, %start: index, %begin: index, %end: index, %x: f32) attributes {vox.kernel} {
  return
}
func.func @main(%x: f32, %tiles: index) attributes {vox.entry} {
  %0 = memref.alloc() : memref<4xf32>
  %workers = vox_rt.max_threads
  vox_rt.share @kernel(%x : f32) tiles %tiles among %workers
  return
}

// -----

func.func @not_bufferized() {
  // expected-error @+1 {{failed to legalize operation 'tensor.empty'}}
  %0 = tensor.empty() : tensor<4xf32>
  return
}
