// RUN: vox-opt %s --vox-emit-cpu --split-input-file --verify-diagnostics | FileCheck %s

// A ring of three rows, two steps that fill it, and vectors of 4 on any processor.
// CHECK-LABEL: @ring
// CHECK: %[[SCRATCH:.*]] = memref.alloc(%c1792)
// CHECK: %[[RING:.*]] = memref.view %[[SCRATCH]][%{{.*}}][%c192]
// CHECK: scf.for %{{.*}} = %c-2 to %c4094
// CHECK: %[[POWERS:.*]] = math.exp %{{.*}} : vector<4xf32>
// CHECK: vector.store %[[POWERS]], %[[RING]]
// CHECK-COUNT-2: vector.load %[[RING]]
// CHECK: arith.addf %{{.*}} : vector<4xf32>
// CHECK: memref.dealloc %[[SCRATCH]]
func.func @ring(%x: memref<4096x64xf32>, %y: memref<4094x64xf32>) {
  %c2 = arith.constant 2 : index
  vox_kernel.graph outs(%y : memref<4094x64xf32>) {
    %powers = vox_kernel.stage [] {
    ^bb0(%i: index, %j: index):
      %0 = memref.load %x[%i, %j] : memref<4096x64xf32>
      %1 = math.exp %0 : f32
      vox_kernel.yield %1 : f32
    } : tensor<4096x64xf32>
    %sums = vox_kernel.stage [] {
    ^bb0(%i: index, %j: index):
      %k = arith.addi %i, %c2 : index
      %0 = tensor.extract %powers[%i, %j] : tensor<4096x64xf32>
      %1 = tensor.extract %powers[%k, %j] : tensor<4096x64xf32>
      %2 = arith.addf %0, %1 : f32
      vox_kernel.yield %2 : f32
    } : tensor<4094x64xf32>
    vox_kernel.yield %sums : tensor<4094x64xf32>
  } schedule [#vox_kernel.sweep<order = [0, 1], tile = [0, 0], step = [1, 0], stages = [
      <stage = 0, store = ring, vectors = [<run = [1], lanes = 4, groups = [4]>]>,
      <stage = 1, store = memory, vectors = [<run = [1], lanes = 4, groups = [4]>]>]>]
  return
}

// -----

func.func @no_schedule(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @+1 {{has no schedule}}
  vox_kernel.graph outs(%y : memref<64xf32>) {
    %stage = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = memref.load %x[%i] : memref<64xf32>
      vox_kernel.yield %0 : f32
    } : tensor<64xf32>
    vox_kernel.yield %stage : tensor<64xf32>
  }
  return
}

// -----

func.func @no_product(%x: memref<64xf32>, %y: memref<64xf32>) {
  // expected-error @+1 {{can't give stage 0 blocks, because it is no product}}
  vox_kernel.graph outs(%y : memref<64xf32>) {
    %stage = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = memref.load %x[%i] : memref<64xf32>
      vox_kernel.yield %0 : f32
    } : tensor<64xf32>
    vox_kernel.yield %stage : tensor<64xf32>
  } schedule [#vox_kernel.sweep<order = [0], tile = [0], step = [0], stages = [
      <stage = 0, store = memory, blocks = <rows = 1, lanes = 4, depth = 8>>]>]
  return
}

// -----

// Two windows of three load four rows, and each is added as soon as it is there.
// CHECK-LABEL: @jammed
// CHECK: %[[A:.*]] = vector.load
// CHECK-NEXT: %[[ONLY_A:.*]] = arith.addf %cst{{.*}}, %[[A]]
// CHECK: %[[B:.*]] = vector.load
// CHECK-NEXT: %[[AB:.*]] = arith.addf %[[ONLY_A]], %[[B]]
// CHECK: %[[C:.*]] = vector.load
// CHECK-DAG: %[[FIRST:.*]] = arith.addf %[[AB]], %[[C]]
// CHECK-DAG: %[[ONLY_B:.*]] = arith.addf %cst{{.*}}, %[[B]]
// CHECK-DAG: %[[BC:.*]] = arith.addf %[[ONLY_B]], %[[C]]
// CHECK: %[[D:.*]] = vector.load
// CHECK-NEXT: %[[SECOND:.*]] = arith.addf %[[BC]], %[[D]]
// CHECK-NOT: vector.load
// CHECK: memref.prefetch {{.*}}, write
// CHECK: vector.store %[[FIRST]]
// CHECK: vector.store %[[SECOND]]
func.func @jammed(%x: memref<66x64xf32>, %y: memref<64x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant -0.0 : f32
  vox_kernel.graph outs(%y : memref<64x64xf32>) {
    %stage = vox_kernel.stage [] {
    ^bb0(%i: index, %j: index):
      %sum = scf.for %tap = %c0 to %c3 step %c1 iter_args(%partial = %zero) -> f32 {
        %k = arith.addi %i, %tap : index
        %term = memref.load %x[%k, %j] : memref<66x64xf32>
        %next = arith.addf %partial, %term : f32
        scf.yield %next : f32
      }
      vox_kernel.yield %sum : f32
    } : tensor<64x64xf32>
    vox_kernel.yield %stage : tensor<64x64xf32>
  } schedule [#vox_kernel.sweep<order = [0, 1], tile = [0, 0], step = [0, 0], stages = [
      <stage = 0, store = memory, claim = 1024,
       vectors = [<run = [1], lanes = 4, groups = [4], unroll = 1, jam = 2, across = 0>]>]>]
  return
}
