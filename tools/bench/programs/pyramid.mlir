module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_main_137(%arg0: tensor<1x256x256x256x1xui16> {tf._user_specified_name = "tensors_0"}) -> (tensor<1x128x128x128x1xui16>, tensor<1x64x64x64x1xui16>, tensor<1x32x32x32x1xui16>, tensor<1x16x16x16x1xui16>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "tensors_0", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal,identity_3_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<5.000000e-01> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %0 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<1x256x256x256x1xui16>) -> tensor<1x256x256x256x1xf32>
    %1 = "tf.AvgPool3D"(%0) <{data_format = "NDHWC", ksize = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<1x256x256x256x1xf32>) -> tensor<1x128x128x128x1xf32>
    %2 = "tf.AvgPool3D"(%1) <{data_format = "NDHWC", ksize = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<1x128x128x128x1xf32>) -> tensor<1x64x64x64x1xf32>
    %3 = "tf.AvgPool3D"(%2) <{data_format = "NDHWC", ksize = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<1x64x64x64x1xf32>) -> tensor<1x32x32x32x1xf32>
    %4 = "tf.AvgPool3D"(%3) <{data_format = "NDHWC", ksize = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<1x32x32x32x1xf32>) -> tensor<1x16x16x16x1xf32>
    %5 = "tf.AddV2"(%4, %cst) {device = ""} : (tensor<1x16x16x16x1xf32>, tensor<f32>) -> tensor<1x16x16x16x1xf32>
    %6 = "tf.Cast"(%5) <{Truncate = false}> {device = ""} : (tensor<1x16x16x16x1xf32>) -> tensor<1x16x16x16x1xui16>
    %7 = "tf.Identity"(%6) {device = ""} : (tensor<1x16x16x16x1xui16>) -> tensor<1x16x16x16x1xui16>
    %8 = "tf.AddV2"(%3, %cst) {device = ""} : (tensor<1x32x32x32x1xf32>, tensor<f32>) -> tensor<1x32x32x32x1xf32>
    %9 = "tf.Cast"(%8) <{Truncate = false}> {device = ""} : (tensor<1x32x32x32x1xf32>) -> tensor<1x32x32x32x1xui16>
    %10 = "tf.Identity"(%9) {device = ""} : (tensor<1x32x32x32x1xui16>) -> tensor<1x32x32x32x1xui16>
    %11 = "tf.AddV2"(%2, %cst) {device = ""} : (tensor<1x64x64x64x1xf32>, tensor<f32>) -> tensor<1x64x64x64x1xf32>
    %12 = "tf.Cast"(%11) <{Truncate = false}> {device = ""} : (tensor<1x64x64x64x1xf32>) -> tensor<1x64x64x64x1xui16>
    %13 = "tf.Identity"(%12) {device = ""} : (tensor<1x64x64x64x1xui16>) -> tensor<1x64x64x64x1xui16>
    %14 = "tf.AddV2"(%1, %cst) {device = ""} : (tensor<1x128x128x128x1xf32>, tensor<f32>) -> tensor<1x128x128x128x1xf32>
    %15 = "tf.Cast"(%14) <{Truncate = false}> {device = ""} : (tensor<1x128x128x128x1xf32>) -> tensor<1x128x128x128x1xui16>
    %16 = "tf.Identity"(%15) {device = ""} : (tensor<1x128x128x128x1xui16>) -> tensor<1x128x128x128x1xui16>
    return %16, %13, %10, %7 : tensor<1x128x128x128x1xui16>, tensor<1x64x64x64x1xui16>, tensor<1x32x32x32x1xui16>, tensor<1x16x16x16x1xui16>
  }
}
