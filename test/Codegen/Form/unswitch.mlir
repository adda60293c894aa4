// RUN: vox-opt %s --vox-unswitch | FileCheck %s

#gather = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], vox.gather}
!t = tensor<8xf32>

// The whole group is repeated, and both versions write one buffer.
// CHECK-LABEL: @invariant
// CHECK: %[[BUFFER:.*]] = bufferization.alloc_tensor
// CHECK: %[[RESULT:.*]] = scf.if %arg2
// CHECK-NEXT: linalg.generic
// CHECK: scf.if %true
// CHECK: linalg.generic {{.*}} outs(%[[BUFFER]]
// CHECK: } else {
// CHECK-NEXT: linalg.generic
// CHECK: scf.if %arg2
// CHECK: linalg.generic {{.*}} outs(%[[BUFFER]]
// CHECK: return %[[RESULT]]
func.func @invariant(%x: !t, %empty: !t, %isFull: i1) -> !t {
  %c0 = arith.constant 0 : index
  %spread = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %at = scf.if %isFull -> index {
      scf.yield %i : index
    } else {
      scf.yield %c0 : index
    }
    %0 = tensor.extract %x[%at] : !t
    linalg.yield %0 : f32
  } -> !t
  %powers = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %spread[%i] : !t
    %1 = math.exp %0 : f32
    linalg.yield %1 : f32
  } -> !t
  return %powers : !t
}

// CHECK-LABEL: @guard
// CHECK-NOT: scf.if
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
func.func @guard(%x: !t, %empty: !t, %size: index, %fill: f32) -> !t {
  %padded = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %isInside = arith.cmpi slt, %i, %size : index
    %0 = scf.if %isInside -> f32 {
      %1 = tensor.extract %x[%i] : !t
      scf.yield %1 : f32
    } else {
      scf.yield %fill : f32
    }
    linalg.yield %0 : f32
  } -> !t
  return %padded : !t
}
