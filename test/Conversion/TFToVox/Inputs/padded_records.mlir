module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_padded_records_110(%arg0: tensor<?x2x!tf_type.string> {tf._user_specified_name = "raw"}) -> (tensor<?x2xi64>, tensor<?x3xi8>, tensor<i32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "raw", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<1> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_0 = "tf.Const"() <{value = dense<0> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_1 = "tf.Const"() <{value = dense<[0, 1]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_2 = "tf.Const"() <{value = dense<16> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_3 = "tf.Const"() <{value = dense<3> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_4 = "tf.Const"() <{value = dense<-1> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %0 = "tf.Reshape"(%arg0, %cst_4) {device = ""} : (tensor<?x2x!tf_type.string>, tensor<1xi32>) -> tensor<?x!tf_type.string>
    %1 = "tf.DecodePaddedRaw"(%0, %cst_3) <{little_endian = true}> {device = ""} : (tensor<?x!tf_type.string>, tensor<i32>) -> tensor<?x3xi8>
    %2 = "tf.Identity"(%1) {device = ""} : (tensor<?x3xi8>) -> tensor<?x3xi8>
    %3 = "tf.Size"(%arg0) {device = ""} : (tensor<?x2x!tf_type.string>) -> tensor<i32>
    %4 = "tf.Identity"(%3) {device = ""} : (tensor<i32>) -> tensor<i32>
    %5 = "tf.StridedSlice"(%arg0, %cst_1, %cst_0, %cst) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 3 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<?x2x!tf_type.string>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x1x!tf_type.string>
    %6 = "tf.Squeeze"(%5) <{squeeze_dims = [1]}> {device = ""} : (tensor<?x1x!tf_type.string>) -> tensor<?x!tf_type.string>
    %7 = "tf.DecodePaddedRaw"(%6, %cst_2) <{little_endian = true}> {device = ""} : (tensor<?x!tf_type.string>, tensor<i32>) -> tensor<?x2xi64>
    %8 = "tf.Identity"(%7) {device = ""} : (tensor<?x2xi64>) -> tensor<?x2xi64>
    return %8, %2, %4 : tensor<?x2xi64>, tensor<?x3xi8>, tensor<i32>
  }
}
