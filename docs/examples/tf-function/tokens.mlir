module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_tokens_13(%arg0: tensor<?x!tf_type.string> {tf._user_specified_name = "files"}) -> tensor<?x1x1x1x8xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "files", outputs = "identity_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<[-1, 4, 4, 4, 1]> : tensor<5xi32>}> {device = ""} : () -> tensor<5xi32>
    %cst_0 = "tf.Const"() <{value = dense<64> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_1 = "tf.Const"() <{value = dense<4> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %0 = "tf.Substr"(%arg0, %cst_1, %cst_0) {T = i32, device = "", unit = "BYTE"} : (tensor<?x!tf_type.string>, tensor<i32>, tensor<i32>) -> tensor<?x!tf_type.string>
    %1 = "tf.DecodeRaw"(%0) {device = "", little_endian = true, out_type = ui8} : (tensor<?x!tf_type.string>) -> tensor<?x?xui8>
    %2 = "tf.Cast"(%1) <{Truncate = false}> {device = ""} : (tensor<?x?xui8>) -> tensor<?x?xf32>
    %3 = "tf.Reshape"(%2, %cst) {device = ""} : (tensor<?x?xf32>, tensor<5xi32>) -> tensor<?x4x4x4x1xf32>
    %4 = "tf.AvgPool3D"(%3) <{data_format = "NDHWC", ksize = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<?x4x4x4x1xf32>) -> tensor<?x2x2x2x1xf32>
    %5 = "tf.ExtractVolumePatches"(%4) {T = f32, device = "", ksizes = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]} : (tensor<?x2x2x2x1xf32>) -> tensor<?x1x1x1x8xf32>
    %6 = "tf.Identity"(%5) {device = ""} : (tensor<?x1x1x1x8xf32>) -> tensor<?x1x1x1x8xf32>
    return %6 : tensor<?x1x1x1x8xf32>
  }
}
