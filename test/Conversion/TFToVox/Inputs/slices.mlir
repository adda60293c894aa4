module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_slices_200(%arg0: tensor<?x?x?xf32> {tf._user_specified_name = "x"}, %arg1: tensor<3xi32> {tf._user_specified_name = "at"}) -> (tensor<?x?x?xf32>, tensor<?x?x1xf32>, tensor<?x?x?xf32>, tensor<?x1x?xf32>, tensor<?x?xf32>, tensor<*xf32>, tensor<2x?x3xf32>, tensor<?x?x?xf32>, tensor<3xi32>, tensor<?x?x?xf32>, tensor<f32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x,at", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal,identity_3_RetVal,identity_4_RetVal,identity_5_RetVal,identity_6_RetVal,identity_7_RetVal,identity_8_RetVal,identity_9_RetVal,identity_10_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<1> : tensor<3xi32>}> : () -> tensor<3xi32>
    %cst_0 = "tf.Const"() <{value = dense<3> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_1 = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_2 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_3 = "tf.Const"() <{value = dense<[1, -3, 1, -2]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_4 = "tf.Const"() <{value = dense<[3, 0, 0, 0]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_5 = "tf.Const"() <{value = dense<[2, 0, 0, 5]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_6 = "tf.Const"() <{value = dense<1> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_7 = "tf.Const"() <{value = dense<[9, 1]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_8 = "tf.Const"() <{value = dense<[-9, 4]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_9 = "tf.Const"() <{value = dense<[4, 3, 2]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_10 = "tf.Const"() <{value = dense<[3, 2, 1]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_11 = "tf.Const"() <{value = dense<-1> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_12 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_13 = "tf.Const"() <{value = dense<0> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_14 = "tf.Const"() <{value = dense<[0, 0, -1]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_15 = "tf.Const"() <{value = dense<[-1, 2]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_16 = "tf.Const"() <{value = dense<[0, 1]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_17 = "tf.Const"() <{value = dense<[2, -1, 3]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_18 = "tf.Const"() <{value = dense<[1, 0, 2]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_19 = "tf.Const"() <{value = dense<[0, -1]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_20 = "tf.Const"() <{value = dense<0> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_21 = "tf.Const"() <{value = dense<1> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %0 = "tf.StridedSlice"(%arg1, %cst_12, %cst_2, %cst_2) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %1 = "tf.StridedSlice"(%arg1, %cst_2, %cst_1, %cst_2) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %2 = "tf.StridedSlice"(%arg1, %cst_1, %cst_0, %cst_2) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %3 = "tf.AddV2"(%2, %cst_21) {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %4 = "tf.Pack"(%cst_20, %1, %3) <{axis = 0 : i64}> {device = ""} : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<3xi32>
    %5 = "tf.Pack"(%0, %cst_20, %2) <{axis = 0 : i64}> {device = ""} : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<3xi32>
    %6 = "tf.Pack"(%2) <{axis = 0 : i64}> {device = ""} : (tensor<i32>) -> tensor<1xi32>
    %7 = "tf.ReverseV2"(%arg0, %cst_19) {device = ""} : (tensor<?x?x?xf32>, tensor<2xi32>) -> tensor<?x?x?xf32>
    %8 = "tf.Identity"(%7) {device = ""} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %9 = "tf.Shape"(%arg0) {device = ""} : (tensor<?x?x?xf32>) -> tensor<3xi32>
    %10 = "tf.StridedSlice"(%9, %cst_12, %cst_12, %cst_11) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 1 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xi32>
    %11 = "tf.Identity"(%10) {device = ""} : (tensor<3xi32>) -> tensor<3xi32>
    %12 = "tf.Slice"(%arg0, %cst_18, %cst_17) {device = ""} : (tensor<?x?x?xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<2x?x3xf32>
    %13 = "tf.Identity"(%12) {device = ""} : (tensor<2x?x3xf32>) -> tensor<2x?x3xf32>
    %14:3 = "tf.Split"(%cst_21, %arg0) {device = ""} : (tensor<i32>, tensor<?x?x?xf32>) -> (tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?x?x?xf32>)
    %15 = "tf.Identity"(%14#2) {device = ""} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %16 = "tf.StridedSlice"(%arg0, %cst_16, %cst_19, %cst_15) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 1 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<?x?x?xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?x?xf32>
    %17 = "tf.Identity"(%16) {device = ""} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %18 = "tf.StridedSlice"(%arg0, %cst_14, %cst_13, %cst) <{begin_mask = 0 : i64, ellipsis_mask = 1 : i64, end_mask = 0 : i64, new_axis_mask = 2 : i64, shrink_axis_mask = 4 : i64}> {device = ""} : (tensor<?x?x?xf32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?x?x1xf32>
    %19 = "tf.Identity"(%18) {device = ""} : (tensor<?x?x1xf32>) -> tensor<?x?x1xf32>
    %20 = "tf.StridedSlice"(%arg0, %cst_10, %cst_9, %cst) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 7 : i64}> {device = ""} : (tensor<?x?x?xf32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) -> tensor<f32>
    %21 = "tf.Identity"(%20) {device = ""} : (tensor<f32>) -> tensor<f32>
    %22 = "tf.StridedSlice"(%arg0, %cst_8, %cst_7, %cst_6) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<?x?x?xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?x?xf32>
    %23 = "tf.Identity"(%22) {device = ""} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %24 = "tf.StridedSlice"(%arg0, %cst_5, %cst_4, %cst_3) <{begin_mask = 2 : i64, ellipsis_mask = 0 : i64, end_mask = 2 : i64, new_axis_mask = 4 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<?x?x?xf32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<?x1x?xf32>
    %25 = "tf.Identity"(%24) {device = ""} : (tensor<?x1x?xf32>) -> tensor<?x1x?xf32>
    %26 = "tf.StridedSlice"(%arg0, %5, %4, %cst) <{begin_mask = 2 : i64, ellipsis_mask = 0 : i64, end_mask = 1 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 4 : i64}> {device = ""} : (tensor<?x?x?xf32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?x?xf32>
    %27 = "tf.Identity"(%26) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %28 = "tf.StridedSlice"(%arg0, %cst_12, %cst_12, %6) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 1 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<?x?x?xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<*xf32>
    %29 = "tf.Identity"(%28) {device = ""} : (tensor<*xf32>) -> tensor<*xf32>
    return %17, %19, %23, %25, %27, %29, %13, %8, %11, %15, %21 : tensor<?x?x?xf32>, tensor<?x?x1xf32>, tensor<?x?x?xf32>, tensor<?x1x?xf32>, tensor<?x?xf32>, tensor<*xf32>, tensor<2x?x3xf32>, tensor<?x?x?xf32>, tensor<3xi32>, tensor<?x?x?xf32>, tensor<f32>
  }
}
