// RUN: vox-opt %s --vox-fuse | FileCheck %s

#gather = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], vox.gather}
!t = tensor<1024xf32>

// The producer is computed at the position that is read, and the reader gets a buffer of its own.
// CHECK-LABEL: @one_read
// CHECK-NOT: linalg.generic
// CHECK: %[[BUFFER:.*]] = bufferization.alloc_tensor()
// CHECK: linalg.generic {{.*}} outs(%[[BUFFER]]
// CHECK: %[[AT:.*]] = arith.subi
// CHECK-NEXT: %[[ELEMENT:.*]] = tensor.extract %arg0[%[[AT]]]
// CHECK-NEXT: math.exp %[[ELEMENT]]
// CHECK-NOT: linalg.generic
func.func @one_read(%x: !t, %empty: !t) -> !t {
  %last = arith.constant 1023 : index
  %powers = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %x[%i] : !t
    %1 = math.exp %0 : f32
    linalg.yield %1 : f32
  } -> !t
  %y = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = arith.subi %last, %i : index
    %0 = tensor.extract %powers[%j] : !t
    linalg.yield %0 : f32
  } -> !t
  return %y : !t
}

// A copy is inlined however often it is read. The power would be computed eight times.
// CHECK-LABEL: @windows
// CHECK: %[[POWERS:.*]] = linalg.generic
// CHECK: math.exp
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
// CHECK: scf.for
// CHECK: tensor.extract %[[POWERS]]
// CHECK-NEXT: tensor.extract %arg0
// CHECK-NOT: math.exp
func.func @windows(%x: !t, %empty: !t, %start: f32, %shorter: tensor<1017xf32>) -> tensor<1017xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %powers = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %x[%i] : !t
    %1 = math.exp %0 : f32
    linalg.yield %1 : f32
  } -> !t
  %copy = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %x[%i] : !t
    linalg.yield %0 : f32
  } -> !t
  %y = linalg.generic #gather outs(%shorter : tensor<1017xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %sum = scf.for %tap = %c0 to %c8 step %c1 iter_args(%partial = %start) -> f32 {
      %at = arith.addi %i, %tap : index
      %0 = tensor.extract %powers[%at] : !t
      %1 = tensor.extract %copy[%at] : !t
      %next = math.fma %0, %1, %partial : f32
      scf.yield %next : f32
    }
    linalg.yield %sum : f32
  } -> tensor<1017xf32>
  return %y : tensor<1017xf32>
}

// A result has to be stored anyway, so its reader loads it.
// CHECK-LABEL: @stored
// CHECK: %[[POWERS:.*]] = linalg.generic
// CHECK: math.exp
// CHECK: linalg.generic
// CHECK: tensor.extract %[[POWERS]]
// CHECK-NOT: math.exp
func.func @stored(%x: !t, %empty: !t) -> (!t, !t) {
  %powers = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %x[%i] : !t
    %1 = math.exp %0 : f32
    linalg.yield %1 : f32
  } -> !t
  %negated = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %powers[%i] : !t
    %1 = arith.negf %0 : f32
    linalg.yield %1 : f32
  } -> !t
  return %powers, %negated : !t, !t
}
