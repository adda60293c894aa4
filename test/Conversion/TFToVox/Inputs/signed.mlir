module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_signed_514(%arg0: tensor<?x1xi32> {tf._user_specified_name = "x"}, %arg1: tensor<6xi32> {tf._user_specified_name = "y"}) -> (tensor<?x6xi1>, tensor<?x6xi1>, tensor<?x6xi1>, tensor<?x6xi1>, tensor<?x6xi1>, tensor<?x6xi1>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x1xf32>, tensor<?x1xf16>, tensor<?x1xi8>, tensor<?x1xui64>, tensor<?x1xi1>, tensor<?x1xcomplex<f32>>, tensor<?x1xi32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<?x1xi32>, tensor<?x1xi32>, tensor<?x6xi32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x,y", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal,identity_3_RetVal,identity_4_RetVal,identity_5_RetVal,identity_6_RetVal,identity_7_RetVal,identity_8_RetVal,identity_9_RetVal,identity_10_RetVal,identity_11_RetVal,identity_12_RetVal,identity_13_RetVal,identity_14_RetVal,identity_15_RetVal,identity_16_RetVal,identity_17_RetVal,identity_18_RetVal,identity_19_RetVal,identity_20_RetVal,identity_21_RetVal,identity_22_RetVal,identity_23_RetVal,identity_24_RetVal,identity_25_RetVal,identity_26_RetVal,identity_27_RetVal,identity_28_RetVal,identity_29_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<[0, 1]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_0 = "tf.Const"() <{value = dense<5> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_1 = "tf.Const"() <{value = dense<7> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %0 = "tf.Abs"(%arg0) {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xi32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xi32>
    %2 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xf32>
    %3 = "tf.Identity"(%2) {device = ""} : (tensor<?x1xf32>) -> tensor<?x1xf32>
    %4 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xf16>
    %5 = "tf.Identity"(%4) {device = ""} : (tensor<?x1xf16>) -> tensor<?x1xf16>
    %6 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xi8>
    %7 = "tf.Identity"(%6) {device = ""} : (tensor<?x1xi8>) -> tensor<?x1xi8>
    %8 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xui64>
    %9 = "tf.Identity"(%8) {device = ""} : (tensor<?x1xui64>) -> tensor<?x1xui64>
    %10 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xi1>
    %11 = "tf.Identity"(%10) {device = ""} : (tensor<?x1xi1>) -> tensor<?x1xi1>
    %12 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xcomplex<f32>>
    %13 = "tf.Identity"(%12) {device = ""} : (tensor<?x1xcomplex<f32>>) -> tensor<?x1xcomplex<f32>>
    %14 = "tf.Invert"(%arg0) {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xi32>
    %15 = "tf.Identity"(%14) {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xi32>
    %16 = "tf.Max"(%arg0, %cst) <{keep_dims = false}> {device = ""} : (tensor<?x1xi32>, tensor<2xi32>) -> tensor<i32>
    %17 = "tf.Identity"(%16) {device = ""} : (tensor<i32>) -> tensor<i32>
    %18 = "tf.Mean"(%arg0, %cst) <{keep_dims = false}> {device = ""} : (tensor<?x1xi32>, tensor<2xi32>) -> tensor<i32>
    %19 = "tf.Identity"(%18) {device = ""} : (tensor<i32>) -> tensor<i32>
    %20 = "tf.Min"(%arg0, %cst) <{keep_dims = false}> {device = ""} : (tensor<?x1xi32>, tensor<2xi32>) -> tensor<i32>
    %21 = "tf.Identity"(%20) {device = ""} : (tensor<i32>) -> tensor<i32>
    %22 = "tf.Sign"(%arg0) {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xi32>
    %23 = "tf.Identity"(%22) {device = ""} : (tensor<?x1xi32>) -> tensor<?x1xi32>
    %24 = "tf.FloorMod"(%arg0, %cst_0) {device = ""} : (tensor<?x1xi32>, tensor<i32>) -> tensor<?x1xi32>
    %25 = "tf.BitwiseAnd"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %26 = "tf.Identity"(%25) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    %27 = "tf.BitwiseXor"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %28 = "tf.Identity"(%27) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    %29 = "tf.Equal"(%arg0, %arg1) <{incompatible_shape_error = true}> {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi1>
    %30 = "tf.Identity"(%29) {device = ""} : (tensor<?x6xi1>) -> tensor<?x6xi1>
    %31 = "tf.FloorDiv"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %32 = "tf.Identity"(%31) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    %33 = "tf.FloorMod"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %34 = "tf.Identity"(%33) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    %35 = "tf.Greater"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi1>
    %36 = "tf.Identity"(%35) {device = ""} : (tensor<?x6xi1>) -> tensor<?x6xi1>
    %37 = "tf.GreaterEqual"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi1>
    %38 = "tf.Identity"(%37) {device = ""} : (tensor<?x6xi1>) -> tensor<?x6xi1>
    %39 = "tf.LeftShift"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %40 = "tf.Identity"(%39) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    %41 = "tf.Less"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi1>
    %42 = "tf.Identity"(%41) {device = ""} : (tensor<?x6xi1>) -> tensor<?x6xi1>
    %43 = "tf.LessEqual"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi1>
    %44 = "tf.Identity"(%43) {device = ""} : (tensor<?x6xi1>) -> tensor<?x6xi1>
    %45 = "tf.Maximum"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %46 = "tf.Identity"(%45) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    %47 = "tf.Minimum"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %48 = "tf.Identity"(%47) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    %49 = "tf.Mul"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %50 = "tf.Identity"(%49) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    %51 = "tf.NotEqual"(%arg0, %arg1) <{incompatible_shape_error = true}> {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi1>
    %52 = "tf.Identity"(%51) {device = ""} : (tensor<?x6xi1>) -> tensor<?x6xi1>
    %53 = "tf.RightShift"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %54 = "tf.Identity"(%53) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    %55 = "tf.Sub"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %56 = "tf.Identity"(%55) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    %57 = "tf.TruncateDiv"(%arg0, %arg1) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %58 = "tf.Identity"(%57) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    %59 = "tf.FloorMod"(%arg1, %cst_1) {device = ""} : (tensor<6xi32>, tensor<i32>) -> tensor<6xi32>
    %60 = "tf.Abs"(%59) {device = ""} : (tensor<6xi32>) -> tensor<6xi32>
    %61 = "tf.Pow"(%24, %60) {device = ""} : (tensor<?x1xi32>, tensor<6xi32>) -> tensor<?x6xi32>
    %62 = "tf.Identity"(%61) {device = ""} : (tensor<?x6xi32>) -> tensor<?x6xi32>
    return %30, %52, %42, %44, %36, %38, %48, %46, %56, %50, %32, %34, %58, %26, %28, %40, %54, %3, %5, %7, %9, %11, %13, %15, %17, %21, %19, %1, %23, %62 : tensor<?x6xi1>, tensor<?x6xi1>, tensor<?x6xi1>, tensor<?x6xi1>, tensor<?x6xi1>, tensor<?x6xi1>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x6xi32>, tensor<?x1xf32>, tensor<?x1xf16>, tensor<?x1xi8>, tensor<?x1xui64>, tensor<?x1xi1>, tensor<?x1xcomplex<f32>>, tensor<?x1xi32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<?x1xi32>, tensor<?x1xi32>, tensor<?x6xi32>
  }
}
