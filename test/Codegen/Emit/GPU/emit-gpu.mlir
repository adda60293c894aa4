// RUN: vox-opt %s --vox-emit-gpu --split-input-file --verify-diagnostics | FileCheck %s

// A tile of 8 rows takes 10 of the first stage.
// CHECK-LABEL: @tiles
// CHECK: gpu.launch_func {{.*}} blocks in (%c512, {{.*}} dynamic_shared_memory_size %c2560_i32
// CHECK: gpu.func
// CHECK: math.exp
// CHECK: gpu.barrier
// CHECK: arith.addf
func.func @tiles(%x: memref<4096x64xf32>, %y: memref<4094x64xf32>) {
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
  } schedule [#vox_kernel.sweep<order = [0, 1], tile = [8, 0], step = [0, 0], stages = [
      <stage = 0, store = step>, <stage = 1, store = memory>]>]
  return
}

// -----

// Each thread has a column. The loop carries two older rows, and the one that it has loaded ahead.
// CHECK-LABEL: @march
// CHECK: gpu.launch_func {{.*}} dynamic_shared_memory_size %c0_i32
// CHECK: gpu.func
// CHECK: scf.for {{.*}} -> (f32, f32, f32)
// CHECK: math.exp
// CHECK-NOT: {{math.exp|gpu.barrier}}
// CHECK: gpu.return
func.func @march(%x: memref<4096x64xf32>, %y: memref<4094x64xf32>) {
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
      <stage = 0, store = ring>, <stage = 1, store = memory>]>]
  return
}

// -----

func.func @long_steps(%x: memref<4096x64xf32>, %y: memref<4094x64xf32>) {
  %c2 = arith.constant 2 : index
  vox_kernel.graph outs(%y : memref<4094x64xf32>) {
    %powers = vox_kernel.stage [] {
    ^bb0(%i: index, %j: index):
      %0 = memref.load %x[%i, %j] : memref<4096x64xf32>
      %1 = math.exp %0 : f32
      vox_kernel.yield %1 : f32
    } : tensor<4096x64xf32>
    // expected-error @+1 {{on a GPU, a sweep has no steps, or steps of 1 along one dimension}}
    %sums = vox_kernel.stage [] {
    ^bb0(%i: index, %j: index):
      %k = arith.addi %i, %c2 : index
      %0 = tensor.extract %powers[%i, %j] : tensor<4096x64xf32>
      %1 = tensor.extract %powers[%k, %j] : tensor<4096x64xf32>
      %2 = arith.addf %0, %1 : f32
      vox_kernel.yield %2 : f32
    } : tensor<4094x64xf32>
    vox_kernel.yield %sums : tensor<4094x64xf32>
  } schedule [#vox_kernel.sweep<order = [0, 1], tile = [0, 0], step = [2, 0], stages = [
      <stage = 0, store = step>, <stage = 1, store = memory>]>]
  return
}

// -----

func.func @large_tiles(%x: memref<4096x64xf32>, %y: memref<4094x64xf32>) {
  %c2 = arith.constant 2 : index
  vox_kernel.graph outs(%y : memref<4094x64xf32>) {
    %powers = vox_kernel.stage [] {
    ^bb0(%i: index, %j: index):
      %0 = memref.load %x[%i, %j] : memref<4096x64xf32>
      %1 = math.exp %0 : f32
      vox_kernel.yield %1 : f32
    } : tensor<4096x64xf32>
    // expected-error @+1 {{on a GPU, a sweep without steps reads none of its stages in memory, and keeps the others in 49152 bytes}}
    %sums = vox_kernel.stage [] {
    ^bb0(%i: index, %j: index):
      %k = arith.addi %i, %c2 : index
      %0 = tensor.extract %powers[%i, %j] : tensor<4096x64xf32>
      %1 = tensor.extract %powers[%k, %j] : tensor<4096x64xf32>
      %2 = arith.addf %0, %1 : f32
      vox_kernel.yield %2 : f32
    } : tensor<4094x64xf32>
    vox_kernel.yield %sums : tensor<4094x64xf32>
  } schedule [#vox_kernel.sweep<order = [0, 1], tile = [1024, 0], step = [0, 0], stages = [
      <stage = 0, store = step>, <stage = 1, store = memory>]>]
  return
}
