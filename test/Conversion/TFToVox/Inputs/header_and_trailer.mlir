module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_header_and_trailer_20(%arg0: tensor<?x!tf_type.string> {tf._user_specified_name = "raw"}) -> (tensor<?x2x2x4x1xf32>, tensor<?x?xi32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "raw", outputs = "identity_RetVal,identity_1_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<1.52590219E-5> : tensor<f32>}> : () -> tensor<f32>
    %cst_0 = "tf.Const"() <{value = dense<[-1, 4, 4, 8, 1]> : tensor<5xi32>}> {device = ""} : () -> tensor<5xi32>
    %cst_1 = "tf.Const"() <{value = dense<256> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_2 = "tf.Const"() <{value = dense<8> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_3 = "tf.Const"() <{value = dense<9> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_4 = "tf.Const"() <{value = dense<-4> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %0 = "tf.Substr"(%arg0, %cst_2, %cst_1) {T = i32, device = "", unit = "BYTE"} : (tensor<?x!tf_type.string>, tensor<i32>, tensor<i32>) -> tensor<?x!tf_type.string>
    %1 = "tf.DecodeRaw"(%0) {device = "", little_endian = false, out_type = ui16} : (tensor<?x!tf_type.string>) -> tensor<?x?xui16>
    %2 = "tf.Cast"(%1) <{Truncate = false}> {device = ""} : (tensor<?x?xui16>) -> tensor<?x?xf32>
    %3 = "tf.Substr"(%arg0, %cst_4, %cst_3) {T = i32, device = "", unit = "BYTE"} : (tensor<?x!tf_type.string>, tensor<i32>, tensor<i32>) -> tensor<?x!tf_type.string>
    %4 = "tf.DecodeRaw"(%3) {device = "", little_endian = true, out_type = i32} : (tensor<?x!tf_type.string>) -> tensor<?x?xi32>
    %5 = "tf.Identity"(%4) {device = ""} : (tensor<?x?xi32>) -> tensor<?x?xi32>
    %6 = "tf.Mul"(%2, %cst) {device = ""} : (tensor<?x?xf32>, tensor<f32>) -> tensor<?x?xf32>
    %7 = "tf.Reshape"(%6, %cst_0) {device = ""} : (tensor<?x?xf32>, tensor<5xi32>) -> tensor<?x4x4x8x1xf32>
    %8 = "tf.AvgPool3D"(%7) <{data_format = "NDHWC", ksize = [1, 3, 3, 3, 1], padding = "SAME", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<?x4x4x8x1xf32>) -> tensor<?x2x2x4x1xf32>
    %9 = "tf.Identity"(%8) {device = ""} : (tensor<?x2x2x4x1xf32>) -> tensor<?x2x2x4x1xf32>
    return %9, %5 : tensor<?x2x2x4x1xf32>, tensor<?x?xi32>
  }
}
