module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_chain_video_1009(%arg0: tensor<?x!tf_type.string> {tf._user_specified_name = "raw"}) -> tensor<?x16x7x7x1536xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "raw", outputs = "identity_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<3.906250e-03> : tensor<f32>}> : () -> tensor<f32>
    %cst_0 = "tf.Const"() <{value = dense<[-1, 32, 224, 224, 3]> : tensor<5xi32>}> {device = ""} : () -> tensor<5xi32>
    %0 = "tf.DecodeRaw"(%arg0) {device = "", little_endian = true, out_type = ui8} : (tensor<?x!tf_type.string>) -> tensor<?x?xui8>
    %1 = "tf.Reshape"(%0, %cst_0) {device = ""} : (tensor<?x?xui8>, tensor<5xi32>) -> tensor<?x32x224x224x3xui8>
    %2 = "tf.Cast"(%1) <{Truncate = false}> {device = ""} : (tensor<?x32x224x224x3xui8>) -> tensor<?x32x224x224x3xf32>
    %3 = "tf.Mul"(%2, %cst) {device = ""} : (tensor<?x32x224x224x3xf32>, tensor<f32>) -> tensor<?x32x224x224x3xf32>
    %4 = "tf.AvgPool3D"(%3) <{data_format = "NDHWC", ksize = [1, 1, 2, 2, 1], padding = "VALID", strides = [1, 1, 2, 2, 1]}> {device = ""} : (tensor<?x32x224x224x3xf32>) -> tensor<?x32x112x112x3xf32>
    %5 = "tf.ExtractVolumePatches"(%4) {T = f32, device = "", ksizes = [1, 2, 16, 16, 1], padding = "VALID", strides = [1, 2, 16, 16, 1]} : (tensor<?x32x112x112x3xf32>) -> tensor<?x16x7x7x1536xf32>
    %6 = "tf.Identity"(%5) {device = ""} : (tensor<?x16x7x7x1536xf32>) -> tensor<?x16x7x7x1536xf32>
    return %6 : tensor<?x16x7x7x1536xf32>
  }
}
