module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_main_97(%arg0: tensor<1x128x160x160x1xf32> {tf._user_specified_name = "tensors_0"}, %arg1: tensor<1x128x160x160x1xf32> {tf._user_specified_name = "tensors_1"}) -> tensor<1x128x160x160x1xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "tensors_0,tensors_1", outputs = "identity_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<0.00999999977> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %0 = "tf.AvgPool3D"(%arg0) <{data_format = "NDHWC", ksize = [1, 5, 5, 5, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %1 = "tf.Mul"(%0, %0) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %2 = "tf.Mul"(%arg0, %arg0) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %3 = "tf.AvgPool3D"(%2) <{data_format = "NDHWC", ksize = [1, 5, 5, 5, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %4 = "tf.Sub"(%3, %1) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %5 = "tf.AddV2"(%4, %cst) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<f32>) -> tensor<1x128x160x160x1xf32>
    %6 = "tf.AvgPool3D"(%arg1) <{data_format = "NDHWC", ksize = [1, 5, 5, 5, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %7 = "tf.Mul"(%0, %6) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %8 = "tf.Mul"(%arg0, %arg1) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %9 = "tf.AvgPool3D"(%8) <{data_format = "NDHWC", ksize = [1, 5, 5, 5, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %10 = "tf.Sub"(%9, %7) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %11 = "tf.RealDiv"(%10, %5) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %12 = "tf.AvgPool3D"(%11) <{data_format = "NDHWC", ksize = [1, 5, 5, 5, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %13 = "tf.Mul"(%12, %arg0) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %14 = "tf.Mul"(%11, %0) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %15 = "tf.Sub"(%6, %14) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %16 = "tf.AvgPool3D"(%15) <{data_format = "NDHWC", ksize = [1, 5, 5, 5, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %17 = "tf.AddV2"(%13, %16) {device = ""} : (tensor<1x128x160x160x1xf32>, tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    %18 = "tf.Identity"(%17) {device = ""} : (tensor<1x128x160x160x1xf32>) -> tensor<1x128x160x160x1xf32>
    return %18 : tensor<1x128x160x160x1xf32>
  }
}
