// RUN: vox-opt %s --vox-merge-siblings | FileCheck %s

#gather = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], vox.gather}
!t = tensor<64xf32>

// Both moments come from one loop, which loads each tap once.
// CHECK-LABEL: @moments
// CHECK: %[[BOTH:.*]]:2 = linalg.generic
// CHECK: %[[SUMS:.*]]:2 = scf.for
// CHECK: %[[TAP:.*]] = tensor.extract %arg0
// CHECK-NOT: {{scf.for|tensor.extract}}
// CHECK: math.fma %[[TAP]], %[[TAP]]
// CHECK-NOT: {{scf.for|tensor.extract}}
// CHECK: linalg.yield %[[SUMS]]#0, %[[SUMS]]#1
// CHECK-NOT: linalg.generic
// CHECK: return %[[BOTH]]#0, %[[BOTH]]#1
func.func @moments(%x: tensor<68xf32>, %empty: !t, %start: f32) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %sums = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %sum = scf.for %tap = %c0 to %c5 step %c1 iter_args(%partial = %start) -> f32 {
      %at = arith.addi %i, %tap : index
      %0 = tensor.extract %x[%at] : tensor<68xf32>
      %next = arith.addf %partial, %0 : f32
      scf.yield %next : f32
    }
    linalg.yield %sum : f32
  } -> !t
  %squares = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %sum = scf.for %tap = %c0 to %c5 step %c1 iter_args(%partial = %start) -> f32 {
      %at = arith.addi %i, %tap : index
      %0 = tensor.extract %x[%at] : tensor<68xf32>
      %next = math.fma %0, %0, %partial : f32
      scf.yield %next : f32
    }
    linalg.yield %sum : f32
  } -> !t
  return %sums, %squares : !t, !t
}

// CHECK-LABEL: @read_in_place
// CHECK: :2 = linalg.generic
// CHECK: %[[POWER:.*]] = math.exp
// CHECK-NEXT: arith.negf %[[POWER]]
// CHECK-NOT: linalg.generic
func.func @read_in_place(%x: !t, %empty: !t) -> (!t, !t) {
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

// The reader needs an element that the shared loop wouldn't have reached.
// CHECK-LABEL: @read_elsewhere
// CHECK-COUNT-2: linalg.generic
func.func @read_elsewhere(%x: !t, %empty: !t) -> (!t, !t) {
  %last = arith.constant 63 : index
  %powers = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %x[%i] : !t
    %1 = math.exp %0 : f32
    linalg.yield %1 : f32
  } -> !t
  %reversed = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = arith.subi %last, %i : index
    %0 = tensor.extract %powers[%j] : !t
    linalg.yield %0 : f32
  } -> !t
  return %powers, %reversed : !t, !t
}

// CHECK-LABEL: @strangers
// CHECK-COUNT-2: linalg.generic
func.func @strangers(%x: !t, %y: !t, %empty: !t) -> (!t, !t) {
  %first = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %x[%i] : !t
    %1 = math.exp %0 : f32
    linalg.yield %1 : f32
  } -> !t
  %second = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %y[%i] : !t
    %1 = math.exp %0 : f32
    linalg.yield %1 : f32
  } -> !t
  return %first, %second : !t, !t
}
