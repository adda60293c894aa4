// RUN: vox-opt %s --vox-import-tf --split-input-file --verify-diagnostics
// RUN: echo 'func.func @f() { tf_executor.graph {' | not vox-opt --vox-import-tf 2>&1 | FileCheck %s
// CHECK: <stdin>:1:18: error: {{.*}}run_pass_pipeline(text, "tf-standard-pipeline")

func.func @all_in_one_go(%x: tensor<4xf32>, %v: tensor<!tf_type.resource<tensor<f32>>>) {
  // expected-error @+1 {{'tf.Cumsum' op is not supported}}
  %0 = "tf.Cumsum"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{freeze the variables first}}
  %1 = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return
}

// -----

func.func @attributes(%x: tensor<*xf32>) {
  // expected-error @+3 {{needs the attribute 'ksize'}}
  // expected-error @+2 {{strides must hold integers}}
  // expected-error @+1 {{padding can't be 'FULL'}}
  %0 = "tf.AvgPool3D"(%x) {strides = [1.0], padding = "FULL"} : (tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @run_time_k(%x: tensor<3x3xf32>, %k: tensor<i32>, %fill: tensor<f32>) {
  // expected-error @+1 {{k must be a constant}}
  %0 = "tf.MatrixDiagPartV3"(%x, %k, %fill) : (tensor<3x3xf32>, tensor<i32>, tensor<f32>) -> tensor<*xf32>
  return
}

// -----

func.func @broadcast(%x: tensor<3xf32>, %y: tensor<2xf32>) {
  // expected-error @+1 {{sizes must be equal or 1 to broadcast, but are 3 and 2 in dimension 0}}
  %0 = "tf.AddV2"(%x, %y) : (tensor<3xf32>, tensor<2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @unranked(%x: tensor<*xf32>) {
  // expected-error @+1 {{needs the rank of operand 0}}
  %0 = "tf.Exp"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @division(%x: tensor<3xi32>) {
  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  // expected-error @+1 {{divides an integer by zero}}
  %0 = "tf.FloorDiv"(%x, %zero) : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
  return
}

// -----

func.func @recursion() {
  // expected-error @+1 {{nests calls past the limit of 64}}
  "tf.PartitionedCall"() {f = @recursion} : () -> ()
  return
}
