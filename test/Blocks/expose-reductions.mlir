// RUN: vox-opt %s --vox-expose-reductions --mlir-print-local-scope | FileCheck %s

#gather = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], vox.gather}

// The terms keep the order of the source, and the initial value is added once.
// CHECK-LABEL: @columns
// CHECK: %[[TERMS:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<100x8xf32>) {{.*}}vox.gather
// CHECK-NOT: scf.for
// CHECK: arith.mulf
// CHECK: %[[TOTAL:.*]] = linalg.generic {{.*}} -> (d1, d0)>, {{.*}} -> (d0)>]{{.*}}"reduction"]} ins(%[[TERMS]]
// CHECK: vox.gather
// CHECK-NOT: scf.for
// CHECK: %[[INITIAL:.*]] = tensor.extract %arg1
// CHECK: %[[SUM:.*]] = tensor.extract %[[TOTAL]]
// CHECK: arith.addf %[[INITIAL]], %[[SUM]]
func.func @columns(%x: tensor<100x8xf32>, %initial: tensor<8xf32>) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %empty = tensor.empty() : tensor<8xf32>
  %0 = linalg.generic #gather outs(%empty : tensor<8xf32>) {
  ^bb0(%out: f32):
    %j = linalg.index 0 : index
    %start = tensor.extract %initial[%j] : tensor<8xf32>
    %sum = scf.for %i = %c0 to %c100 step %c1 iter_args(%partial = %start) -> f32 {
      %element = tensor.extract %x[%i, %j] : tensor<100x8xf32>
      %square = arith.mulf %element, %element : f32
      %next = arith.addf %partial, %square : f32
      scf.yield %next : f32
    }
    linalg.yield %sum : f32
  } -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// The outputs go further than the taps.
// CHECK-LABEL: @window
// CHECK-NOT: "reduction"
// CHECK: scf.for
func.func @window(%x: tensor<139xf32>, %w: tensor<40xf32>, %start: f32) -> tensor<100xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %empty = tensor.empty() : tensor<100xf32>
  %0 = linalg.generic #gather outs(%empty : tensor<100xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %sum = scf.for %tap = %c0 to %c40 step %c1 iter_args(%partial = %start) -> f32 {
      %at = arith.addi %i, %tap : index
      %element = tensor.extract %x[%at] : tensor<139xf32>
      %weight = tensor.extract %w[%tap] : tensor<40xf32>
      %term = arith.mulf %element, %weight : f32
      %next = arith.addf %partial, %term : f32
      scf.yield %next : f32
    }
    linalg.yield %sum : f32
  } -> tensor<100xf32>
  return %0 : tensor<100xf32>
}

// CHECK-LABEL: @not_associative
// CHECK-NOT: "reduction"
// CHECK: scf.for
func.func @not_associative(%x: tensor<100xf32>, %start: f32) -> tensor<1xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %empty = tensor.empty() : tensor<1xf32>
  %0 = linalg.generic #gather outs(%empty : tensor<1xf32>) {
  ^bb0(%out: f32):
    %rest = scf.for %i = %c0 to %c100 step %c1 iter_args(%partial = %start) -> f32 {
      %element = tensor.extract %x[%i] : tensor<100xf32>
      %next = arith.subf %partial, %element : f32
      scf.yield %next : f32
    }
    linalg.yield %rest : f32
  } -> tensor<1xf32>
  return %0 : tensor<1xf32>
}
