// RUN: vox-opt %s --vox-cut-blocks=axes=0 --split-input-file --verify-diagnostics | FileCheck %s

#gather = {indexing_maps = [affine_map<(i, j) -> (i, j)>],
           iterator_types = ["parallel", "parallel"], vox.gather}

// The entry goes. The regions need no elements, and the axis that isn't cut keeps its size.
// CHECK-NOT: @shift(
// CHECK-LABEL: @shift_sweep0_regions(
// CHECK-SAME: %arg0: tensor<2xi64> {vox.host}, %arg1: tensor<1x2xi64> {vox.host})
// CHECK-SAME: -> (tensor<1x2xi64>, tensor<2x2xi64>, tensor<2x2xi64>)
// CHECK: vox_rt.check %{{.*}}, "size 0 of argument 0 must be 1000, but is {}"
// CHECK-NOT: linalg.generic
// CHECK-LABEL: @shift_sweep0(
// CHECK-SAME: %[[ORIGINS:[^ ]*]]: tensor<2xi64> {vox.host}, %[[REGION:[^ ]*]]: tensor<?x3xf32>) -> tensor<?x3xf32>
// CHECK: vox_rt.check %{{.*}}, "along axis 0, region 0 must hold
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<?x3xf32>)
// CHECK: tensor.extract %[[REGION]]
// CHECK-NOT: _sweep1
func.func @shift(%x: tensor<1000x3xf32>) -> tensor<999x3xf32> {
  %c1 = arith.constant 1 : index
  %empty = tensor.empty() : tensor<999x3xf32>
  %0 = linalg.generic #gather outs(%empty : tensor<999x3xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %next = arith.addi %i, %c1 : index
    %1 = tensor.extract %x[%next, %j] : tensor<1000x3xf32>
    linalg.yield %1 : f32
  } -> tensor<999x3xf32>
  return %0 : tensor<999x3xf32>
}

// -----

#gather = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], vox.gather}

func.func @lookup(%x: tensor<1000xindex>) -> tensor<1000xindex> {
  %empty = tensor.empty() : tensor<1000xindex>
  // expected-error @+1 {{can't be split into blocks: it may read anywhere along axis 0}}
  %0 = linalg.generic #gather outs(%empty : tensor<1000xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    %j = tensor.extract %x[%i] : tensor<1000xindex>
    %k = tensor.extract %x[%j] : tensor<1000xindex>
    linalg.yield %k : index
  } -> tensor<1000xindex>
  return %0 : tensor<1000xindex>
}

// -----

// expected-error @+1 {{@unprepared can't be split into blocks: its results must be in gather form}}
func.func @unprepared(%x: tensor<1000xf32>) -> tensor<1000xf32> {
  %0 = arith.negf %x : tensor<1000xf32>
  return %0 : tensor<1000xf32>
}

// -----

// expected-error @+1 {{@nothing can't be split into blocks: it has no result}}
func.func @nothing(%x: tensor<1000xf32>) {
  return
}
