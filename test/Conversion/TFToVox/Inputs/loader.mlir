module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_loader_1678(%arg0: tensor<1x!tf_type.string> {tf._user_specified_name = "files"}) -> (tensor<*xf32>, tensor<*xf32>, tensor<i32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "assert_positive/assert_less/Assert/Assert", inputs = "files", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<-1> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_0 = "tf.Const"() <{value = dense<3> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_1 = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_2 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_3 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_4 = "tf.Const"() <{value = dense<2> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_5 = "tf.Const"() <{value = dense<0> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_6 = "tf.Const"() <{value = dense<6> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_7 = "tf.Const"() <{value = dense<"no rows.  "> : tensor<!tf_type.string>}> {device = ""} : () -> tensor<!tf_type.string>
    %cst_8 = "tf.Const"() <{value = dense<"Condition x > 0 did not hold element-wise:"> : tensor<!tf_type.string>}> {device = ""} : () -> tensor<!tf_type.string>
    %cst_9 = "tf.Const"() <{value = dense<"x (strided_slice_1:0) = "> : tensor<!tf_type.string>}> {device = ""} : () -> tensor<!tf_type.string>
    %cst_10 = "tf.Const"() <{value = dense<> : tensor<0xi32>}> : () -> tensor<0xi32>
    %0 = "tf.StridedSlice"(%arg0, %cst_3, %cst_2, %cst_2) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<1x!tf_type.string>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<!tf_type.string>
    %1 = "tf.Substr"(%0, %cst_5, %cst_6) {T = i32, device = "", unit = "BYTE"} : (tensor<!tf_type.string>, tensor<i32>, tensor<i32>) -> tensor<!tf_type.string>
    %2 = "tf.DecodeRaw"(%1) {device = "", little_endian = true, out_type = i16} : (tensor<!tf_type.string>) -> tensor<?xi16>
    %3 = "tf.Cast"(%2) <{Truncate = false}> {device = ""} : (tensor<?xi16>) -> tensor<?xi32>
    %4 = "tf.StridedSlice"(%3, %cst_3, %cst_2, %cst_2) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<?xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %5 = "tf.Less"(%cst_5, %4) {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %6 = "tf.All"(%5, %cst_10) <{keep_dims = false}> {device = ""} : (tensor<i1>, tensor<0xi32>) -> tensor<i1>
    "tf.Assert"(%6, %cst_7, %cst_8, %cst_9, %4) <{summarize = 3 : i64}> {device = ""} : (tensor<i1>, tensor<!tf_type.string>, tensor<!tf_type.string>, tensor<!tf_type.string>, tensor<i32>) -> ()
    %7 = "tf.StridedSlice"(%3, %cst_1, %cst_0, %cst_2) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<?xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %8 = "tf.Substr"(%0, %cst_6, %7) {T = i32, device = "", unit = "BYTE"} : (tensor<!tf_type.string>, tensor<i32>, tensor<i32>) -> tensor<!tf_type.string>
    %9 = "tf.Mul"(%4, %cst_4) {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %10 = "tf.StridedSlice"(%3, %cst_2, %cst_1, %cst_2) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<?xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %11 = "tf.Mul"(%9, %10) {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %12 = "tf.Equal"(%7, %11) <{incompatible_shape_error = false}> {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %13 = "tf.If"(%12, %8) <{else_branch = @cond_false_16210, is_stateless = true, then_branch = @cond_true_16200}> {Tcond = i1, Tin = [!tf_type.string], Tout = [f32], _lower_using_switch_merge = true, _read_only_resource_inputs = [], device = ""} : (tensor<i1>, tensor<!tf_type.string>) -> tensor<?xf32>
    %14 = "tf.Identity"(%13) {device = ""} : (tensor<?xf32>) -> tensor<?xf32>
    %15 = "tf.StridedSlice"(%3, %cst_3, %cst_1, %cst_2) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<?xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xi32>
    %16 = "tf.Reshape"(%14, %15) {device = ""} : (tensor<?xf32>, tensor<?xi32>) -> tensor<*xf32>
    %17 = "tf.Identity"(%16) {device = ""} : (tensor<*xf32>) -> tensor<*xf32>
    %18:4 = "tf.While"(%cst_5, %cst, %16, %cst_5) <{body = @while_body_16400, cond = @while_cond_16390, is_stateless = true, parallel_iterations = 10 : i64, shape_invariant}> {T = [i32, i32, f32, i32], _lower_using_switch_merge = true, _num_original_outputs = 4 : i64, _read_only_resource_inputs = [], device = "", output_shapes = [#tf_type.shape<>, #tf_type.shape<>, #tf_type.shape<*>, #tf_type.shape<>]} : (tensor<i32>, tensor<i32>, tensor<*xf32>, tensor<i32>) -> (tensor<i32>, tensor<i32>, tensor<*xf32>, tensor<i32>)
    %19 = "tf.Identity"(%18#2) {device = ""} : (tensor<*xf32>) -> tensor<*xf32>
    %20 = "tf.Identity"(%18#3) {device = ""} : (tensor<i32>) -> tensor<i32>
    return %17, %19, %20 : tensor<*xf32>, tensor<*xf32>, tensor<i32>
  }
  func.func private @cond_false_16210(%arg0: tensor<!tf_type.string> {tf._user_specified_name = "Substr_1"}) -> tensor<?xf32> attributes {tf._construction_context = "kEagerRuntime"} {
    %0 = "tf.DecodeRaw"(%arg0) {device = "", little_endian = true, out_type = f32} : (tensor<!tf_type.string>) -> tensor<?xf32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<?xf32>) -> tensor<?xf32>
    return %1 : tensor<?xf32>
  }
  func.func private @cond_true_16200(%arg0: tensor<!tf_type.string> {tf._user_specified_name = "Substr_1"}) -> tensor<?xf32> attributes {tf._construction_context = "kEagerRuntime"} {
    %0 = "tf.DecodeRaw"(%arg0) {device = "", little_endian = true, out_type = i16} : (tensor<!tf_type.string>) -> tensor<?xi16>
    %1 = "tf.Cast"(%0) <{Truncate = false}> {device = ""} : (tensor<?xi16>) -> tensor<?xf32>
    %2 = "tf.Identity"(%1) {device = ""} : (tensor<?xf32>) -> tensor<?xf32>
    return %2 : tensor<?xf32>
  }
  func.func private @while_body_16400(%arg0: tensor<i32> {tf._user_specified_name = "while/loop_counter"}, %arg1: tensor<i32> {tf._user_specified_name = "while/maximum_iterations"}, %arg2: tensor<*xf32>, %arg3: tensor<i32>) -> (tensor<i32>, tensor<i32>, tensor<*xf32>, tensor<i32>) attributes {tf._construction_context = "kEagerRuntime"} {
    %cst = "tf.Const"() <{value = dense<1> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_0 = "tf.Const"() <{value = dense<5.000000e-01> : tensor<f32>}> : () -> tensor<f32>
    %0 = "tf.Mul"(%arg2, %cst_0) {device = ""} : (tensor<*xf32>, tensor<f32>) -> tensor<*xf32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<*xf32>) -> tensor<*xf32>
    %2 = "tf.AddV2"(%arg3, %cst) {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %3 = "tf.Identity"(%2) {device = ""} : (tensor<i32>) -> tensor<i32>
    %4 = "tf.AddV2"(%arg0, %cst) {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %5 = "tf.Identity"(%4) {device = ""} : (tensor<i32>) -> tensor<i32>
    %6 = "tf.Identity"(%arg1) {device = ""} : (tensor<i32>) -> tensor<i32>
    return %5, %6, %1, %3 : tensor<i32>, tensor<i32>, tensor<*xf32>, tensor<i32>
  }
  func.func private @while_cond_16390(%arg0: tensor<i32> {tf._user_specified_name = "while/loop_counter"}, %arg1: tensor<i32> {tf._user_specified_name = "while/maximum_iterations"}, %arg2: tensor<*xf32>, %arg3: tensor<i32>) -> tensor<*xi1> attributes {tf._construction_context = "kEagerRuntime"} {
    %cst = "tf.Const"() <{value = dense<1.000000e+00> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_1 = "tf.Const"() <{value = dense<0> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %0 = "tf.Rank"(%arg2) {device = ""} : (tensor<*xf32>) -> tensor<i32>
    %1 = "tf.Range"(%cst_1, %0, %cst_0) {device = ""} : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?xi32>
    %2 = "tf.Max"(%arg2, %1) <{keep_dims = false}> {device = ""} : (tensor<*xf32>, tensor<?xi32>) -> tensor<*xf32>
    %3 = "tf.Greater"(%2, %cst) {device = ""} : (tensor<*xf32>, tensor<f32>) -> tensor<*xi1>
    %4 = "tf.Identity"(%3) {device = ""} : (tensor<*xi1>) -> tensor<*xi1>
    return %4 : tensor<*xi1>
  }
}
