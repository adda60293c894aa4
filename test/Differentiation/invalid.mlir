// RUN: vox-opt %s --vox-differentiate --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @unknown(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{'other.op' op has no gradient}}
  %0 = "other.op"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @in_a_body(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.map ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) (%a: f32, %b: f32) {
    // expected-error @+1 {{'other.op' op has no gradient}}
    %1 = "other.op"(%a) : (f32) -> f32
    linalg.yield %1 : f32
  }
  return %0 : tensor<4xf32>
}

// -----

func.func @loop(%x: f32, %n: index) -> f32 {
  %one = arith.constant 1 : index
  // expected-error @+1 {{'scf.for' op has no gradient unless it only adds to what it carries}}
  %0 = scf.for %i = %one to %n step %one iter_args(%y = %x) -> f32 {
    %1 = arith.addf %y, %y : f32
    scf.yield %1 : f32
  }
  return %0 : f32
}

// -----

func.func @recurrence(%x: tensor<4xf32>, %init: tensor<f32>) -> tensor<f32> {
  // expected-error @+1 {{'linalg.reduce' op has no gradient unless it writes no element of a result twice, or takes a sum}}
  %0 = linalg.reduce ins(%x : tensor<4xf32>) outs(%init : tensor<f32>) dimensions = [0] (%a: f32, %b: f32) {
    %1 = math.fma %a, %b, %b : f32
    linalg.yield %1 : f32
  }
  return %0 : tensor<f32>
}

// -----

func.func @bits(%x: tensor<4xf32>, %mask: tensor<4xi32>) -> tensor<4xf32> {
  %0 = arith.bitcast %x : tensor<4xf32> to tensor<4xi32>
  %1 = arith.andi %0, %mask : tensor<4xi32>
  // expected-error @+1 {{'arith.bitcast' op has no gradient through the bits of a float}}
  %2 = arith.bitcast %1 : tensor<4xi32> to tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

func.func private @to_bits(%x: f32) -> i32 {
  %0 = arith.bitcast %x : f32 to i32
  return %0 : i32
}
func.func private @from_bits(%x: i32) -> f32 {
  %0 = arith.bitcast %x : i32 to f32
  return %0 : f32
}
func.func @bits_in_calls(%x: f32) -> f32 {
  %0 = call @to_bits(%x) : (f32) -> i32
  // expected-error @+1 {{'func.call' op has no gradient through the bits of a float}}
  %1 = call @from_bits(%0) : (i32) -> f32
  return %1 : f32
}

// -----

func.func @complex(%x: f32) -> f32 {
  %0 = complex.create %x, %x : complex<f32>
  // expected-error @+1 {{'complex.abs' op has no gradient through complex numbers}}
  %1 = complex.abs %0 : complex<f32>
  return %1 : f32
}

// -----

func.func @memory(%x: f32, %m: memref<f32>) -> f32 {
  memref.store %x, %m[] : memref<f32>
  // expected-error @+1 {{'memref.load' op has no gradient through memory}}
  %0 = memref.load %m[] : memref<f32>
  return %0 : f32
}

// -----

func.func private @elsewhere(f32) -> f32
func.func @external(%x: f32) -> f32 {
  // expected-error @+1 {{'func.call' op has no gradient since @elsewhere has no body}}
  %0 = call @elsewhere(%x) : (f32) -> f32
  return %0 : f32
}

// -----

func.func @blocks(%x: f32) -> f32 {
  // expected-error @+1 {{'cf.br' op has no gradient between blocks; use scf.if}}
  cf.br ^next
^next:
  return %x : f32
}

// -----

// expected-error @+1 {{has no gradient for unranked tensors; give the arguments their ranks}}
func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  return %x : tensor<*xf32>
}
