module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_main_112(%arg0: tensor<2x64x128x128x2xf32> {tf._user_specified_name = "tensors_0"}) -> tensor<2x64x128x128x2xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "tensors_0", outputs = "identity_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<1.000000e-03> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %0 = "tf.AvgPool3D"(%arg0) <{data_format = "NDHWC", ksize = [1, 5, 5, 5, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<2x64x128x128x2xf32>) -> tensor<2x64x128x128x2xf32>
    %1 = "tf.Mul"(%0, %0) {device = ""} : (tensor<2x64x128x128x2xf32>, tensor<2x64x128x128x2xf32>) -> tensor<2x64x128x128x2xf32>
    %2 = "tf.Sub"(%arg0, %0) {device = ""} : (tensor<2x64x128x128x2xf32>, tensor<2x64x128x128x2xf32>) -> tensor<2x64x128x128x2xf32>
    %3 = "tf.Mul"(%arg0, %arg0) {device = ""} : (tensor<2x64x128x128x2xf32>, tensor<2x64x128x128x2xf32>) -> tensor<2x64x128x128x2xf32>
    %4 = "tf.AvgPool3D"(%3) <{data_format = "NDHWC", ksize = [1, 5, 5, 5, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<2x64x128x128x2xf32>) -> tensor<2x64x128x128x2xf32>
    %5 = "tf.Sub"(%4, %1) {device = ""} : (tensor<2x64x128x128x2xf32>, tensor<2x64x128x128x2xf32>) -> tensor<2x64x128x128x2xf32>
    %6 = "tf.AddV2"(%5, %cst) {device = ""} : (tensor<2x64x128x128x2xf32>, tensor<f32>) -> tensor<2x64x128x128x2xf32>
    %7 = "tf.Rsqrt"(%6) {device = ""} : (tensor<2x64x128x128x2xf32>) -> tensor<2x64x128x128x2xf32>
    %8 = "tf.Mul"(%2, %7) {device = ""} : (tensor<2x64x128x128x2xf32>, tensor<2x64x128x128x2xf32>) -> tensor<2x64x128x128x2xf32>
    %9 = "tf.Identity"(%8) {device = ""} : (tensor<2x64x128x128x2xf32>) -> tensor<2x64x128x128x2xf32>
    return %9 : tensor<2x64x128x128x2xf32>
  }
}
