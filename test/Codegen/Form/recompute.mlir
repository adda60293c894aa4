// RUN: vox-opt %s --vox-recompute | FileCheck %s

#gather = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], vox.gather}
!t = tensor<100000xf32>

// Windows of bytes are needed before a sum of all, and after it.
// CHECK-LABEL: @smaller_input
// CHECK: %[[AGAIN:.*]] = linalg.generic
// CHECK: tensor.extract %arg0
// CHECK: %[[WINDOWS:.*]] = linalg.generic
// CHECK: tensor.extract %arg0
// CHECK: %[[TOTAL:.*]] = linalg.generic
// CHECK: tensor.extract %[[WINDOWS]]
// CHECK: linalg.generic
// CHECK: tensor.extract %[[AGAIN]]
// CHECK: tensor.extract %[[TOTAL]]
func.func @smaller_input(%x: tensor<100002xi8>, %empty: !t, %one: tensor<1xf32>, %start: f32) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %size = arith.constant 100000 : index
  %windows = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %sum = scf.for %tap = %c0 to %c3 step %c1 iter_args(%partial = %start) -> f32 {
      %at = arith.addi %i, %tap : index
      %0 = tensor.extract %x[%at] : tensor<100002xi8>
      %1 = arith.uitofp %0 : i8 to f32
      %next = arith.addf %partial, %1 : f32
      scf.yield %next : f32
    }
    linalg.yield %sum : f32
  } -> !t
  %total = linalg.generic #gather outs(%one : tensor<1xf32>) {
  ^bb0(%out: f32):
    %sum = scf.for %i = %c0 to %size step %c1 iter_args(%partial = %start) -> f32 {
      %0 = tensor.extract %windows[%i] : !t
      %next = arith.addf %partial, %0 : f32
      scf.yield %next : f32
    }
    linalg.yield %sum : f32
  } -> tensor<1xf32>
  %y = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %windows[%i] : !t
    %1 = tensor.extract %total[%c0] : tensor<1xf32>
    %2 = arith.divf %0, %1 : f32
    linalg.yield %2 : f32
  } -> !t
  return %y : !t
}

// The windows are no more to keep than the input is to read again.
// CHECK-LABEL: @input_as_large
// CHECK: tensor.extract %arg0
// CHECK-NOT: tensor.extract %arg0
func.func @input_as_large(%x: tensor<100002xi32>, %empty: !t, %one: tensor<1xf32>, %start: f32) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %size = arith.constant 100000 : index
  %windows = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %sum = scf.for %tap = %c0 to %c3 step %c1 iter_args(%partial = %start) -> f32 {
      %at = arith.addi %i, %tap : index
      %0 = tensor.extract %x[%at] : tensor<100002xi32>
      %1 = arith.uitofp %0 : i32 to f32
      %next = arith.addf %partial, %1 : f32
      scf.yield %next : f32
    }
    linalg.yield %sum : f32
  } -> !t
  %total = linalg.generic #gather outs(%one : tensor<1xf32>) {
  ^bb0(%out: f32):
    %sum = scf.for %i = %c0 to %size step %c1 iter_args(%partial = %start) -> f32 {
      %0 = tensor.extract %windows[%i] : !t
      %next = arith.addf %partial, %0 : f32
      scf.yield %next : f32
    }
    linalg.yield %sum : f32
  } -> tensor<1xf32>
  %y = linalg.generic #gather outs(%empty : !t) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %0 = tensor.extract %windows[%i] : !t
    %1 = tensor.extract %total[%c0] : tensor<1xf32>
    %2 = arith.divf %0, %1 : f32
    linalg.yield %2 : f32
  } -> !t
  return %y : !t
}
