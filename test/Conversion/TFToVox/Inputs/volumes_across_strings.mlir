module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_volumes_across_strings_46(%arg0: tensor<?x!tf_type.string> {tf._user_specified_name = "raw"}) -> (tensor<?x1x2x2x24xui8>, tensor<?x2x2x2x24xui8>, tensor<?x1x1x2x24xui8>, tensor<1x4x2x2x24xui8>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "raw", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal,identity_3_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<[-1, 2, 4, 4, 3]> : tensor<5xi32>}> {device = ""} : () -> tensor<5xi32>
    %cst_0 = "tf.Const"() <{value = dense<[-1, 4, 4, 4, 3]> : tensor<5xi32>}> {device = ""} : () -> tensor<5xi32>
    %cst_1 = "tf.Const"() <{value = dense<[-1, 2, 2, 4, 3]> : tensor<5xi32>}> {device = ""} : () -> tensor<5xi32>
    %cst_2 = "tf.Const"() <{value = dense<[1, 8, 4, 4, 3]> : tensor<5xi32>}> {device = ""} : () -> tensor<5xi32>
    %0 = "tf.DecodeRaw"(%arg0) {device = "", little_endian = true, out_type = ui8} : (tensor<?x!tf_type.string>) -> tensor<?x?xui8>
    %1 = "tf.Reshape"(%0, %cst) {device = ""} : (tensor<?x?xui8>, tensor<5xi32>) -> tensor<?x2x4x4x3xui8>
    %2 = "tf.ExtractVolumePatches"(%1) {T = ui8, device = "", ksizes = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]} : (tensor<?x2x4x4x3xui8>) -> tensor<?x1x2x2x24xui8>
    %3 = "tf.Identity"(%2) {device = ""} : (tensor<?x1x2x2x24xui8>) -> tensor<?x1x2x2x24xui8>
    %4 = "tf.Reshape"(%0, %cst_0) {device = ""} : (tensor<?x?xui8>, tensor<5xi32>) -> tensor<?x4x4x4x3xui8>
    %5 = "tf.ExtractVolumePatches"(%4) {T = ui8, device = "", ksizes = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]} : (tensor<?x4x4x4x3xui8>) -> tensor<?x2x2x2x24xui8>
    %6 = "tf.Identity"(%5) {device = ""} : (tensor<?x2x2x2x24xui8>) -> tensor<?x2x2x2x24xui8>
    %7 = "tf.Reshape"(%0, %cst_1) {device = ""} : (tensor<?x?xui8>, tensor<5xi32>) -> tensor<?x2x2x4x3xui8>
    %8 = "tf.ExtractVolumePatches"(%7) {T = ui8, device = "", ksizes = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]} : (tensor<?x2x2x4x3xui8>) -> tensor<?x1x1x2x24xui8>
    %9 = "tf.Identity"(%8) {device = ""} : (tensor<?x1x1x2x24xui8>) -> tensor<?x1x1x2x24xui8>
    %10 = "tf.Reshape"(%0, %cst_2) {device = ""} : (tensor<?x?xui8>, tensor<5xi32>) -> tensor<1x8x4x4x3xui8>
    %11 = "tf.ExtractVolumePatches"(%10) {T = ui8, device = "", ksizes = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]} : (tensor<1x8x4x4x3xui8>) -> tensor<1x4x2x2x24xui8>
    %12 = "tf.Identity"(%11) {device = ""} : (tensor<1x4x2x2x24xui8>) -> tensor<1x4x2x2x24xui8>
    return %3, %6, %9, %12 : tensor<?x1x2x2x24xui8>, tensor<?x2x2x2x24xui8>, tensor<?x1x1x2x24xui8>, tensor<1x4x2x2x24xui8>
  }
}
