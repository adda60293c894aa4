// RUN: vox-opt %s --vox-invert-counts='triple=x86_64-linux-gnu cpu=x86-64-v3' | FileCheck %s
// RUN: vox-opt %s --vox-invert-counts='triple=x86_64-linux-gnu cpu=x86-64-v2' | not grep math.fma
// RUN: vox-opt %s --vox-invert-counts='triple=x86_64-linux-gnu cpu=x86-64-v2 gpu' | FileCheck %s

// CHECK-LABEL: @quotients
// CHECK: %[[SUM:.*]] = scf.for
// CHECK: %[[LOW:.*]] = arith.mulf %[[SUM]]
// CHECK-NEXT: %[[MEAN:.*]] = math.fma %[[SUM]], %{{.*}}, %[[LOW]]
// CHECK-NEXT: arith.divf %[[MEAN]], %arg2
// CHECK-NEXT: arith.divf %[[SUM]], %arg2
// CHECK-NEXT: arith.divf %[[SUM]], %cst
// CHECK-NEXT: arith.divf %arg2, %cst
func.func @quotients(%x: memref<66x64xf32>, %y: memref<64x64xf32>, %any: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant -0.0 : f32
  %three = arith.constant 3.0 : f32
  %tenth = arith.constant 0.1 : f32
  vox_kernel.graph outs(%y : memref<64x64xf32>) {
    %stage = vox_kernel.stage [] {
    ^bb0(%i: index, %j: index):
      %sum = scf.for %tap = %c0 to %c3 step %c1 iter_args(%partial = %zero) -> f32 {
        %k = arith.addi %i, %tap : index
        %term = memref.load %x[%k, %j] : memref<66x64xf32>
        %next = arith.addf %partial, %term : f32
        scf.yield %next : f32
      }
      %mean = arith.divf %sum, %three : f32
      // None of these is both of a sum and by a whole number.
      %0 = arith.divf %mean, %any : f32
      %1 = arith.divf %sum, %any : f32
      %2 = arith.divf %sum, %tenth : f32
      %3 = arith.divf %any, %three : f32
      %4 = arith.addf %0, %1 : f32
      %5 = arith.addf %2, %3 : f32
      %6 = arith.addf %4, %5 : f32
      vox_kernel.yield %6 : f32
    } : tensor<64x64xf32>
    vox_kernel.yield %stage : tensor<64x64xf32>
  }
  return
}
