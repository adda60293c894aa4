module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_attention_975(%arg0: tensor<?x?x4x4xf32> {tf._user_specified_name = "x"}, %arg1: tensor<4x5xf32> {tf._user_specified_name = "weights"}) -> (tensor<?x?x4x4xf32>, tensor<?x?x4x4xf32>, tensor<?x?x4x5xf32>, tensor<?x?xf32>, tensor<?x?x2x2x4xf32>, tensor<?x?x4x4xf32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x,weights", outputs = "identity_1_RetVal,identity_2_RetVal,identity_3_RetVal,identity_4_RetVal,identity_5_RetVal,identity_6_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<1.000000e+00> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_0 = "tf.Const"() <{value = dense<[0, 1, 2]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_1 = "tf.Const"() <{value = dense<3> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_2 = "tf.Const"() <{value = dense<0> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_3 = "tf.Const"() <{value = dense<5> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_4 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_5 = "tf.Const"() <{value = dense<2> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_6 = "tf.Const"() <{value = dense<[[3, 0], [1, 1]]> : tensor<2x2xi32>}> {device = ""} : () -> tensor<2x2xi32>
    %cst_7 = "tf.Const"() <{value = dense<[0, 3, 2, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
    %0 = "tf.GatherV2"(%arg0, %cst_6, %cst_5) <{batch_dims = 0 : i64}> {device = ""} : (tensor<?x?x4x4xf32>, tensor<2x2xi32>, tensor<i32>) -> tensor<?x?x2x2x4xf32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<?x?x2x2x4xf32>) -> tensor<?x?x2x2x4xf32>
    %2 = "tf.Shape"(%arg0) {device = ""} : (tensor<?x?x4x4xf32>) -> tensor<4xi32>
    %3 = "tf.GatherV2"(%2, %cst_0, %cst_2) <{batch_dims = 0 : i64}> {device = ""} : (tensor<4xi32>, tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
    %4 = "tf.Prod"(%3, %cst_4) <{keep_dims = false}> {device = ""} : (tensor<3xi32>, tensor<1xi32>) -> tensor<i32>
    %5 = "tf.ConcatV2"(%3, %cst_3, %cst_2) {device = ""} : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<4xi32>
    %6 = "tf.GatherV2"(%2, %cst_1, %cst_2) <{batch_dims = 0 : i64}> {device = ""} : (tensor<4xi32>, tensor<1xi32>, tensor<i32>) -> tensor<1xi32>
    %7 = "tf.Prod"(%6, %cst_4) <{keep_dims = false}> {device = ""} : (tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %8 = "tf.Pack"(%4, %7) <{axis = 0 : i64}> {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
    %9 = "tf.Reshape"(%arg0, %8) {device = ""} : (tensor<?x?x4x4xf32>, tensor<2xi32>) -> tensor<?x?xf32>
    %10 = "tf.MatMul"(%9, %arg1) <{grad_a = false, grad_b = false, transpose_a = false, transpose_b = false}> {device = ""} : (tensor<?x?xf32>, tensor<4x5xf32>) -> tensor<?x5xf32>
    %11 = "tf.Reshape"(%10, %5) {device = ""} : (tensor<?x5xf32>, tensor<4xi32>) -> tensor<?x?x4x5xf32>
    %12 = "tf.Identity"(%11) {device = ""} : (tensor<?x?x4x5xf32>) -> tensor<?x?x4x5xf32>
    %13 = "tf.Einsum"(%arg0, %arg0) <{equation = "...qd,...kd->...qk"}> {device = ""} : (tensor<?x?x4x4xf32>, tensor<?x?x4x4xf32>) -> tensor<?x?x4x4xf32>
    %14 = "tf.Softmax"(%13) {device = ""} : (tensor<?x?x4x4xf32>) -> tensor<?x?x4x4xf32>
    %15 = "tf.Identity"(%14) {device = ""} : (tensor<?x?x4x4xf32>) -> tensor<?x?x4x4xf32>
    %16 = "tf.Transpose"(%13, %cst_7) {device = ""} : (tensor<?x?x4x4xf32>, tensor<4xi32>) -> tensor<?x4x4x?xf32>
    %17 = "tf.LogSoftmax"(%16) {device = ""} : (tensor<?x4x4x?xf32>) -> tensor<?x4x4x?xf32>
    %18 = "tf.Transpose"(%17, %cst_7) {device = ""} : (tensor<?x4x4x?xf32>, tensor<4xi32>) -> tensor<?x?x4x4xf32>
    %19 = "tf.Identity"(%18) {device = ""} : (tensor<?x?x4x4xf32>) -> tensor<?x?x4x4xf32>
    %20 = "tf.Einsum"(%arg0) <{equation = "bhii->hb"}> {device = ""} : (tensor<?x?x4x4xf32>) -> tensor<?x?xf32>
    %21 = "tf.Identity"(%20) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %22 = "tf.Sigmoid"(%arg0) {device = ""} : (tensor<?x?x4x4xf32>) -> tensor<?x?x4x4xf32>
    %23 = "tf.Mul"(%arg0, %22) {device = ""} : (tensor<?x?x4x4xf32>, tensor<?x?x4x4xf32>) -> tensor<?x?x4x4xf32>
    %24:3 = "tf.IdentityN"(%23, %arg0, %cst) {_gradient_op_type = "CustomGradient-961", device = ""} : (tensor<?x?x4x4xf32>, tensor<?x?x4x4xf32>, tensor<f32>) -> (tensor<?x?x4x4xf32>, tensor<?x?x4x4xf32>, tensor<f32>)
    %25 = "tf.Identity"(%24#0) {device = ""} : (tensor<?x?x4x4xf32>) -> tensor<?x?x4x4xf32>
    return %15, %19, %12, %21, %1, %25 : tensor<?x?x4x4xf32>, tensor<?x?x4x4xf32>, tensor<?x?x4x5xf32>, tensor<?x?xf32>, tensor<?x?x2x2x4xf32>, tensor<?x?x4x4xf32>
  }
}
