// RUN: vox-opt %s --vox-to-gather-form --canonicalize --vox-unswitch --canonicalize | FileCheck %s

// CHECK: %[[BUFFER:.*]] = bufferization.alloc_tensor
// CHECK: scf.if %arg1
// CHECK-NEXT: linalg.generic {{.*}} outs(%[[BUFFER]]
// CHECK-NOT: scf.if
// CHECK: } else {
// CHECK-NEXT: linalg.generic {{.*}} outs(%[[BUFFER]]
func.func @main(%x: tensor<8xf32>, %forward: i1) -> tensor<8xf32> {
  %last = arith.constant 7 : index
  %0 = tensor.generate {
  ^bb0(%i: index):
    %1 = scf.if %forward -> f32 {
      %2 = tensor.extract %x[%i] : tensor<8xf32>
      scf.yield %2 : f32
    } else {
      %j = arith.subi %last, %i : index
      %2 = tensor.extract %x[%j] : tensor<8xf32>
      scf.yield %2 : f32
    }
    tensor.yield %1 : f32
  } : tensor<8xf32>
  return %0 : tensor<8xf32>
}
