module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_main_43(%arg0: tensor<1x96x128x128x1xf32> {tf._user_specified_name = "tensors_0"}, %arg1: tensor<1x96x128x128x1xf32> {tf._user_specified_name = "tensors_1"}) -> tensor<1x1x1x1x1xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "tensors_0,tensors_1", outputs = "identity_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<[1, 2, 3, 4]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_0 = "tf.Const"() <{value = dense<9.99999974E-5> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_1 = "tf.Const"() <{value = dense<8.99999984E-4> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_2 = "tf.Const"() <{value = dense<2.000000e+00> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %0 = "tf.AvgPool3D"(%arg0) <{data_format = "NDHWC", ksize = [1, 7, 7, 7, 1], padding = "VALID", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x96x128x128x1xf32>) -> tensor<1x90x122x122x1xf32>
    %1 = "tf.Mul"(%0, %0) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %2 = "tf.Mul"(%0, %cst_2) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<f32>) -> tensor<1x90x122x122x1xf32>
    %3 = "tf.Mul"(%arg0, %arg0) {device = ""} : (tensor<1x96x128x128x1xf32>, tensor<1x96x128x128x1xf32>) -> tensor<1x96x128x128x1xf32>
    %4 = "tf.AvgPool3D"(%3) <{data_format = "NDHWC", ksize = [1, 7, 7, 7, 1], padding = "VALID", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x96x128x128x1xf32>) -> tensor<1x90x122x122x1xf32>
    %5 = "tf.Sub"(%4, %1) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %6 = "tf.AvgPool3D"(%arg1) <{data_format = "NDHWC", ksize = [1, 7, 7, 7, 1], padding = "VALID", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x96x128x128x1xf32>) -> tensor<1x90x122x122x1xf32>
    %7 = "tf.Mul"(%6, %6) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %8 = "tf.AddV2"(%1, %7) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %9 = "tf.AddV2"(%8, %cst_0) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<f32>) -> tensor<1x90x122x122x1xf32>
    %10 = "tf.Mul"(%0, %6) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %11 = "tf.Mul"(%2, %6) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %12 = "tf.AddV2"(%11, %cst_0) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<f32>) -> tensor<1x90x122x122x1xf32>
    %13 = "tf.Mul"(%arg1, %arg1) {device = ""} : (tensor<1x96x128x128x1xf32>, tensor<1x96x128x128x1xf32>) -> tensor<1x96x128x128x1xf32>
    %14 = "tf.AvgPool3D"(%13) <{data_format = "NDHWC", ksize = [1, 7, 7, 7, 1], padding = "VALID", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x96x128x128x1xf32>) -> tensor<1x90x122x122x1xf32>
    %15 = "tf.Sub"(%14, %7) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %16 = "tf.AddV2"(%5, %15) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %17 = "tf.AddV2"(%16, %cst_1) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<f32>) -> tensor<1x90x122x122x1xf32>
    %18 = "tf.Mul"(%9, %17) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %19 = "tf.Mul"(%arg0, %arg1) {device = ""} : (tensor<1x96x128x128x1xf32>, tensor<1x96x128x128x1xf32>) -> tensor<1x96x128x128x1xf32>
    %20 = "tf.AvgPool3D"(%19) <{data_format = "NDHWC", ksize = [1, 7, 7, 7, 1], padding = "VALID", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x96x128x128x1xf32>) -> tensor<1x90x122x122x1xf32>
    %21 = "tf.Sub"(%20, %10) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %22 = "tf.Mul"(%21, %cst_2) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<f32>) -> tensor<1x90x122x122x1xf32>
    %23 = "tf.AddV2"(%22, %cst_1) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<f32>) -> tensor<1x90x122x122x1xf32>
    %24 = "tf.Mul"(%12, %23) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %25 = "tf.RealDiv"(%24, %18) {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<1x90x122x122x1xf32>) -> tensor<1x90x122x122x1xf32>
    %26 = "tf.Mean"(%25, %cst) <{keep_dims = true}> {device = ""} : (tensor<1x90x122x122x1xf32>, tensor<4xi32>) -> tensor<1x1x1x1x1xf32>
    %27 = "tf.Identity"(%26) {device = ""} : (tensor<1x1x1x1x1xf32>) -> tensor<1x1x1x1x1xf32>
    return %27 : tensor<1x1x1x1x1xf32>
  }
}
