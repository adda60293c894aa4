module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_calls_894(%arg0: tensor<?x4x4x4x3xf32> {tf._user_specified_name = "x"}) -> (tensor<?x2x2x3x2xf32>, tensor<?x1x1x1x3xf32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x", outputs = "identity_RetVal,identity_1_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<0.707106769> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_0 = "tf.Const"() <{value = dense<5.000000e-01> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %0 = "tf.Neg"(%arg0) {device = ""} : (tensor<?x4x4x4x3xf32>) -> tensor<?x4x4x4x3xf32>
    %1 = "tf.Mul"(%0, %cst) {device = ""} : (tensor<?x4x4x4x3xf32>, tensor<f32>) -> tensor<?x4x4x4x3xf32>
    %2 = "tf.Erfc"(%1) {device = ""} : (tensor<?x4x4x4x3xf32>) -> tensor<?x4x4x4x3xf32>
    %3 = "tf.Mul"(%arg0, %cst_0) {device = ""} : (tensor<?x4x4x4x3xf32>, tensor<f32>) -> tensor<?x4x4x4x3xf32>
    %4 = "tf.Mul"(%3, %2) {device = ""} : (tensor<?x4x4x4x3xf32>, tensor<?x4x4x4x3xf32>) -> tensor<?x4x4x4x3xf32>
    %5 = "tf.PartitionedCall"(%4) <{config = "", config_proto = "\0A\07\0A\03CPU\10\01\0A\07\0A\03GPU\10\002\02J\008\01\82\01\00\92\01\02J\00", executor_type = "", f = @"__inference_<lambda>_8680"}> {_collective_manager_ids = [], _read_only_resource_inputs = [], device = ""} : (tensor<?x4x4x4x3xf32>) -> tensor<?x2x2x2x3xf32>
    %6 = "tf.PartitionedCall"(%5) <{config = "", config_proto = "\0A\07\0A\03CPU\10\01\0A\07\0A\03GPU\10\002\02J\008\01\82\01\00\92\01\02J\00", executor_type = "", f = @"__inference_<lambda>_8900"}> {_collective_manager_ids = [], _read_only_resource_inputs = [], device = ""} : (tensor<?x2x2x2x3xf32>) -> tensor<?x1x1x1x3xf32>
    %7 = "tf.Identity"(%6) {device = ""} : (tensor<?x1x1x1x3xf32>) -> tensor<?x1x1x1x3xf32>
    %8 = "tf.PartitionedCall"(%arg0) <{config = "", config_proto = "\0A\07\0A\03CPU\10\01\0A\07\0A\03GPU\10\002\02J\008\01\82\01\00\92\01\02J\00", executor_type = "", f = @"__inference_<lambda>_8680"}> {_collective_manager_ids = [], _read_only_resource_inputs = [], device = ""} : (tensor<?x4x4x4x3xf32>) -> tensor<?x2x2x2x3xf32>
    %9 = "tf.PartitionedCall"(%8) <{config = "", config_proto = "\0A\07\0A\03CPU\10\01\0A\07\0A\03GPU\10\002\02J\008\01\82\01\00\92\01\02J\00", executor_type = "", f = @"__inference_<lambda>_8760"}> {_collective_manager_ids = [], _read_only_resource_inputs = [], device = ""} : (tensor<?x2x2x2x3xf32>) -> tensor<?x2x2x3x2xf32>
    %10 = "tf.Identity"(%9) {device = ""} : (tensor<?x2x2x3x2xf32>) -> tensor<?x2x2x3x2xf32>
    return %10, %7 : tensor<?x2x2x3x2xf32>, tensor<?x1x1x1x3xf32>
  }
  func.func private @"__inference_<lambda>_8680"(%arg0: tensor<?x4x4x4x3xf32> {tf._user_specified_name = "v"}) -> tensor<?x2x2x2x3xf32> attributes {tf._construction_context = "kEagerRuntime"} {
    %0 = "tf.AvgPool3D"(%arg0) <{data_format = "NDHWC", ksize = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<?x4x4x4x3xf32>) -> tensor<?x2x2x2x3xf32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<?x2x2x2x3xf32>) -> tensor<?x2x2x2x3xf32>
    return %1 : tensor<?x2x2x2x3xf32>
  }
  func.func private @"__inference_<lambda>_8900"(%arg0: tensor<?x2x2x2x3xf32> {tf._user_specified_name = "v"}) -> tensor<?x1x1x1x3xf32> attributes {tf._construction_context = "kEagerRuntime"} {
    %0 = "tf.AvgPool3D"(%arg0) <{data_format = "NDHWC", ksize = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<?x2x2x2x3xf32>) -> tensor<?x1x1x1x3xf32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<?x1x1x1x3xf32>) -> tensor<?x1x1x1x3xf32>
    return %1 : tensor<?x1x1x1x3xf32>
  }
  func.func private @"__inference_<lambda>_8760"(%arg0: tensor<?x2x2x2x3xf32> {tf._user_specified_name = "m"}) -> tensor<?x2x2x3x2xf32> attributes {tf._construction_context = "kEagerRuntime"} {
    %cst = "tf.Const"() <{value = dense<[-1, 1]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_0 = "tf.Const"() <{value = dense<-1.000000e+00> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %0 = "tf.MatrixDiagPartV3"(%arg0, %cst, %cst_0) <{align = "LEFT_RIGHT"}> {device = ""} : (tensor<?x2x2x2x3xf32>, tensor<2xi32>, tensor<f32>) -> tensor<?x2x2x3x2xf32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<?x2x2x3x2xf32>) -> tensor<?x2x2x3x2xf32>
    return %1 : tensor<?x2x2x3x2xf32>
  }
}
