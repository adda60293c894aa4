module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_main_71(%arg0: tensor<1x128x144x160x1xf32> {tf._user_specified_name = "tensors_0"}, %arg1: tensor<1x128x144x160x1xf32> {tf._user_specified_name = "tensors_1"}) -> tensor<1x1x1x1x1xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "tensors_0,tensors_1", outputs = "identity_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<[1, 2, 3, 4]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_0 = "tf.Const"() <{value = dense<9.99999974E-6> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %0 = "tf.AvgPool3D"(%arg0) <{data_format = "NDHWC", ksize = [1, 9, 9, 9, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %1 = "tf.Mul"(%0, %0) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %2 = "tf.Mul"(%arg0, %arg0) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %3 = "tf.AvgPool3D"(%2) <{data_format = "NDHWC", ksize = [1, 9, 9, 9, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %4 = "tf.Sub"(%3, %1) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %5 = "tf.AvgPool3D"(%arg1) <{data_format = "NDHWC", ksize = [1, 9, 9, 9, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %6 = "tf.Mul"(%5, %5) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %7 = "tf.Mul"(%0, %5) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %8 = "tf.Mul"(%arg1, %arg1) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %9 = "tf.AvgPool3D"(%8) <{data_format = "NDHWC", ksize = [1, 9, 9, 9, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %10 = "tf.Sub"(%9, %6) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %11 = "tf.Mul"(%4, %10) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %12 = "tf.AddV2"(%11, %cst_0) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<f32>) -> tensor<1x128x144x160x1xf32>
    %13 = "tf.Mul"(%arg0, %arg1) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %14 = "tf.AvgPool3D"(%13) <{data_format = "NDHWC", ksize = [1, 9, 9, 9, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %15 = "tf.Sub"(%14, %7) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %16 = "tf.Mul"(%15, %15) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %17 = "tf.RealDiv"(%16, %12) {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<1x128x144x160x1xf32>) -> tensor<1x128x144x160x1xf32>
    %18 = "tf.Mean"(%17, %cst) <{keep_dims = true}> {device = ""} : (tensor<1x128x144x160x1xf32>, tensor<4xi32>) -> tensor<1x1x1x1x1xf32>
    %19 = "tf.Identity"(%18) {device = ""} : (tensor<1x1x1x1x1xf32>) -> tensor<1x1x1x1x1xf32>
    return %19 : tensor<1x1x1x1x1xf32>
  }
}
