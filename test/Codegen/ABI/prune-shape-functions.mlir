// RUN: vox-opt %s --vox-prune-shape-functions | FileCheck %s --implicit-check-not=dropped

// CHECK-LABEL: @data.shapes
// CHECK-NOT: math.ctpop
// CHECK: "one element"
// CHECK: "on the host"
func.func @data.shapes(%x: tensor<2xi1>, %host: tensor<2xi1> {vox.host}) -> tensor<0xindex>
    attributes {vox.entry} {
  %c0 = arith.constant 0 : index
  %computed = math.ctpop %x : tensor<2xi1>
  %0 = tensor.extract %computed[%c0] : tensor<2xi1>
  vox_rt.check %0, "dropped"()
  %1 = tensor.extract %x[%c0] : tensor<2xi1>
  vox_rt.check %1, "one element"()
  %near = math.ctlz %host : tensor<2xi1>
  %2 = tensor.extract %near[%c0] : tensor<2xi1>
  vox_rt.check %2, "on the host"()
  %sizes = tensor.empty() : tensor<0xindex>
  return %sizes : tensor<0xindex>
}

// The shapes are computed from this argument, so a check of it may guard an access.
// CHECK-LABEL: @needed.shapes
// CHECK: "needed"
func.func @needed.shapes(%x: tensor<1xi1>) -> tensor<1xindex> attributes {vox.entry} {
  %c0 = arith.constant 0 : index
  %computed = math.ctpop %x : tensor<1xi1>
  %0 = tensor.extract %computed[%c0] : tensor<1xi1>
  vox_rt.check %0, "needed"()
  %sizes = arith.index_castui %x : tensor<1xi1> to tensor<1xindex>
  return %sizes : tensor<1xindex>
}

// CHECK-LABEL: @data.run
// CHECK: "in the function itself"
func.func @data.run(%x: tensor<i1>) attributes {vox.entry} {
  %computed = math.ctpop %x : tensor<i1>
  %0 = tensor.extract %computed[] : tensor<i1>
  vox_rt.check %0, "in the function itself"()
  return
}
