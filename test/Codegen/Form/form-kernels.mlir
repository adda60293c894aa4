// RUN: vox-opt %s --vox-form-kernels --split-input-file --verify-diagnostics | FileCheck %s

#gather = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], vox.gather}

// The buffer between the stages goes, and the function's schedule is handed over.
// CHECK-LABEL: @two_stages
// CHECK-NOT: memref.alloc
// CHECK: vox_kernel.graph outs(%arg1 : memref<64xf32>)
// CHECK: %[[FIRST:.*]] = vox_kernel.stage
// CHECK: memref.load %arg0
// CHECK: %[[SECOND:.*]] = vox_kernel.stage
// CHECK: tensor.extract %[[FIRST]]
// CHECK: vox_kernel.yield %[[SECOND]]
// CHECK-NEXT: schedule [#vox_kernel.sweep<order = [0], tile = [16]
// CHECK-NOT: memref.dealloc
func.func @two_stages(%x: memref<64xf32>, %y: memref<64xf32>) attributes {vox_kernel.schedules = [[
    #vox_kernel.sweep<order = [0], tile = [16], step = [0],
                      stages = [<stage = 0, store = step>, <stage = 1, store = memory>]>]]} {
  %between = memref.alloc() : memref<64xf32>
  linalg.generic #gather outs(%between : memref<64xf32>) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %0 = memref.load %x[%i] : memref<64xf32>
    linalg.yield %0 : f32
  }
  linalg.generic #gather outs(%y : memref<64xf32>) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %0 = memref.load %between[%i] : memref<64xf32>
    linalg.yield %0 : f32
  }
  memref.dealloc %between : memref<64xf32>
  return
}

// The second copy overwrites what the first reads.
// CHECK-LABEL: @copies
// CHECK-COUNT-2: vox_kernel.graph
func.func @copies(%x: memref<?xf32>, %y: memref<?xf32>, %z: memref<?xf32>) {
  memref.copy %x, %y : memref<?xf32> to memref<?xf32>
  memref.copy %z, %x : memref<?xf32> to memref<?xf32>
  return
}

// -----

// expected-error @+1 {{the function has 0 kernels, but 1 schedules}}
func.func @no_kernel() attributes {vox_kernel.schedules = [[]]} {
  return
}
