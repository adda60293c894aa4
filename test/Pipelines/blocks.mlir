// RUN: vox-opt %s --split-input-file --verify-diagnostics --vox-spell-as-reads --vox-to-gather-form \
// RUN:   --canonicalize --vox-expose-reductions --vox-cut-blocks=axes=0 --canonicalize --cse \
// RUN:   | FileCheck %s

// The pad still tests against the whole.
// CHECK-NOT: @padded(
// CHECK-LABEL: @padded_sweep0_regions
// CHECK-SAME: tensor<2xi64> {vox.host}, %{{.*}}: tensor<1x2xi64> {vox.host})
// CHECK-SAME: -> (tensor<1x2xi64>, tensor<2x2xi64>, tensor<2x2xi64>)
// CHECK-NOT: linalg.generic
// CHECK-LABEL: @padded_sweep0(
// CHECK-SAME: %[[REGION:[^ ]*]]: tensor<?x3xf32>) -> tensor<?x3xf32>
// CHECK: vox_rt.check %{{.*}}, "along axis 0, region 0 must hold
// CHECK: linalg.generic
// CHECK: arith.cmpi slt, %{{.*}}, %c1000
// CHECK: tensor.extract %[[REGION]]
func.func @padded(%x: tensor<1000x3xf32>) -> tensor<1004x3xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.pad %x low[2, 0] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1000x3xf32> to tensor<1004x3xf32>
  return %0 : tensor<1004x3xf32>
}

// -----

// A total that is fed back takes two sweeps.
// CHECK-LABEL: @centred_sweep0(
// CHECK-SAME: tensor<?xf32>) -> tensor<f32>
// CHECK: "reduction"
// CHECK-LABEL: @centred_sweep1(
// CHECK-SAME: tensor<?xf32>, %{{.*}}: tensor<0xi64> {vox.host}, %{{.*}}: tensor<f32>) -> tensor<?xf32>
// CHECK-NOT: "reduction"
// CHECK: arith.subf
func.func @centred(%x: tensor<1000xf32>) -> tensor<1000xf32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<1000xf32>) outs(%zero : tensor<f32>)
      dimensions = [0]
  %empty = tensor.empty() : tensor<1000xf32>
  %spread = linalg.broadcast ins(%sum : tensor<f32>) outs(%empty : tensor<1000xf32>) dimensions = [0]
  %0 = linalg.sub ins(%x, %spread : tensor<1000xf32>, tensor<1000xf32>)
      outs(%empty : tensor<1000xf32>) -> tensor<1000xf32>
  return %0 : tensor<1000xf32>
}

// -----

// Places that are far apart are two regions.
// CHECK-LABEL: @halves_sweep0(
// CHECK-SAME: tensor<?xf32>, %{{.*}}: tensor<1xi64> {vox.host}, %{{.*}}: tensor<?xf32>) -> tensor<?xf32>
func.func @halves(%x: tensor<1000xf32>) -> tensor<500xf32> {
  %a = tensor.extract_slice %x[0] [500] [1] : tensor<1000xf32> to tensor<500xf32>
  %b = tensor.extract_slice %x[500] [500] [1] : tensor<1000xf32> to tensor<500xf32>
  %0 = linalg.add ins(%a, %b : tensor<500xf32>, tensor<500xf32>) outs(%a : tensor<500xf32>)
      -> tensor<500xf32>
  return %0 : tensor<500xf32>
}

// -----

func.func @in_order(%x: tensor<5000xf32>) -> tensor<f32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  // expected-error @+1 {{it goes over axis 0 of a 'tensor<5000xf32>' in a way that can't be taken by parts}}
  %0 = linalg.reduce { arith.subf } ins(%x : tensor<5000xf32>) outs(%zero : tensor<f32>)
      dimensions = [0]
  return %0 : tensor<f32>
}

// -----

func.func @sized_by_data(%x: tensor<1000xindex>) -> tensor<?xindex> {
  %zero = arith.constant 0 : index
  %size = tensor.extract %x[%zero] : tensor<1000xindex>
  // expected-error @+1 {{can't be split into blocks: its shape depends on data}}
  %0 = tensor.extract_slice %x[0] [%size] [1] : tensor<1000xindex> to tensor<?xindex>
  return %0 : tensor<?xindex>
}
