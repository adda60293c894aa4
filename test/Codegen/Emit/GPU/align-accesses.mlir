// RUN: vox-opt %s --vox-align-accesses | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: @unknown_buffer
  // CHECK: memref.extract_aligned_pointer_as_index %arg0
  // CHECK: scf.if
  // CHECK-NEXT: vector.store %arg2, %arg0[%arg1] {alignment = 16 : i64}
  // CHECK-NEXT: else
  // CHECK-COUNT-4: memref.store
  gpu.func @unknown_buffer(%y: memref<?xf32>, %i: index, %values: vector<4xf32>) {
    vector.store %values, %y[%i] : memref<?xf32>, vector<4xf32>
    gpu.return
  }

  // CHECK-LABEL: @aligned_buffer
  // CHECK-NOT: memref.extract_aligned_pointer_as_index
  // CHECK: %[[REST:.*]] = arith.andi %arg1, %c3
  // CHECK: %[[IS_ALIGNED:.*]] = arith.cmpi eq, %[[REST]], %c0
  // CHECK: scf.if %[[IS_ALIGNED]]
  // CHECK-NEXT: vector.load {{.*}} {alignment = 8 : i64}
  // CHECK: else
  // CHECK-COUNT-4: memref.load
  // CHECK-NEXT: vector.from_elements
  gpu.func @aligned_buffer(%x: memref<?xf16>, %i: index) -> vector<4xf16> {
    %0 = memref.assume_alignment %x, 16 : memref<?xf16>
    %1 = vector.load %0[%i] : memref<?xf16>, vector<4xf16>
    gpu.return %1 : vector<4xf16>
  }

  // CHECK-LABEL: @stated
  // CHECK-NEXT: vector.load
  // CHECK-NEXT: gpu.return
  gpu.func @stated(%x: memref<?xf32>, %i: index) -> vector<4xf32> {
    %0 = vector.load %x[%i] {alignment = 16} : memref<?xf32>, vector<4xf32>
    gpu.return %0 : vector<4xf32>
  }
}
