// RUN: vox-opt %s --vox-verify-program=ranked --split-input-file --allow-unregistered-dialect --verify-diagnostics

func.func @tosa(%x: tensor<4xf32>) {
  // expected-error @+1 {{'tosa.abs' op is not supported; convert it first, with mlir-opt --tosa-to-linalg}}
  %0 = "tosa.abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{'stablehlo.abs' op is not supported; convert it first, with stablehlo-opt}}
  %1 = "stablehlo.abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{'onnx.Abs' op is not supported; convert the model to linalg first}}
  %2 = "onnx.Abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  // Each name is reported once.
  %3 = "onnx.Abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @types(%x: f32) {
  // expected-error @+1 {{'arith.extf' op is not supported with the type 'f80'}}
  %0 = arith.extf %x : f32 to f80
  // expected-error @+1 {{'memref.alloc' op is not supported}}
  %1 = memref.alloc() : memref<4xf32>
  // expected-error @+1 {{'arith.truncf' op is not supported with the rounding mode downward}}
  %2 = arith.truncf %x downward : f32 to f16
  return
}

// -----

func.func @cycle(%again: i1) {
  cf.br ^loop
^loop:
  // expected-error @+1 {{'cf.cond_br' op is not supported in a loop; use scf.for or scf.while}}
  cf.cond_br %again, ^loop, ^end
^end:
  return
}

// -----

func.func @unranked(%x: tensor<*xf32>) {
  // expected-error @+1 {{'arith.negf' op needs ranked tensors}}
  %0 = arith.negf %x : tensor<*xf32>
  return
}

// -----

// expected-error @+1 {{has the attribute 'vox.kernel', which only Vox's own passes may set}}
func.func @marked() attributes {vox.kernel} {
  return
}
