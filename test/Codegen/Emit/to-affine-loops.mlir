// RUN: vox-opt %s --vox-to-affine-loops --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=memref.copy

// CHECK-LABEL: @window
// CHECK: affine.for %[[I:.*]] = 0 to 6
// CHECK-NEXT: affine.for %[[TAP:.*]] = 0 to 3
// CHECK-NEXT: %[[AT:.*]] = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%[[I]], %[[TAP]])
// CHECK-NEXT: affine.load %arg0[%[[AT]]]
// CHECK: affine.store %{{.*}}, %arg2
func.func @window(%x: memref<8xf32>, %w: memref<3xf32>, %y: memref<6xf32>) {
  linalg.conv_1d ins(%x, %w : memref<8xf32>, memref<3xf32>) outs(%y : memref<6xf32>)
  return
}

// CHECK-LABEL: @strided_copy
// CHECK: %[[SIZE:.*]] = memref.dim
// CHECK: affine.for %{{.*}} = {{.*}} to {{.*}}%[[SIZE]]
func.func @strided_copy(%x: memref<?xf32, strided<[2]>>, %y: memref<?xf32>) {
  memref.copy %x, %y : memref<?xf32, strided<[2]>> to memref<?xf32>
  return
}

// Inside a region, only a static size can bound an affine loop.
// CHECK-LABEL: @in_a_branch
// CHECK: scf.for
// CHECK: memref.store %arg1, %arg2
// CHECK: affine.for %{{.*}} = 0 to 8
func.func @in_a_branch(%flag: i1, %value: f32, %dynamic: memref<?xf32>, %static: memref<8xf32>) {
  scf.if %flag {
    linalg.fill ins(%value : f32) outs(%dynamic : memref<?xf32>)
    linalg.fill ins(%value : f32) outs(%static : memref<8xf32>)
  }
  return
}
