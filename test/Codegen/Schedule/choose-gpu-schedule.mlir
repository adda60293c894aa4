// RUN: vox-opt %s --vox-choose-gpu-schedule | FileCheck %s

// One sweep has both stages, and the first stays in shared memory.
// CHECK-LABEL: @chosen
// CHECK: schedule [#vox_kernel.sweep<order = [0, 1], {{.*}} step = [0, 0], stages = [<stage = 0, store = step{{.*}}<stage = 1, store = memory
func.func @chosen(%x: memref<65536x64xf32>, %y: memref<65534x64xf32>) {
  %c2 = arith.constant 2 : index
  vox_kernel.graph outs(%y : memref<65534x64xf32>) {
    %powers = vox_kernel.stage [] {
    ^bb0(%i: index, %j: index):
      %0 = memref.load %x[%i, %j] : memref<65536x64xf32>
      %1 = math.exp %0 : f32
      vox_kernel.yield %1 : f32
    } : tensor<65536x64xf32>
    %sums = vox_kernel.stage [] {
    ^bb0(%i: index, %j: index):
      %k = arith.addi %i, %c2 : index
      %0 = tensor.extract %powers[%i, %j] : tensor<65536x64xf32>
      %1 = tensor.extract %powers[%k, %j] : tensor<65536x64xf32>
      %2 = arith.addf %0, %1 : f32
      vox_kernel.yield %2 : f32
    } : tensor<65534x64xf32>
    vox_kernel.yield %sums : tensor<65534x64xf32>
  }
  return
}

// CHECK-LABEL: @kept
// CHECK: schedule [#vox_kernel.sweep<order = [0, 1], tile = [7, 5], step = [0, 0], stages = [<stage = 0, store = step>, <stage = 1, store = memory>]>]
func.func @kept(%x: memref<4096x64xf32>, %y: memref<4094x64xf32>) {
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
  } schedule [#vox_kernel.sweep<order = [0, 1], tile = [7, 5], step = [0, 0], stages = [
      <stage = 0, store = step>, <stage = 1, store = memory>]>]
  return
}
