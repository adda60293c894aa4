module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_shape_in_the_header_87(%arg0: tensor<!tf_type.string> {tf._user_specified_name = "raw"}) -> tensor<?x?xi16> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "raw", outputs = "identity_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_0 = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_1 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_2 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_3 = "tf.Const"() <{value = dense<2> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_4 = "tf.Const"() <{value = dense<0> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_5 = "tf.Const"() <{value = dense<0> : tensor<i16>}> {device = ""} : () -> tensor<i16>
    %0 = "tf.DecodeRaw"(%arg0) {device = "", little_endian = true, out_type = ui8} : (tensor<!tf_type.string>) -> tensor<?xui8>
    %1 = "tf.DecodeRaw"(%arg0) {device = "", little_endian = true, out_type = i16} : (tensor<!tf_type.string>) -> tensor<?xi16>
    %2 = "tf.StridedSlice"(%0, %cst_1, %cst_0, %cst) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<?xui8>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xui8>
    %3 = "tf.Cast"(%2) <{Truncate = false}> {device = ""} : (tensor<?xui8>) -> tensor<?xi32>
    %4 = "tf.FloorMod"(%3, %cst_3) {device = ""} : (tensor<?xi32>, tensor<i32>) -> tensor<?xi32>
    %5 = "tf.AddV2"(%4, %cst_3) {device = ""} : (tensor<?xi32>, tensor<i32>) -> tensor<?xi32>
    %6 = "tf.StridedSlice"(%1, %cst_0, %cst_1, %cst) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 1 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<?xi16>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xi16>
    %7 = "tf.StridedSlice"(%5, %cst_1, %cst, %cst) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<?xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %8 = "tf.StridedSlice"(%5, %cst, %cst_0, %cst) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<?xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %9 = "tf.Pack"(%cst_2, %7, %8) <{axis = 0 : i64}> {device = ""} : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<3xi32>
    %10 = "tf.Reshape"(%6, %9) {device = ""} : (tensor<?xi16>, tensor<3xi32>) -> tensor<?x?x?xi16>
    %11 = "tf.MatrixDiagPartV3"(%10, %cst_4, %cst_5) <{align = "RIGHT_LEFT"}> {device = ""} : (tensor<?x?x?xi16>, tensor<i32>, tensor<i16>) -> tensor<?x?xi16>
    %12 = "tf.Identity"(%11) {device = ""} : (tensor<?x?xi16>) -> tensor<?x?xi16>
    return %12 : tensor<?x?xi16>
  }
}
