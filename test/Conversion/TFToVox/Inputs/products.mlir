module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_products_747(%arg0: tensor<?x?x3x4xf32> {tf._user_specified_name = "x"}, %arg1: tensor<?x4x4xf32> {tf._user_specified_name = "y"}) -> (tensor<?x?x3x4xf32>, tensor<3x4xf32>, tensor<?xf32>, tensor<?x?x4x4xf32>, tensor<?x4x4xf32>, tensor<?x4xf32>, tensor<?x?x3x4xf16>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x,y", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal,identity_3_RetVal,identity_4_RetVal,identity_5_RetVal,identity_6_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<[1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00]> : tensor<4xf32>}> {device = ""} : () -> tensor<4xf32>
    %cst_0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_1 = "tf.Const"() <{value = dense<0.000000e+00> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_2 = "tf.Const"() <{value = dense<-1> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_3 = "tf.Const"() <{value = dense<(0.000000e+00,0.000000e+00)> : tensor<complex<f32>>}> {device = ""} : () -> tensor<complex<f32>>
    %cst_4 = "tf.Const"() <{value = dense<0> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_5 = "tf.Const"() <{value = dense<1> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_6 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_7 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %0 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x?x3x4xf32>) -> tensor<?x?x3x4xf16>
    %1 = "tf.BatchMatMulV2"(%arg0, %arg0) <{adj_x = true, adj_y = false, grad_x = false, grad_y = false}> {device = ""} : (tensor<?x?x3x4xf32>, tensor<?x?x3x4xf32>) -> tensor<?x?x4x4xf32>
    %2 = "tf.BiasAdd"(%1, %cst) <{data_format = "NHWC"}> {device = ""} : (tensor<?x?x4x4xf32>, tensor<4xf32>) -> tensor<?x?x4x4xf32>
    %3 = "tf.Identity"(%2) {device = ""} : (tensor<?x?x4x4xf32>) -> tensor<?x?x4x4xf32>
    %4 = "tf.StridedSlice"(%arg0, %cst_4, %cst_5, %cst_5) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 3 : i64}> {device = ""} : (tensor<?x?x3x4xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x4xf32>
    %5 = "tf.BiasAdd"(%arg1, %cst) <{data_format = "NCHW"}> {device = ""} : (tensor<?x4x4xf32>, tensor<4xf32>) -> tensor<?x4x4xf32>
    %6 = "tf.Identity"(%5) {device = ""} : (tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
    %7 = "tf.Cast"(%arg1) <{Truncate = false}> {device = ""} : (tensor<?x4x4xf32>) -> tensor<?x4x4xf16>
    %8 = "tf.BatchMatMulV2"(%0, %7) <{adj_x = false, adj_y = false, grad_x = false, grad_y = false}> {device = ""} : (tensor<?x?x3x4xf16>, tensor<?x4x4xf16>) -> tensor<?x?x3x4xf16>
    %9 = "tf.Identity"(%8) {device = ""} : (tensor<?x?x3x4xf16>) -> tensor<?x?x3x4xf16>
    %10 = "tf.BatchMatMulV2"(%arg0, %arg1) <{adj_x = false, adj_y = false, grad_x = false, grad_y = false}> {device = ""} : (tensor<?x?x3x4xf32>, tensor<?x4x4xf32>) -> tensor<?x?x3x4xf32>
    %11 = "tf.Identity"(%10) {device = ""} : (tensor<?x?x3x4xf32>) -> tensor<?x?x3x4xf32>
    %12 = "tf.BatchMatMulV2"(%arg1, %arg1) <{adj_x = false, adj_y = false, grad_x = false, grad_y = false}> {device = ""} : (tensor<?x4x4xf32>, tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
    %13 = "tf.MatrixDiagPartV3"(%12, %cst_0, %cst_1) <{align = "RIGHT_LEFT"}> {device = ""} : (tensor<?x4x4xf32>, tensor<i32>, tensor<f32>) -> tensor<?x4xf32>
    %14 = "tf.Sum"(%13, %cst_2) <{keep_dims = false}> {device = ""} : (tensor<?x4xf32>, tensor<1xi32>) -> tensor<?xf32>
    %15 = "tf.Identity"(%14) {device = ""} : (tensor<?xf32>) -> tensor<?xf32>
    %16 = "tf.Mul"(%arg1, %arg1) {device = ""} : (tensor<?x4x4xf32>, tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
    %17 = "tf.Complex"(%arg1, %16) {device = ""} : (tensor<?x4x4xf32>, tensor<?x4x4xf32>) -> tensor<?x4x4xcomplex<f32>>
    %18 = "tf.BatchMatMulV2"(%17, %17) <{adj_x = true, adj_y = false, grad_x = false, grad_y = false}> {device = ""} : (tensor<?x4x4xcomplex<f32>>, tensor<?x4x4xcomplex<f32>>) -> tensor<?x4x4xcomplex<f32>>
    %19 = "tf.Sub"(%18, %17) {device = ""} : (tensor<?x4x4xcomplex<f32>>, tensor<?x4x4xcomplex<f32>>) -> tensor<?x4x4xcomplex<f32>>
    %20 = "tf.MatrixDiagPartV3"(%19, %cst_0, %cst_3) <{align = "RIGHT_LEFT"}> {device = ""} : (tensor<?x4x4xcomplex<f32>>, tensor<i32>, tensor<complex<f32>>) -> tensor<?x4xcomplex<f32>>
    %21 = "tf.ComplexAbs"(%20) {device = ""} : (tensor<?x4xcomplex<f32>>) -> tensor<?x4xf32>
    %22 = "tf.Identity"(%21) {device = ""} : (tensor<?x4xf32>) -> tensor<?x4xf32>
    %23 = "tf.StridedSlice"(%arg1, %cst_6, %cst_7, %cst_7) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<?x4x4xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4x4xf32>
    %24 = "tf.MatMul"(%4, %23) <{grad_a = false, grad_b = false, transpose_a = false, transpose_b = true}> {device = ""} : (tensor<3x4xf32>, tensor<4x4xf32>) -> tensor<3x4xf32>
    %25 = "tf.Identity"(%24) {device = ""} : (tensor<3x4xf32>) -> tensor<3x4xf32>
    return %11, %25, %15, %3, %6, %22, %9 : tensor<?x?x3x4xf32>, tensor<3x4xf32>, tensor<?xf32>, tensor<?x?x4x4xf32>, tensor<?x4x4xf32>, tensor<?x4xf32>, tensor<?x?x3x4xf16>
  }
}
