module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_unsigned_607(%arg0: tensor<?x1xui8> {tf._user_specified_name = "x"}, %arg1: tensor<5xui8> {tf._user_specified_name = "y"}) -> (tensor<?x5xi1>, tensor<?x5xi1>, tensor<?x5xi1>, tensor<?x5xi1>, tensor<?x5xi1>, tensor<?x5xi1>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x1xf32>, tensor<?x1xf16>, tensor<?x1xi8>, tensor<?x1xui64>, tensor<?x1xi1>, tensor<?x1xcomplex<f32>>, tensor<?x1xui8>, tensor<ui8>, tensor<ui8>, tensor<ui8>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x,y", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal,identity_3_RetVal,identity_4_RetVal,identity_5_RetVal,identity_6_RetVal,identity_7_RetVal,identity_8_RetVal,identity_9_RetVal,identity_10_RetVal,identity_11_RetVal,identity_12_RetVal,identity_13_RetVal,identity_14_RetVal,identity_15_RetVal,identity_16_RetVal,identity_17_RetVal,identity_18_RetVal,identity_19_RetVal,identity_20_RetVal,identity_21_RetVal,identity_22_RetVal,identity_23_RetVal,identity_24_RetVal,identity_25_RetVal,identity_26_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<[0, 1]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %0 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xui8>) -> tensor<?x1xf32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<?x1xf32>) -> tensor<?x1xf32>
    %2 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xui8>) -> tensor<?x1xf16>
    %3 = "tf.Identity"(%2) {device = ""} : (tensor<?x1xf16>) -> tensor<?x1xf16>
    %4 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xui8>) -> tensor<?x1xi8>
    %5 = "tf.Identity"(%4) {device = ""} : (tensor<?x1xi8>) -> tensor<?x1xi8>
    %6 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xui8>) -> tensor<?x1xui64>
    %7 = "tf.Identity"(%6) {device = ""} : (tensor<?x1xui64>) -> tensor<?x1xui64>
    %8 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xui8>) -> tensor<?x1xi1>
    %9 = "tf.Identity"(%8) {device = ""} : (tensor<?x1xi1>) -> tensor<?x1xi1>
    %10 = "tf.Cast"(%arg0) <{Truncate = false}> {device = ""} : (tensor<?x1xui8>) -> tensor<?x1xcomplex<f32>>
    %11 = "tf.Identity"(%10) {device = ""} : (tensor<?x1xcomplex<f32>>) -> tensor<?x1xcomplex<f32>>
    %12 = "tf.Invert"(%arg0) {device = ""} : (tensor<?x1xui8>) -> tensor<?x1xui8>
    %13 = "tf.Identity"(%12) {device = ""} : (tensor<?x1xui8>) -> tensor<?x1xui8>
    %14 = "tf.Max"(%arg0, %cst) <{keep_dims = false}> {device = ""} : (tensor<?x1xui8>, tensor<2xi32>) -> tensor<ui8>
    %15 = "tf.Identity"(%14) {device = ""} : (tensor<ui8>) -> tensor<ui8>
    %16 = "tf.Mean"(%arg0, %cst) <{keep_dims = false}> {device = ""} : (tensor<?x1xui8>, tensor<2xi32>) -> tensor<ui8>
    %17 = "tf.Identity"(%16) {device = ""} : (tensor<ui8>) -> tensor<ui8>
    %18 = "tf.Min"(%arg0, %cst) <{keep_dims = false}> {device = ""} : (tensor<?x1xui8>, tensor<2xi32>) -> tensor<ui8>
    %19 = "tf.Identity"(%18) {device = ""} : (tensor<ui8>) -> tensor<ui8>
    %20 = "tf.BitwiseAnd"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xui8>
    %21 = "tf.Identity"(%20) {device = ""} : (tensor<?x5xui8>) -> tensor<?x5xui8>
    %22 = "tf.BitwiseXor"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xui8>
    %23 = "tf.Identity"(%22) {device = ""} : (tensor<?x5xui8>) -> tensor<?x5xui8>
    %24 = "tf.Equal"(%arg0, %arg1) <{incompatible_shape_error = true}> {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xi1>
    %25 = "tf.Identity"(%24) {device = ""} : (tensor<?x5xi1>) -> tensor<?x5xi1>
    %26 = "tf.FloorDiv"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xui8>
    %27 = "tf.Identity"(%26) {device = ""} : (tensor<?x5xui8>) -> tensor<?x5xui8>
    %28 = "tf.FloorMod"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xui8>
    %29 = "tf.Identity"(%28) {device = ""} : (tensor<?x5xui8>) -> tensor<?x5xui8>
    %30 = "tf.Greater"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xi1>
    %31 = "tf.Identity"(%30) {device = ""} : (tensor<?x5xi1>) -> tensor<?x5xi1>
    %32 = "tf.GreaterEqual"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xi1>
    %33 = "tf.Identity"(%32) {device = ""} : (tensor<?x5xi1>) -> tensor<?x5xi1>
    %34 = "tf.LeftShift"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xui8>
    %35 = "tf.Identity"(%34) {device = ""} : (tensor<?x5xui8>) -> tensor<?x5xui8>
    %36 = "tf.Less"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xi1>
    %37 = "tf.Identity"(%36) {device = ""} : (tensor<?x5xi1>) -> tensor<?x5xi1>
    %38 = "tf.LessEqual"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xi1>
    %39 = "tf.Identity"(%38) {device = ""} : (tensor<?x5xi1>) -> tensor<?x5xi1>
    %40 = "tf.Maximum"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xui8>
    %41 = "tf.Identity"(%40) {device = ""} : (tensor<?x5xui8>) -> tensor<?x5xui8>
    %42 = "tf.Minimum"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xui8>
    %43 = "tf.Identity"(%42) {device = ""} : (tensor<?x5xui8>) -> tensor<?x5xui8>
    %44 = "tf.Mul"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xui8>
    %45 = "tf.Identity"(%44) {device = ""} : (tensor<?x5xui8>) -> tensor<?x5xui8>
    %46 = "tf.NotEqual"(%arg0, %arg1) <{incompatible_shape_error = true}> {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xi1>
    %47 = "tf.Identity"(%46) {device = ""} : (tensor<?x5xi1>) -> tensor<?x5xi1>
    %48 = "tf.RightShift"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xui8>
    %49 = "tf.Identity"(%48) {device = ""} : (tensor<?x5xui8>) -> tensor<?x5xui8>
    %50 = "tf.Sub"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xui8>
    %51 = "tf.Identity"(%50) {device = ""} : (tensor<?x5xui8>) -> tensor<?x5xui8>
    %52 = "tf.TruncateDiv"(%arg0, %arg1) {device = ""} : (tensor<?x1xui8>, tensor<5xui8>) -> tensor<?x5xui8>
    %53 = "tf.Identity"(%52) {device = ""} : (tensor<?x5xui8>) -> tensor<?x5xui8>
    return %25, %47, %37, %39, %31, %33, %43, %41, %51, %45, %27, %29, %53, %21, %23, %35, %49, %1, %3, %5, %7, %9, %11, %13, %15, %19, %17 : tensor<?x5xi1>, tensor<?x5xi1>, tensor<?x5xi1>, tensor<?x5xi1>, tensor<?x5xi1>, tensor<?x5xi1>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x5xui8>, tensor<?x1xf32>, tensor<?x1xf16>, tensor<?x1xi8>, tensor<?x1xui64>, tensor<?x1xi1>, tensor<?x1xcomplex<f32>>, tensor<?x1xui8>, tensor<ui8>, tensor<ui8>, tensor<ui8>
  }
}
