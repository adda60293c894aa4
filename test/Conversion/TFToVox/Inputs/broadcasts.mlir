module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_broadcasts_245(%arg0: tensor<?x?x?xf32> {tf._user_specified_name = "x"}, %arg1: tensor<?x?xf32> {tf._user_specified_name = "y"}, %arg2: tensor<?x?x?xf32> {tf._user_specified_name = "z"}) -> (tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?x3xf32>, tensor<?x?x?xf32>, tensor<2x5x3xf32>, tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?x?xf32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x,y,z", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal,identity_3_RetVal,identity_4_RetVal,identity_5_RetVal,identity_6_RetVal,identity_7_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<[1.000000e+00, 5.000000e-01, 2.500000e-01]> : tensor<3xf32>}> : () -> tensor<3xf32>
    %cst_0 = "tf.Const"() <{value = dense<[2, 5, 3]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_1 = "tf.Const"() <{value = dense<0.000000e+00> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_2 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_3 = "tf.Const"() <{value = dense<0> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_4 = "tf.Const"() <{value = dense<[0, 1, 1]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_5 = "tf.Const"() <{value = dense<1> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %0 = "tf.StridedSlice"(%arg0, %cst_3, %cst_4, %cst_5) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 1 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 6 : i64}> {device = ""} : (tensor<?x?x?xf32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?xf32>
    %1 = "tf.Greater"(%0, %cst_1) {device = ""} : (tensor<?xf32>, tensor<f32>) -> tensor<?xi1>
    %2 = "tf.BroadcastTo"(%arg1, %cst_0) {device = ""} : (tensor<?x?xf32>, tensor<3xi32>) -> tensor<2x5x3xf32>
    %3 = "tf.Identity"(%2) {device = ""} : (tensor<2x5x3xf32>) -> tensor<2x5x3xf32>
    %4 = "tf.Tile"(%arg1, %cst_2) {device = ""} : (tensor<?x?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
    %5 = "tf.Identity"(%4) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %6 = "tf.AddV2"(%arg0, %arg1) {device = ""} : (tensor<?x?x?xf32>, tensor<?x?xf32>) -> tensor<?x?x?xf32>
    %7 = "tf.Identity"(%6) {device = ""} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %8 = "tf.Mul"(%arg1, %cst) {device = ""} : (tensor<?x?xf32>, tensor<3xf32>) -> tensor<?x3xf32>
    %9 = "tf.Identity"(%8) {device = ""} : (tensor<?x3xf32>) -> tensor<?x3xf32>
    %10 = "tf.AddN"(%arg0, %arg2, %arg0) {device = ""} : (tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %11 = "tf.Identity"(%10) {device = ""} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %12 = "tf.Greater"(%arg0, %arg2) {device = ""} : (tensor<?x?x?xf32>, tensor<?x?x?xf32>) -> tensor<?x?x?xi1>
    %13 = "tf.SelectV2"(%12, %arg1, %arg0) {device = ""} : (tensor<?x?x?xi1>, tensor<?x?xf32>, tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %14 = "tf.Identity"(%13) {device = ""} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %15 = "tf.Select"(%1, %arg0, %arg2) {device = ""} : (tensor<?xi1>, tensor<?x?x?xf32>, tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %16 = "tf.Identity"(%15) {device = ""} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %17 = "tf.Mul"(%arg0, %arg2) {device = ""} : (tensor<?x?x?xf32>, tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %18 = "tf.Identity"(%17) {device = ""} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    return %7, %18, %9, %14, %3, %16, %11, %5 : tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?x3xf32>, tensor<?x?x?xf32>, tensor<2x5x3xf32>, tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?x?xf32>
  }
}
