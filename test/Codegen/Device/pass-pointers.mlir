// RUN: vox-opt %s --vox-pass-pointers --split-input-file --verify-diagnostics | FileCheck %s

module attributes {gpu.container_module} {
  // CHECK-LABEL: func.func @bare
  // CHECK: %[[POINTER:.*]] = llvm.inttoptr
  // CHECK: gpu.launch_func {{.*}} args(%[[POINTER]] : !llvm.ptr, %arg1 : index)
  // CHECK: gpu.func @clear(%{{.*}}: !llvm.ptr, %{{.*}}: index)
  // CHECK: %[[BUFFER:.*]] = builtin.unrealized_conversion_cast {{.*}} to memref<?xindex>
  // CHECK: memref.store %{{.*}}, %[[BUFFER]]
  func.func @bare(%buffer: memref<?xindex>, %n: index) {
    gpu.launch_func @kernels::@clear blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%buffer : memref<?xindex>, %n : index)
    return
  }
  gpu.module @kernels {
    gpu.func @clear(%buffer: memref<?xindex>, %n: index) kernel {
      memref.store %n, %buffer[%n] : memref<?xindex>
      gpu.return
    }
  }
}

// -----

module attributes {gpu.container_module} {
  // CHECK-LABEL: func.func @spilled
  // CHECK: %[[TABLE:.*]] = memref.alloc() {vox.device} : memref<3xi64>
  // CHECK: arith.bitcast %{{.*}} : f16 to i16
  // CHECK: vox_rt.transfer {{.*}} to %[[TABLE]]{{.*}} {toDevice}
  // CHECK: gpu.launch_func {{.*}} args(%arg0 : !llvm.array<255 x i64>, %{{.*}} : !llvm.ptr, %{{[^ ]*}} : !llvm.ptr)
  // CHECK: memref.dealloc %[[TABLE]]
  // CHECK: gpu.func @store(
  // CHECK: arith.bitcast %{{.*}} : i16 to f16
  // CHECK: llvm.inttoptr %{{.*}} : i64 to !llvm.ptr<1>
  func.func @spilled(%wide: !llvm.array<255 x i64>, %buffer: memref<?xf16>, %x: f16, %n: index) {
    gpu.launch_func @kernels::@store blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%wide : !llvm.array<255 x i64>, %buffer : memref<?xf16>, %x : f16, %n : index, %buffer : memref<?xf16>)
    return
  }
  gpu.module @kernels {
    gpu.func @store(%wide: !llvm.array<255 x i64>, %first: memref<?xf16>, %x: f16, %n: index, %last: memref<?xf16>) kernel {
      memref.store %x, %last[%n] : memref<?xf16>
      gpu.return
    }
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{parameters take more than CUDA's 4096 bytes}}
  gpu.func @huge(%wide: vector<1024xi64>) kernel { gpu.return }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{a kernel takes flat buffers, and not 'memref<2x2xf32>'}}
  gpu.func @matrix(%buffer: memref<2x2xf32>) kernel { gpu.return }
}

// -----

gpu.module @kernels {
  gpu.func @measure(%buffer: memref<?xf32>, %n: index) kernel {
    // expected-error @+1 {{a kernel doesn't know the sizes of its buffers}}
    %size = memref.dim %buffer, %n : memref<?xf32>
    gpu.return
  }
}
