module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_shapes_804(%arg0: tensor<?x?x?x?x?xf32> {tf._user_specified_name = "x"}) -> (tensor<2x?x?xf32>, tensor<?x?x1x2xf32>, tensor<f32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_0 = "tf.Const"() <{value = dense<[0, 1, 2]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_1 = "tf.Const"() <{value = dense<-2> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_2 = "tf.Const"() <{value = dense<2.000000e+00> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_3 = "tf.Const"() <{value = dense<7.000000e+00> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_4 = "tf.Const"() <{value = dense<[[0, 0], [1, 0], [0, 2], [0, 0], [0, 0]]> : tensor<5x2xi32>}> {device = ""} : () -> tensor<5x2xi32>
    %cst_5 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_6 = "tf.Const"() <{value = dense<24> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_7 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_8 = "tf.Const"() <{value = dense<4> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_9 = "tf.Const"() <{value = dense<0> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_10 = "tf.Const"() <{value = dense<[0, 1]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_11 = "tf.Const"() <{value = dense<1> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_12 = "tf.Const"() <{value = dense<[0, -1]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_13 = "tf.Const"() <{value = dense<[0, 3, 1, 2, 4]> : tensor<5xi32>}> {device = ""} : () -> tensor<5xi32>
    %0 = "tf.Shape"(%arg0) {device = ""} : (tensor<?x?x?x?x?xf32>) -> tensor<5xi32>
    %1:5 = "tf.Unpack"(%0) <{axis = 0 : i64}> {device = ""} : (tensor<5xi32>) -> (tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>)
    %2 = "tf.Mul"(%1#4, %cst_6) {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %3 = "tf.Transpose"(%arg0, %cst_13) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<5xi32>) -> tensor<?x?x?x?x?xf32>
    %4 = "tf.PadV2"(%3, %cst_4, %cst_3) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<5x2xi32>, tensor<f32>) -> tensor<?x?x?x?x?xf32>
    %5 = "tf.Shape"(%4) {device = ""} : (tensor<?x?x?x?x?xf32>) -> tensor<5xi32>
    %6 = "tf.Fill"(%5, %cst_2) {device = ""} : (tensor<5xi32>, tensor<f32>) -> tensor<?x?x?x?x?xf32>
    %7 = "tf.ZerosLike"(%4) {device = ""} : (tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
    %8 = "tf.ConcatV2"(%4, %7, %6, %cst_5) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<?x?x?x?x?xf32>, tensor<?x?x?x?x?xf32>, tensor<i32>) -> tensor<?x?x?x?x?xf32>
    %9 = "tf.ExtractVolumePatches"(%8) {T = f32, device = "", ksizes = [1, 2, 2, 2, 1], padding = "SAME", strides = [1, 2, 1, 3, 1]} : (tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
    %10 = "tf.Shape"(%9) {device = ""} : (tensor<?x?x?x?xf32>) -> tensor<4xi32>
    %11 = "tf.StridedSlice"(%10, %cst_7, %cst_8, %cst_7) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<4xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xi32>
    %12 = "tf.Prod"(%11, %cst) <{keep_dims = false}> {device = ""} : (tensor<3xi32>, tensor<1xi32>) -> tensor<i32>
    %13 = "tf.Pack"(%1#0, %12, %2) <{axis = 0 : i64}> {device = ""} : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<3xi32>
    %14 = "tf.Reshape"(%9, %13) {device = ""} : (tensor<?x?x?x?xf32>, tensor<3xi32>) -> tensor<?x?x?xf32>
    %15 = "tf.EnsureShape"(%14) <{shape = #tf_type.shape<2x?x?>}> {device = ""} : (tensor<?x?x?xf32>) -> tensor<2x?x?xf32>
    %16 = "tf.Identity"(%15) {device = ""} : (tensor<2x?x?xf32>) -> tensor<2x?x?xf32>
    %17 = "tf.StridedSlice"(%14, %cst_9, %cst_10, %cst_11) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 1 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 2 : i64}> {device = ""} : (tensor<?x?x?xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
    %18 = "tf.StridedSlice"(%14, %cst_12, %cst_9, %cst_11) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 1 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 2 : i64}> {device = ""} : (tensor<?x?x?xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
    %19 = "tf.Pack"(%17, %18) <{axis = -1 : i64}> {device = ""} : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?x2xf32>
    %20 = "tf.ExpandDims"(%19, %cst_1) {device = ""} : (tensor<?x?x2xf32>, tensor<i32>) -> tensor<?x?x1x2xf32>
    %21 = "tf.Identity"(%20) {device = ""} : (tensor<?x?x1x2xf32>) -> tensor<?x?x1x2xf32>
    %22 = "tf.Mean"(%19, %cst_0) <{keep_dims = false}> {device = ""} : (tensor<?x?x2xf32>, tensor<3xi32>) -> tensor<f32>
    %23 = "tf.Identity"(%22) {device = ""} : (tensor<f32>) -> tensor<f32>
    return %16, %21, %23 : tensor<2x?x?xf32>, tensor<?x?x1x2xf32>, tensor<f32>
  }
}
