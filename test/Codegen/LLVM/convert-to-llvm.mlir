// RUN: vox-opt %s --vox-convert-to-llvm --vox-lower-runtime --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: llvm.func internal @kernel.thunk(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64, %arg3: i64, %arg4: i64)
// CHECK: %[[CAPTURE:.*]] = llvm.load {{.*}} -> f32
// CHECK: llvm.call @kernel(%arg1, %arg2, %arg3, %arg4, %[[CAPTURE]])
// CHECK-LABEL: llvm.func @main
// CHECK: llvm.call @__vox_count_threads(%arg2)
// CHECK: llvm.store %arg0
// CHECK: llvm.call @__vox_share({{.*}}, %arg2)
func.func private @kernel(%worker: index, %start: index, %begin: index, %end: index, %x: f32) attributes {vox.kernel} {
  return
}
func.func @main(%x: f32, %tiles: index) attributes {vox.entry} {
  %workers = vox_rt.max_threads
  vox_rt.share @kernel(%x : f32) tiles %tiles among %workers
  return
}

// -----

func.func @main(%n: index) {
  // expected-error @+1 {{needs a kernel that takes four indices and the captures}}
  vox_rt.share @main() tiles %n among %n
  return
}
