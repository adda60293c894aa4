// RUN: vox-opt %s --vox-import-tf --split-input-file --verify-diagnostics
// RUN: echo 'func.func @f() { tf_executor.graph {' | not vox-opt --vox-import-tf 2>&1 | FileCheck %s
// CHECK: <stdin>:1:18: error: {{.*}}run_pass_pipeline(text, "tf-standard-pipeline")

func.func @all_in_one_go(%x: tensor<4xf32>, %v: tensor<!tf_type.resource<tensor<f32>>>) {
  // expected-error @+1 {{'tf.Unique' op is not supported}}
  %0 = "tf.Unique"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{a compiled function changes no variable}}
  "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<4xf32>) -> ()
  // expected-error @+1 {{parse and decompress in TensorFlow, cut the function after this op}}
  %1 = "tf.ParseExampleV2"() : () -> tensor<4xf32>
  // expected-error @+1 {{draw the numbers in TensorFlow}}
  %2 = "tf.StatelessRandomUniformV2"() : () -> tensor<4xf32>
  // expected-error @+1 {{cut the function in two}}
  %3 = "tf.Svd"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @no_value(%v: tensor<!tf_type.resource<tensor<f32>>>) {
  // expected-error @+1 {{needs the value of a variable; freeze the variables first}}
  %0 = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return
}

// -----

func.func @channels(%x: tensor<1x4x4x4x5xf32>, %w: tensor<2x2x2x3x8xf32>) {
  // expected-error @+1 {{must have the filter's 3 channels, or a fixed multiple of them, but has 5}}
  %0 = "tf.Conv3D"(%x, %w) {strides = [1, 1, 1, 1, 1], padding = "SAME"}
      : (tensor<1x4x4x4x5xf32>, tensor<2x2x2x3x8xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @strides(%x: tensor<1x4x4x3xf32>, %w: tensor<2x2x3x8xf32>) {
  // expected-error @+1 {{strides must have 4 entries, but has 5}}
  %0 = "tf.Conv2D"(%x, %w) {strides = [1, 1, 1, 1, 1], padding = "SAME"}
      : (tensor<1x4x4x3xf32>, tensor<2x2x3x8xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @branches(%which: tensor<i1>, %x: tensor<4xf32>) {
  // expected-error @+1 {{result 0 of the second branch must have the rank and the elements of 'tensor<4xf32>', but is 'tensor<f32>'}}
  %0 = "tf.If"(%which, %x) {then_branch = @same, else_branch = @zero}
      : (tensor<i1>, tensor<4xf32>) -> tensor<*xf32>
  return
}
func.func private @same(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
func.func private @zero(%x: tensor<4xf32>) -> tensor<f32> {
  %0 = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  return %0 : tensor<f32>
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
