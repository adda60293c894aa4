module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_main_181(%arg0: tensor<4x16x224x224x3xui8> {tf._user_specified_name = "tensors_0"}) -> tensor<4x8x14x14x1536xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "tensors_0", outputs = "identity_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<4> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_0 = "tf.Const"() <{value = dense<9.99999997E-7> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_1 = "tf.Const"() <{value = dense<0.00392156886> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %0 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<4x16x224x224x3xui8>) -> tensor<4x16x224x224x3xf32>
    %1 = "tf.Mul"(%0, %cst_1) {device = ""} : (tensor<4x16x224x224x3xf32>, tensor<f32>) -> tensor<4x16x224x224x3xf32>
    %2 = "tf.ExtractVolumePatches"(%1) {T = f32, device = "", ksizes = [1, 2, 16, 16, 1], padding = "VALID", strides = [1, 2, 16, 16, 1]} : (tensor<4x16x224x224x3xf32>) -> tensor<4x8x14x14x1536xf32>
    %3 = "tf.Mean"(%2, %cst) <{keep_dims = true}> {device = ""} : (tensor<4x8x14x14x1536xf32>, tensor<1xi32>) -> tensor<4x8x14x14x1xf32>
    %4 = "tf.Sub"(%2, %3) {device = ""} : (tensor<4x8x14x14x1536xf32>, tensor<4x8x14x14x1xf32>) -> tensor<4x8x14x14x1536xf32>
    %5 = "tf.Mul"(%4, %4) {device = ""} : (tensor<4x8x14x14x1536xf32>, tensor<4x8x14x14x1536xf32>) -> tensor<4x8x14x14x1536xf32>
    %6 = "tf.Mean"(%5, %cst) <{keep_dims = true}> {device = ""} : (tensor<4x8x14x14x1536xf32>, tensor<1xi32>) -> tensor<4x8x14x14x1xf32>
    %7 = "tf.AddV2"(%6, %cst_0) {device = ""} : (tensor<4x8x14x14x1xf32>, tensor<f32>) -> tensor<4x8x14x14x1xf32>
    %8 = "tf.Rsqrt"(%7) {device = ""} : (tensor<4x8x14x14x1xf32>) -> tensor<4x8x14x14x1xf32>
    %9 = "tf.Mul"(%4, %8) {device = ""} : (tensor<4x8x14x14x1536xf32>, tensor<4x8x14x14x1xf32>) -> tensor<4x8x14x14x1536xf32>
    %10 = "tf.Identity"(%9) {device = ""} : (tensor<4x8x14x14x1536xf32>) -> tensor<4x8x14x14x1536xf32>
    return %10 : tensor<4x8x14x14x1536xf32>
  }
}
