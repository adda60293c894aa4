// RUN: vox-opt %s --vox-lower-runtime --split-input-file | FileCheck %s --implicit-check-not=vox_rt.

// Without entries, an error ends the process. A percent sign in the message is no format.
// CHECK-LABEL: llvm.func @alone(%arg0: i1)
// CHECK: llvm.call @omp_get_max_threads()
// CHECK: llvm.cond_br %arg0
// CHECK: llvm.call @dprintf
// CHECK: llvm.call @exit
// CHECK: lower-runtime.mlir:[[#@LINE+3]]:3: error: 100%% of %lld
llvm.func @alone(%holds: i1) {
  %threads = vox_rt.max_threads
  vox_rt.check %holds, "100% of {}"(%threads)
  llvm.return
}

// -----

// An outlined function can't fail, so it needs no context.
// CHECK-LABEL: llvm.func @outlined()
llvm.func @outlined() attributes {vox.kernel} {
  llvm.return
}

// CHECK-LABEL: llvm.func @checks(%arg0: i1, %arg1: !llvm.ptr)
// CHECK: llvm.call @__vox_count_threads(%arg1)
// CHECK: llvm.cond_br %arg0
// CHECK: %[[MESSAGE:.*]] = llvm.call @__vox_fail(%arg1)
// CHECK: llvm.call @snprintf(%[[MESSAGE]],
// CHECK-NEXT: llvm.return
llvm.func @checks(%holds: i1) {
  %threads = vox_rt.max_threads
  vox_rt.check %holds, "it has {}"(%threads)
  llvm.return
}

// The runtime's own functions take the context too. After each call that may fail, the entry asks.
// CHECK-LABEL: llvm.func @entry(%arg0: i1, %arg1: i64, %arg2: !llvm.ptr)
// CHECK: %[[MEMORY:.*]] = llvm.call @__vox_allocate(%arg2, %arg1,
// CHECK-NEXT: llvm.call @__vox_has_failed(%arg2)
// CHECK: llvm.call @__vox_enter(%arg2,
// CHECK-NEXT: llvm.call @__vox_has_failed(%arg2)
// CHECK: llvm.call @checks(%arg0, %arg2)
// CHECK-NEXT: llvm.call @__vox_leave(%arg2)
// CHECK-NEXT: llvm.call @__vox_has_failed(%arg2)
// CHECK: llvm.call @__vox_share(%arg2)
// CHECK: llvm.call @outlined()
// CHECK-NEXT: llvm.call @__vox_free(%arg2, %[[MEMORY]])
// CHECK-NOT: @exit
llvm.func @entry(%holds: i1, %bytes: i64) attributes {vox.entry} {
  %memory = llvm.call @_mlir_memref_to_llvm_alloc(%bytes) : (i64) -> !llvm.ptr
  llvm.call @checks(%holds) : (i1) -> ()
  llvm.call @__vox_share() : () -> ()
  llvm.call @outlined() : () -> ()
  llvm.call @_mlir_memref_to_llvm_free(%memory) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @_mlir_memref_to_llvm_alloc(i64) -> !llvm.ptr
llvm.func @_mlir_memref_to_llvm_free(!llvm.ptr)
llvm.func @__vox_share()
