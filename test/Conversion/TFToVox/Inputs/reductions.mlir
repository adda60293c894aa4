module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_reductions_691(%arg0: tensor<?x?x4xf64> {tf._user_specified_name = "x"}, %arg1: tensor<2x?xf32> {tf._user_specified_name = "empty"}) -> (tensor<f32>, tensor<1x?x1xf64>, tensor<?x2xf32>, tensor<?xf64>, tensor<?x2xf64>, tensor<?x2xi1>, tensor<?x2xi1>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<?x2xf32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x,empty", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal,identity_3_RetVal,identity_4_RetVal,identity_5_RetVal,identity_6_RetVal,identity_7_RetVal,identity_8_RetVal,identity_9_RetVal,identity_10_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<1> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_0 = "tf.Const"() <{value = dense<[0, 3]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_1 = "tf.Const"() <{value = dense<0> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_2 = "tf.Const"() <{value = dense<1> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_3 = "tf.Const"() <{value = dense<[0, 0, 2]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_4 = "tf.Const"() <{value = dense<0> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_5 = "tf.Const"() <{value = dense<1> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_6 = "tf.Const"() <{value = dense<[0, 1, 2]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_7 = "tf.Const"() <{value = dense<3.000000e+00> : tensor<f64>}> {device = ""} : () -> tensor<f64>
    %cst_8 = "tf.Const"() <{value = dense<-2> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_9 = "tf.Const"() <{value = dense<[0, -1]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_10 = "tf.Const"() <{value = dense<[1, 2]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %0 = "tf.Max"(%arg1, %cst_5) <{keep_dims = false}> {device = ""} : (tensor<2x?xf32>, tensor<i32>) -> tensor<2xf32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<2xf32>) -> tensor<2xf32>
    %2 = "tf.Mean"(%arg1, %cst_5) <{keep_dims = false}> {device = ""} : (tensor<2x?xf32>, tensor<i32>) -> tensor<2xf32>
    %3 = "tf.Identity"(%2) {device = ""} : (tensor<2xf32>) -> tensor<2xf32>
    %4 = "tf.Sum"(%arg1, %cst_5) <{keep_dims = false}> {device = ""} : (tensor<2x?xf32>, tensor<i32>) -> tensor<2xf32>
    %5 = "tf.Identity"(%4) {device = ""} : (tensor<2xf32>) -> tensor<2xf32>
    %6 = "tf.StridedSlice"(%arg0, %cst_4, %cst_3, %cst_2) <{begin_mask = 7 : i64, ellipsis_mask = 0 : i64, end_mask = 3 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<?x?x4xf64>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?x?x2xf64>
    %7 = "tf.Cast"(%6) <{Truncate = false}> {device = ""} : (tensor<?x?x2xf64>) -> tensor<?x?x2xf32>
    %8 = "tf.Max"(%7, %cst_8) <{keep_dims = false}> {device = ""} : (tensor<?x?x2xf32>, tensor<i32>) -> tensor<?x2xf32>
    %9 = "tf.Identity"(%8) {device = ""} : (tensor<?x2xf32>) -> tensor<?x2xf32>
    %10 = "tf.Sum"(%7, %cst_6) <{keep_dims = false}> {device = ""} : (tensor<?x?x2xf32>, tensor<3xi32>) -> tensor<f32>
    %11 = "tf.Identity"(%10) {device = ""} : (tensor<f32>) -> tensor<f32>
    %12 = "tf.Mean"(%7, %cst_5) <{keep_dims = true}> {device = ""} : (tensor<?x?x2xf32>, tensor<i32>) -> tensor<?x1x2xf32>
    %13 = "tf.SquaredDifference"(%7, %12) {device = ""} : (tensor<?x?x2xf32>, tensor<?x1x2xf32>) -> tensor<?x?x2xf32>
    %14 = "tf.Mean"(%13, %cst_5) <{keep_dims = false}> {device = ""} : (tensor<?x?x2xf32>, tensor<i32>) -> tensor<?x2xf32>
    %15 = "tf.Sqrt"(%14) {device = ""} : (tensor<?x2xf32>) -> tensor<?x2xf32>
    %16 = "tf.Identity"(%15) {device = ""} : (tensor<?x2xf32>) -> tensor<?x2xf32>
    %17 = "tf.Greater"(%6, %cst_7) {device = ""} : (tensor<?x?x2xf64>, tensor<f64>) -> tensor<?x?x2xi1>
    %18 = "tf.Any"(%17, %cst_5) <{keep_dims = false}> {device = ""} : (tensor<?x?x2xi1>, tensor<i32>) -> tensor<?x2xi1>
    %19 = "tf.Identity"(%18) {device = ""} : (tensor<?x2xi1>) -> tensor<?x2xi1>
    %20 = "tf.Less"(%6, %cst_7) {device = ""} : (tensor<?x?x2xf64>, tensor<f64>) -> tensor<?x?x2xi1>
    %21 = "tf.All"(%20, %cst_5) <{keep_dims = false}> {device = ""} : (tensor<?x?x2xi1>, tensor<i32>) -> tensor<?x2xi1>
    %22 = "tf.Identity"(%21) {device = ""} : (tensor<?x2xi1>) -> tensor<?x2xi1>
    %23 = "tf.Mean"(%6, %cst_9) <{keep_dims = true}> {device = ""} : (tensor<?x?x2xf64>, tensor<2xi32>) -> tensor<1x?x1xf64>
    %24 = "tf.Identity"(%23) {device = ""} : (tensor<1x?x1xf64>) -> tensor<1x?x1xf64>
    %25 = "tf.Min"(%6, %cst_10) <{keep_dims = false}> {device = ""} : (tensor<?x?x2xf64>, tensor<2xi32>) -> tensor<?xf64>
    %26 = "tf.Identity"(%25) {device = ""} : (tensor<?xf64>) -> tensor<?xf64>
    %27 = "tf.StridedSlice"(%6, %cst_1, %cst_0, %cst) <{begin_mask = 3 : i64, ellipsis_mask = 0 : i64, end_mask = 1 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<?x?x2xf64>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?x2xf64>
    %28 = "tf.Prod"(%27, %cst_5) <{keep_dims = false}> {device = ""} : (tensor<?x?x2xf64>, tensor<i32>) -> tensor<?x2xf64>
    %29 = "tf.Identity"(%28) {device = ""} : (tensor<?x2xf64>) -> tensor<?x2xf64>
    return %11, %24, %9, %26, %29, %19, %22, %5, %3, %1, %16 : tensor<f32>, tensor<1x?x1xf64>, tensor<?x2xf32>, tensor<?xf64>, tensor<?x2xf64>, tensor<?x2xi1>, tensor<?x2xi1>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<?x2xf32>
  }
}
