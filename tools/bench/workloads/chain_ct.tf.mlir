module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_chain_ct_997(%arg0: tensor<?x!tf_type.string> {tf._user_specified_name = "raw"}) -> tensor<?x4x8x8x4096xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "raw", outputs = "identity_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<[-1, 128, 256, 256, 1]> : tensor<5xi32>}> {device = ""} : () -> tensor<5xi32>
    %cst_0 = "tf.Const"() <{value = dense<1.000000e+03> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_1 = "tf.Const"() <{value = dense<-1.000000e+03> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_2 = "tf.Const"() <{value = dense<1.000000e-03> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %0 = "tf.DecodeRaw"(%arg0) {device = "", little_endian = false, out_type = i16} : (tensor<?x!tf_type.string>) -> tensor<?x?xi16>
    %1 = "tf.Reshape"(%0, %cst) {device = ""} : (tensor<?x?xi16>, tensor<5xi32>) -> tensor<?x128x256x256x1xi16>
    %2 = "tf.Cast"(%1) <{Truncate = false}> {device = ""} : (tensor<?x128x256x256x1xi16>) -> tensor<?x128x256x256x1xf32>
    %3 = "tf.Minimum"(%2, %cst_0) {device = ""} : (tensor<?x128x256x256x1xf32>, tensor<f32>) -> tensor<?x128x256x256x1xf32>
    %4 = "tf.Maximum"(%3, %cst_1) {device = ""} : (tensor<?x128x256x256x1xf32>, tensor<f32>) -> tensor<?x128x256x256x1xf32>
    %5 = "tf.Mul"(%4, %cst_2) {device = ""} : (tensor<?x128x256x256x1xf32>, tensor<f32>) -> tensor<?x128x256x256x1xf32>
    %6 = "tf.AvgPool3D"(%5) <{data_format = "NDHWC", ksize = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<?x128x256x256x1xf32>) -> tensor<?x64x128x128x1xf32>
    %7 = "tf.ExtractVolumePatches"(%6) {T = f32, device = "", ksizes = [1, 16, 16, 16, 1], padding = "VALID", strides = [1, 16, 16, 16, 1]} : (tensor<?x64x128x128x1xf32>) -> tensor<?x4x8x8x4096xf32>
    %8 = "tf.Identity"(%7) {device = ""} : (tensor<?x4x8x8x4096xf32>) -> tensor<?x4x8x8x4096xf32>
    return %8 : tensor<?x4x8x8x4096xf32>
  }
}
