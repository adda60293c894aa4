// RUN: vox-opt %s --vox-split-reductions | FileCheck %s

#gather = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], vox.gather}

// The new dimension goes before the columns, so that neighbours read neighbours. Each round leaves
// a thread eight terms.
// CHECK-LABEL: @columns
// CHECK: %[[FIRST:.*]] = linalg.generic {{.*}} tensor<64x32xf32>) attrs = {vox.gather}
// CHECK: %[[PART:.*]] = linalg.index 0
// CHECK: scf.for %[[K:.*]] = %c0{{.*}} to %c8{{[_ ]}}
// CHECK: %[[START:.*]] = arith.muli %[[K]], %c64
// CHECK: %[[ROW:.*]] = arith.addi %[[START]], %[[PART]]
// CHECK: tensor.extract %arg0[%[[ROW]],
// CHECK: %[[SECOND:.*]] = linalg.generic {{.*}} tensor<8x32xf32>)
// CHECK: tensor.extract %[[FIRST]]
// CHECK: linalg.generic {{.*}} outs(%arg1
// CHECK: scf.for {{.*}} to %c8{{.*}} iter_args(%{{.*}} = %arg2)
// CHECK: tensor.extract %[[SECOND]]
func.func @columns(%x: tensor<512x32xf32>, %empty: tensor<32xf32>, %start: f32) -> tensor<32xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c512 = arith.constant 512 : index
  %y = linalg.generic #gather outs(%empty : tensor<32xf32>) {
  ^bb0(%out: f32):
    %j = linalg.index 0 : index
    %result = scf.for %i = %c0 to %c512 step %c1 iter_args(%partial = %start) -> f32 {
      %term = tensor.extract %x[%i, %j] : tensor<512x32xf32>
      %next = arith.addf %partial, %term : f32
      scf.yield %next : f32
    }
    linalg.yield %result : f32
  } -> tensor<32xf32>
  return %y : tensor<32xf32>
}

// A warp takes each row.
// CHECK-LABEL: @rows
// CHECK-NOT: alloc_tensor
// CHECK: scf.for {{.*}} to %c512
func.func @rows(%x: tensor<32x512xf32>, %empty: tensor<32xf32>, %start: f32) -> tensor<32xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c512 = arith.constant 512 : index
  %y = linalg.generic #gather outs(%empty : tensor<32xf32>) {
  ^bb0(%out: f32):
    %j = linalg.index 0 : index
    %result = scf.for %i = %c0 to %c512 step %c1 iter_args(%partial = %start) -> f32 {
      %term = tensor.extract %x[%j, %i] : tensor<32x512xf32>
      %next = arith.addf %partial, %term : f32
      scf.yield %next : f32
    }
    linalg.yield %result : f32
  } -> tensor<32xf32>
  return %y : tensor<32xf32>
}

// CHECK-LABEL: @rows_too_long_for_a_warp
// CHECK: linalg.generic {{.*}} tensor<2x512xf32>)
// CHECK: linalg.generic {{.*}} outs(%arg1
// CHECK: scf.for {{.*}} to %c512
func.func @rows_too_long_for_a_warp(%x: tensor<2x4096xf32>, %empty: tensor<2xf32>, %start: f32) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4096 = arith.constant 4096 : index
  %y = linalg.generic #gather outs(%empty : tensor<2xf32>) {
  ^bb0(%out: f32):
    %j = linalg.index 0 : index
    %result = scf.for %i = %c0 to %c4096 step %c1 iter_args(%partial = %start) -> f32 {
      %term = tensor.extract %x[%j, %i] : tensor<2x4096xf32>
      %next = arith.addf %partial, %term : f32
      scf.yield %next : f32
    }
    linalg.yield %result : f32
  } -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @not_associative
// CHECK-NOT: alloc_tensor
// CHECK: scf.for {{.*}} to %c512
func.func @not_associative(%x: tensor<512x32xf32>, %empty: tensor<32xf32>, %start: f32) -> tensor<32xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c512 = arith.constant 512 : index
  %y = linalg.generic #gather outs(%empty : tensor<32xf32>) {
  ^bb0(%out: f32):
    %j = linalg.index 0 : index
    %result = scf.for %i = %c0 to %c512 step %c1 iter_args(%partial = %start) -> f32 {
      %term = tensor.extract %x[%i, %j] : tensor<512x32xf32>
      %next = arith.subf %partial, %term : f32
      scf.yield %next : f32
    }
    linalg.yield %result : f32
  } -> tensor<32xf32>
  return %y : tensor<32xf32>
}
