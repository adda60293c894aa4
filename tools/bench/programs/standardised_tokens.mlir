module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_main_162(%arg0: tensor<2x!tf_type.string> {tf._user_specified_name = "tensors_0"}) -> tensor<2x4x6x6x4096xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "tensors_0", outputs = "identity_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<[1, 2, 3, 4]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_0 = "tf.Const"() <{value = dense<[2, 128, 192, 192, 1]> : tensor<5xi32>}> {device = ""} : () -> tensor<5xi32>
    %cst_1 = "tf.Const"() <{value = dense<9.99999997E-7> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_2 = "tf.Const"() <{value = dense<1.000000e+03> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_3 = "tf.Const"() <{value = dense<-1.000000e+03> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %0 = "tf.DecodeRaw"(%arg0) {device = "", little_endian = true, out_type = i16} : (tensor<2x!tf_type.string>) -> tensor<2x?xi16>
    %1 = "tf.Reshape"(%0, %cst_0) {device = ""} : (tensor<2x?xi16>, tensor<5xi32>) -> tensor<2x128x192x192x1xi16>
    %2 = "tf.Cast"(%1) <{Truncate = false}> {device = ""} : (tensor<2x128x192x192x1xi16>) -> tensor<2x128x192x192x1xf32>
    %3 = "tf.Minimum"(%2, %cst_2) {device = ""} : (tensor<2x128x192x192x1xf32>, tensor<f32>) -> tensor<2x128x192x192x1xf32>
    %4 = "tf.Maximum"(%3, %cst_3) {device = ""} : (tensor<2x128x192x192x1xf32>, tensor<f32>) -> tensor<2x128x192x192x1xf32>
    %5 = "tf.Mean"(%4, %cst) <{keep_dims = true}> {device = ""} : (tensor<2x128x192x192x1xf32>, tensor<4xi32>) -> tensor<2x1x1x1x1xf32>
    %6 = "tf.Sub"(%4, %5) {device = ""} : (tensor<2x128x192x192x1xf32>, tensor<2x1x1x1x1xf32>) -> tensor<2x128x192x192x1xf32>
    %7 = "tf.Mul"(%6, %6) {device = ""} : (tensor<2x128x192x192x1xf32>, tensor<2x128x192x192x1xf32>) -> tensor<2x128x192x192x1xf32>
    %8 = "tf.Mean"(%7, %cst) <{keep_dims = true}> {device = ""} : (tensor<2x128x192x192x1xf32>, tensor<4xi32>) -> tensor<2x1x1x1x1xf32>
    %9 = "tf.AddV2"(%8, %cst_1) {device = ""} : (tensor<2x1x1x1x1xf32>, tensor<f32>) -> tensor<2x1x1x1x1xf32>
    %10 = "tf.Rsqrt"(%9) {device = ""} : (tensor<2x1x1x1x1xf32>) -> tensor<2x1x1x1x1xf32>
    %11 = "tf.Mul"(%6, %10) {device = ""} : (tensor<2x128x192x192x1xf32>, tensor<2x1x1x1x1xf32>) -> tensor<2x128x192x192x1xf32>
    %12 = "tf.AvgPool3D"(%11) <{data_format = "NDHWC", ksize = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<2x128x192x192x1xf32>) -> tensor<2x64x96x96x1xf32>
    %13 = "tf.ExtractVolumePatches"(%12) {T = f32, device = "", ksizes = [1, 16, 16, 16, 1], padding = "VALID", strides = [1, 16, 16, 16, 1]} : (tensor<2x64x96x96x1xf32>) -> tensor<2x4x6x6x4096xf32>
    %14 = "tf.Identity"(%13) {device = ""} : (tensor<2x4x6x6x4096xf32>) -> tensor<2x4x6x6x4096xf32>
    return %14 : tensor<2x4x6x6x4096xf32>
  }
}
