// RUN: vox-opt %s --vox-import-functions=keep-unknown --split-input-file | FileCheck %s

// TensorFlow's rank 4 is wrong, and k folds to a constant.
// CHECK-LABEL: func.func @main(%arg0: tensor<1x?x4x4x1xui8>) -> tensor<1x?x2x3x2xui8>
// CHECK: vox.extract_volume_patches {{.*}} -> tensor<1x?x2x2x8xi8>
// CHECK: vox.matrix_diag_part {{.*}} k = [-1, 1] align = LEFT_LEFT
func.func @__inference_f_1(%x: tensor<1x?x4x4x1xui8>) -> tensor<*xui8> attributes {tf.entry_function = {}} {
  %one = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %zero = "tf.Const"() {value = dense<0> : tensor<ui8>} : () -> tensor<ui8>
  %low = "tf.Neg"(%one) : (tensor<i32>) -> tensor<i32>
  %k = "tf.Pack"(%low, %one) : (tensor<i32>, tensor<i32>) -> tensor<*xi32>
  %0 = "tf.ExtractVolumePatches"(%x) {ksizes = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}
      : (tensor<1x?x4x4x1xui8>) -> tensor<1x?x2x8xui8>
  %1 = "tf.MatrixDiagPartV2"(%0, %k, %zero) : (tensor<1x?x2x8xui8>, tensor<*xi32>, tensor<ui8>) -> tensor<*xui8>
  return %1 : tensor<*xui8>
}

// -----

// CHECK-LABEL: func.func @main(%arg0: tensor<f32>, %arg1: tensor<2xi32> {vox.host}) -> tensor<?x?xf32>
func.func @fill(%value: tensor<f32>, %dims: tensor<2xi32>) -> tensor<*xf32> {
  %0 = "tf.Fill"(%dims, %value) : (tensor<2xi32>, tensor<f32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

// CHECK-LABEL: func.func @main(%arg0: tensor<2x!vox.string>)
// CHECK: "tf.StringStrip"({{.*}}) : (tensor<2x!tf_type.string>) -> tensor<2x!tf_type.string>
// CHECK: vox.decode_raw
// CHECK: "tf.Unique"
// CHECK: "tf.Neg"
func.func @unknown(%s: tensor<2x!tf_type.string>) -> tensor<*xf32> {
  %0 = "tf.StringStrip"(%s) : (tensor<2x!tf_type.string>) -> tensor<2x!tf_type.string>
  %1 = "tf.DecodeRaw"(%0) : (tensor<2x!tf_type.string>) -> tensor<*xf32>
  %2 = "tf.Unique"(%1) : (tensor<*xf32>) -> tensor<*xf32>
  %3 = "tf.Neg"(%2) : (tensor<*xf32>) -> tensor<*xf32>
  return %3 : tensor<*xf32>
}

// -----

// CHECK-LABEL: func.func @first
// CHECK-LABEL: func.func @second
func.func @a() attributes {tf_saved_model.exported_names = ["first"]} {
  return
}
func.func @b() attributes {tf_saved_model.exported_names = ["second"]} {
  return
}

// -----

// CHECK-LABEL: func.func @main
// CHECK-SAME: attributes {vox_kernel.schedules = {{\[\[]]}}} {
func.func @tuned(%x: tensor<4xf32>) -> tensor<4xf32> attributes {
    allow_soft_placement = false, tf.entry_function = {}, vox_kernel.schedules = [[]]} {
  %0 = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// A module with nothing of TensorFlow's keeps its names.
// CHECK-LABEL: func.func @no_export
// CHECK-NEXT: math.exp
func.func @no_export(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = math.exp %x : tensor<*xf32>
  return %0 : tensor<*xf32>
}
