module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_main_257(%arg0: tensor<1x33x257x321x1xf32> {tf._user_specified_name = "tensors_0"}) -> (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "tensors_0", outputs = "identity_RetVal,identity_1_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<0.00999999977> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_0 = "tf.Const"() <{value = dense<[0, 1, 0, 0]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_1 = "tf.Const"() <{value = dense<[0, 0, -1, -1]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_2 = "tf.Const"() <{value = dense<1> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_3 = "tf.Const"() <{value = dense<0> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_4 = "tf.Const"() <{value = dense<[0, -1, -1, -1]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_5 = "tf.Const"() <{value = dense<[0, 0, 1, 0]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_6 = "tf.Const"() <{value = dense<[0, -1, 0, -1]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_7 = "tf.Const"() <{value = dense<[0, 0, 0, 1]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_8 = "tf.Const"() <{value = dense<[0, -1, -1, 0]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %0 = "tf.StridedSlice"(%arg0, %cst_0, %cst_1, %cst_2) <{begin_mask = 13 : i64, ellipsis_mask = 0 : i64, end_mask = 3 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<1x33x257x321x1xf32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<1x32x256x320x1xf32>
    %1 = "tf.StridedSlice"(%arg0, %cst_3, %cst_4, %cst_2) <{begin_mask = 15 : i64, ellipsis_mask = 0 : i64, end_mask = 1 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<1x33x257x321x1xf32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<1x32x256x320x1xf32>
    %2 = "tf.Sub"(%0, %1) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %3 = "tf.StridedSlice"(%arg0, %cst_5, %cst_6, %cst_2) <{begin_mask = 11 : i64, ellipsis_mask = 0 : i64, end_mask = 5 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<1x33x257x321x1xf32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<1x32x256x320x1xf32>
    %4 = "tf.Sub"(%3, %1) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %5 = "tf.Mul"(%4, %4) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %6 = "tf.AvgPool3D"(%5) <{data_format = "NDHWC", ksize = [1, 1, 7, 7, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %7 = "tf.Mul"(%4, %2) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %8 = "tf.AvgPool3D"(%7) <{data_format = "NDHWC", ksize = [1, 1, 7, 7, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %9 = "tf.StridedSlice"(%arg0, %cst_7, %cst_8, %cst_2) <{begin_mask = 7 : i64, ellipsis_mask = 0 : i64, end_mask = 9 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<1x33x257x321x1xf32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<1x32x256x320x1xf32>
    %10 = "tf.Sub"(%9, %1) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %11 = "tf.Mul"(%10, %10) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %12 = "tf.AvgPool3D"(%11) <{data_format = "NDHWC", ksize = [1, 1, 7, 7, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %13 = "tf.Mul"(%12, %8) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %14 = "tf.Mul"(%12, %6) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %15 = "tf.Mul"(%10, %4) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %16 = "tf.AvgPool3D"(%15) <{data_format = "NDHWC", ksize = [1, 1, 7, 7, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %17 = "tf.Mul"(%16, %16) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %18 = "tf.Sub"(%14, %17) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %19 = "tf.AddV2"(%18, %cst) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<f32>) -> tensor<1x32x256x320x1xf32>
    %20 = "tf.Mul"(%16, %8) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %21 = "tf.Mul"(%10, %2) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %22 = "tf.AvgPool3D"(%21) <{data_format = "NDHWC", ksize = [1, 1, 7, 7, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %23 = "tf.Mul"(%6, %22) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %24 = "tf.Sub"(%20, %23) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %25 = "tf.RealDiv"(%24, %19) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %26 = "tf.Identity"(%25) {device = ""} : (tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %27 = "tf.Mul"(%16, %22) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %28 = "tf.Sub"(%27, %13) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %29 = "tf.RealDiv"(%28, %19) {device = ""} : (tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    %30 = "tf.Identity"(%29) {device = ""} : (tensor<1x32x256x320x1xf32>) -> tensor<1x32x256x320x1xf32>
    return %26, %30 : tensor<1x32x256x320x1xf32>, tensor<1x32x256x320x1xf32>
  }
}
