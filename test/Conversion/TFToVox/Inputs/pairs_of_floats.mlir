module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_pairs_of_floats_423(%arg0: tensor<?x1xf32> {tf._user_specified_name = "x"}, %arg1: tensor<?xf32> {tf._user_specified_name = "y"}) -> (tensor<?x?xi1>, tensor<?x?xi1>, tensor<?x?xi1>, tensor<?x?xi1>, tensor<?x?xi1>, tensor<?x?xi1>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x,y", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal,identity_3_RetVal,identity_4_RetVal,identity_5_RetVal,identity_6_RetVal,identity_7_RetVal,identity_8_RetVal,identity_9_RetVal,identity_10_RetVal,identity_11_RetVal,identity_12_RetVal,identity_13_RetVal,identity_14_RetVal,identity_15_RetVal,identity_16_RetVal"}} {
    %0 = "tf.Atan2"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %2 = "tf.Equal"(%arg0, %arg1) <{incompatible_shape_error = true}> {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xi1>
    %3 = "tf.Identity"(%2) {device = ""} : (tensor<?x?xi1>) -> tensor<?x?xi1>
    %4 = "tf.FloorDiv"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    %5 = "tf.Identity"(%4) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %6 = "tf.FloorMod"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    %7 = "tf.Identity"(%6) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %8 = "tf.Greater"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xi1>
    %9 = "tf.Identity"(%8) {device = ""} : (tensor<?x?xi1>) -> tensor<?x?xi1>
    %10 = "tf.GreaterEqual"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xi1>
    %11 = "tf.Identity"(%10) {device = ""} : (tensor<?x?xi1>) -> tensor<?x?xi1>
    %12 = "tf.Less"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xi1>
    %13 = "tf.Identity"(%12) {device = ""} : (tensor<?x?xi1>) -> tensor<?x?xi1>
    %14 = "tf.LessEqual"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xi1>
    %15 = "tf.Identity"(%14) {device = ""} : (tensor<?x?xi1>) -> tensor<?x?xi1>
    %16 = "tf.Maximum"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    %17 = "tf.Identity"(%16) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %18 = "tf.Minimum"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    %19 = "tf.Identity"(%18) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %20 = "tf.Mul"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    %21 = "tf.Identity"(%20) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %22 = "tf.MulNoNan"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    %23 = "tf.Identity"(%22) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %24 = "tf.NotEqual"(%arg0, %arg1) <{incompatible_shape_error = true}> {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xi1>
    %25 = "tf.Identity"(%24) {device = ""} : (tensor<?x?xi1>) -> tensor<?x?xi1>
    %26 = "tf.Pow"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    %27 = "tf.Identity"(%26) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %28 = "tf.RealDiv"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    %29 = "tf.Identity"(%28) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %30 = "tf.SquaredDifference"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    %31 = "tf.Identity"(%30) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %32 = "tf.Sub"(%arg0, %arg1) {device = ""} : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    %33 = "tf.Identity"(%32) {device = ""} : (tensor<?x?xf32>) -> tensor<?x?xf32>
    return %3, %25, %13, %15, %9, %11, %19, %17, %33, %21, %29, %5, %7, %27, %31, %23, %1 : tensor<?x?xi1>, tensor<?x?xi1>, tensor<?x?xi1>, tensor<?x?xi1>, tensor<?x?xi1>, tensor<?x?xi1>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>
  }
}
