module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_main_201(%arg0: tensor<2x16x28x28x192xf32> {tf._user_specified_name = "tensors_0"}) -> tensor<2x16x28x28x192xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "tensors_0", outputs = "identity_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<4> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_0 = "tf.Const"() <{value = dense<9.99999974E-6> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_1 = "tf.Const"() <{value = dense<1.000000e-01> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %0 = "tf.Mean"(%arg0, %cst) <{keep_dims = true}> {device = ""} : (tensor<2x16x28x28x192xf32>, tensor<1xi32>) -> tensor<2x16x28x28x1xf32>
    %1 = "tf.Sub"(%arg0, %0) {device = ""} : (tensor<2x16x28x28x192xf32>, tensor<2x16x28x28x1xf32>) -> tensor<2x16x28x28x192xf32>
    %2 = "tf.Mul"(%1, %1) {device = ""} : (tensor<2x16x28x28x192xf32>, tensor<2x16x28x28x192xf32>) -> tensor<2x16x28x28x192xf32>
    %3 = "tf.Mean"(%2, %cst) <{keep_dims = true}> {device = ""} : (tensor<2x16x28x28x192xf32>, tensor<1xi32>) -> tensor<2x16x28x28x1xf32>
    %4 = "tf.AddV2"(%3, %cst_0) {device = ""} : (tensor<2x16x28x28x1xf32>, tensor<f32>) -> tensor<2x16x28x28x1xf32>
    %5 = "tf.Rsqrt"(%4) {device = ""} : (tensor<2x16x28x28x1xf32>) -> tensor<2x16x28x28x1xf32>
    %6 = "tf.Mul"(%1, %5) {device = ""} : (tensor<2x16x28x28x192xf32>, tensor<2x16x28x28x1xf32>) -> tensor<2x16x28x28x192xf32>
    %7 = "tf.AvgPool3D"(%6) <{data_format = "NDHWC", ksize = [1, 3, 3, 3, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<2x16x28x28x192xf32>) -> tensor<2x16x28x28x192xf32>
    %8 = "tf.Sub"(%7, %6) {device = ""} : (tensor<2x16x28x28x192xf32>, tensor<2x16x28x28x192xf32>) -> tensor<2x16x28x28x192xf32>
    %9 = "tf.Mul"(%8, %cst_1) {device = ""} : (tensor<2x16x28x28x192xf32>, tensor<f32>) -> tensor<2x16x28x28x192xf32>
    %10 = "tf.AddV2"(%arg0, %9) {device = ""} : (tensor<2x16x28x28x192xf32>, tensor<2x16x28x28x192xf32>) -> tensor<2x16x28x28x192xf32>
    %11 = "tf.Identity"(%10) {device = ""} : (tensor<2x16x28x28x192xf32>) -> tensor<2x16x28x28x192xf32>
    return %11 : tensor<2x16x28x28x192xf32>
  }
}
