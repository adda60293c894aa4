module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_indices_1554(%arg0: tensor<?x4x4xf32> {tf._user_specified_name = "x"}, %arg1: tensor<?x2xi32> {tf._user_specified_name = "which"}) -> (tensor<?x4x?x2xf32>, tensor<?x4x4xf32>, tensor<?x4x4xf32>, tensor<?x4xi64>, tensor<?x2x3xf32>, tensor<4xf32>, tensor<?x4x4x2xui16>, tensor<?xi64>, tensor<?x4x1xf32>, tensor<?x4x3xf32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x,which", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal,identity_3_RetVal,identity_4_RetVal,identity_5_RetVal,identity_6_RetVal,identity_7_RetVal,identity_8_RetVal,identity_9_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<> : tensor<0xi32>}> : () -> tensor<0xi32>
    %cst_0 = "tf.Const"() <{value = dense<4> : tensor<i32>}> : () -> tensor<i32>
    %cst_1 = "tf.Const"() <{value = dense<4> : tensor<1xi32>}> : () -> tensor<1xi32>
    %cst_2 = "tf.Const"() <{value = dense<1> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_3 = "tf.Const"() <{value = dense<0> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_4 = "tf.Const"() <{value = dense<1.000000e+00> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_5 = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_6 = "tf.Const"() <{value = dense<[1, -1, 1]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_7 = "tf.Const"() <{value = dense<[0, 0, 1]> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_8 = "tf.Const"() <{value = dense<0> : tensor<3xi32>}> {device = ""} : () -> tensor<3xi32>
    %cst_9 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_10 = "tf.Const"() <{value = dense<-2> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_11 = "tf.Const"() <{value = dense<3> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_12 = "tf.Const"() <{value = dense<-1> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_13 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_14 = "tf.Const"() <{value = dense<0.000000e+00> : tensor<f32>}> {device = ""} : () -> tensor<f32>
    %cst_15 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_16 = "tf.Const"() <{value = dense<0> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_17 = "tf.Const"() <{value = dense<2> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_18 = "tf.Const"() <{value = dense<1> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_19 = "tf.Const"() <{value = dense<[1, -1]> : tensor<2xi32>}> {device = ""} : () -> tensor<2xi32>
    %cst_20 = "tf.Const"() <{value = dense<[0, 1, 2]> : tensor<3xi32>}> : () -> tensor<3xi32>
    %cst_21 = "tf.Const"() <{value = dense<[0, 1, 2, 3]> : tensor<4xi32>}> : () -> tensor<4xi32>
    %cst_22 = "tf.Const"() <{value = dense<[2, 0, 1]> : tensor<3xi32>}> : () -> tensor<3xi32>
    %cst_23 = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
    %cst_24 = "tf.Const"() <{value = dense<[1, 0, 2]> : tensor<3xi32>}> : () -> tensor<3xi32>
    %cst_25 = "tf.Const"() <{value = dense<1.000000e+00> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %cst_26 = "tf.Const"() <{value = dense<1.000000e+00> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
    %0 = "tf.PartitionedCall"(%cst_16) <{config = "", config_proto = "", executor_type = "", f = @gradient_tape_cond_1_false_13360}> {_lower_using_switch_merge = true, _read_only_resource_inputs = [], device = ""} : (tensor<i32>) -> tensor<i32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<i32>) -> tensor<i32>
    %2 = "tf.PartitionedCall"(%cst_16) <{config = "", config_proto = "", executor_type = "", f = @gradient_tape_cond_false_13230}> {_lower_using_switch_merge = true, _read_only_resource_inputs = [], device = ""} : (tensor<i32>) -> tensor<i32>
    %3 = "tf.Identity"(%2) {device = ""} : (tensor<i32>) -> tensor<i32>
    %4 = "tf.Bitcast"(%arg1) {device = ""} : (tensor<?x2xi32>) -> tensor<?xi64>
    %5 = "tf.Identity"(%4) {device = ""} : (tensor<?xi64>) -> tensor<?xi64>
    %6 = "tf.Size"(%arg1) {device = ""} : (tensor<?x2xi32>) -> tensor<i32>
    %7 = "tf.ExpandDims"(%6, %cst_16) {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<1xi32>
    %8 = "tf.Reshape"(%arg1, %7) {device = ""} : (tensor<?x2xi32>, tensor<1xi32>) -> tensor<?xi32>
    %9 = "tf.OneHot"(%arg1, %cst_11, %cst_4, %cst_14) <{axis = -1 : i64}> {device = ""} : (tensor<?x2xi32>, tensor<i32>, tensor<f32>, tensor<f32>) -> tensor<?x2x3xf32>
    %10 = "tf.Identity"(%9) {device = ""} : (tensor<?x2x3xf32>) -> tensor<?x2x3xf32>
    %11 = "tf.StridedSlice"(%arg1, %cst_3, %cst_2, %cst_2) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 3 : i64}> {device = ""} : (tensor<?x2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<i32>
    %12 = "tf.Reshape"(%11, %cst_9) {device = ""} : (tensor<i32>, tensor<1xi32>) -> tensor<1xi32>
    %13 = "tf.ArgMax"(%arg0, %cst_18) {device = ""} : (tensor<?x4x4xf32>, tensor<i32>) -> tensor<?x4xi64>
    %14 = "tf.Identity"(%13) {device = ""} : (tensor<?x4xi64>) -> tensor<?x4xi64>
    %15 = "tf.Bitcast"(%arg0) {device = ""} : (tensor<?x4x4xf32>) -> tensor<?x4x4x2xui16>
    %16 = "tf.Identity"(%15) {device = ""} : (tensor<?x4x4x2xui16>) -> tensor<?x4x4x2xui16>
    %17 = "tf.GatherV2"(%arg0, %11, %cst_18) <{batch_dims = 0 : i64}> {device = ""} : (tensor<?x4x4xf32>, tensor<i32>, tensor<i32>) -> tensor<?x4xf32>
    %18 = "tf.MatrixDiagV3"(%17, %cst_16, %cst_15, %cst_15, %cst_14) <{align = "RIGHT_LEFT"}> {device = ""} : (tensor<?x4xf32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<f32>) -> tensor<?x4x4xf32>
    %19 = "tf.Shape"(%18) {device = ""} : (tensor<?x4x4xf32>) -> tensor<3xi32>
    %20 = "tf.MatrixBandPart"(%arg0, %cst_18, %cst_16) {device = ""} : (tensor<?x4x4xf32>, tensor<i32>, tensor<i32>) -> tensor<?x4x4xf32>
    %21 = "tf.AddV2"(%20, %18) {device = ""} : (tensor<?x4x4xf32>, tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
    %22 = "tf.GatherV2"(%21, %arg1, %cst_17) <{batch_dims = 0 : i64}> {device = ""} : (tensor<?x4x4xf32>, tensor<?x2xi32>, tensor<i32>) -> tensor<?x4x?x2xf32>
    %23 = "tf.Identity"(%22) {device = ""} : (tensor<?x4x?x2xf32>) -> tensor<?x4x?x2xf32>
    %24 = "tf.Shape"(%22) {device = ""} : (tensor<?x4x?x2xf32>) -> tensor<4xi32>
    %r0, %r1 = "tf.BroadcastGradientArgs"(%24, %24) {device = ""} : (tensor<4xi32>, tensor<4xi32>) -> (tensor<?xi32>, tensor<?xi32>)
    %25 = "tf.Mul"(%22, %22) {device = ""} : (tensor<?x4x?x2xf32>, tensor<?x4x?x2xf32>) -> tensor<?x4x?x2xf32>
    %26 = "tf.Shape"(%25) {device = ""} : (tensor<?x4x?x2xf32>) -> tensor<4xi32>
    %27 = "tf.Tile"(%cst_26, %26) {device = ""} : (tensor<1x1x1x1xf32>, tensor<4xi32>) -> tensor<?x4x?x2xf32>
    %28 = "tf.GatherV2"(%26, %cst_21, %cst_16) <{batch_dims = 0 : i64}> {device = ""} : (tensor<4xi32>, tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
    %29 = "tf.Prod"(%28, %cst_13) <{keep_dims = false}> {device = ""} : (tensor<4xi32>, tensor<1xi32>) -> tensor<i32>
    %30 = "tf.Cast"(%29) <{Truncate = false}> {device = ""} : (tensor<i32>) -> tensor<f32>
    %31 = "tf.RealDiv"(%27, %30) {device = ""} : (tensor<?x4x?x2xf32>, tensor<f32>) -> tensor<?x4x?x2xf32>
    %32 = "tf.Mul"(%31, %22) {device = ""} : (tensor<?x4x?x2xf32>, tensor<?x4x?x2xf32>) -> tensor<?x4x?x2xf32>
    %33 = "tf.Sum"(%32, %r0) <{keep_dims = true}> {device = ""} : (tensor<?x4x?x2xf32>, tensor<?xi32>) -> tensor<?x?x?x?xf32>
    %34 = "tf.Reshape"(%33, %24) {device = ""} : (tensor<?x?x?x?xf32>, tensor<4xi32>) -> tensor<?x4x?x2xf32>
    %35 = "tf.Sum"(%32, %r1) <{keep_dims = true}> {device = ""} : (tensor<?x4x?x2xf32>, tensor<?xi32>) -> tensor<?x?x?x?xf32>
    %36 = "tf.Reshape"(%35, %24) {device = ""} : (tensor<?x?x?x?xf32>, tensor<4xi32>) -> tensor<?x4x?x2xf32>
    %37 = "tf.AddN"(%34, %36) {device = ""} : (tensor<?x4x?x2xf32>, tensor<?x4x?x2xf32>) -> tensor<?x4x?x2xf32>
    %38 = "tf.Shape"(%21) {_class = ["loc:@add"], device = ""} : (tensor<?x4x4xf32>) -> tensor<3xi32>
    %39 = "tf.StridedSlice"(%38, %cst_13, %cst_5, %cst_9) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
    %40 = "tf.ConcatV2"(%39, %cst_12, %cst, %cst_16) {device = ""} : (tensor<2xi32>, tensor<1xi32>, tensor<0xi32>, tensor<i32>) -> tensor<3xi32>
    %41 = "tf.Reshape"(%37, %40) {device = ""} : (tensor<?x4x?x2xf32>, tensor<3xi32>) -> tensor<?x?x?xf32>
    %42 = "tf.Transpose"(%41, %cst_22) {device = ""} : (tensor<?x?x?xf32>, tensor<3xi32>) -> tensor<?x?x?xf32>
    %43 = "tf.UnsortedSegmentSum"(%42, %8, %cst_0) {device = ""} : (tensor<?x?x?xf32>, tensor<?xi32>, tensor<i32>) -> tensor<4x?x?xf32>
    %44 = "tf.Transpose"(%43, %cst_23) {device = ""} : (tensor<4x?x?xf32>, tensor<3xi32>) -> tensor<?x?x4xf32>
    %45 = "tf.Shape"(%21) {device = ""} : (tensor<?x4x4xf32>) -> tensor<3xi32>
    %46 = "tf.Reshape"(%44, %45) {device = ""} : (tensor<?x?x4xf32>, tensor<3xi32>) -> tensor<?x4x4xf32>
    %47 = "tf.Shape"(%20) {device = ""} : (tensor<?x4x4xf32>) -> tensor<3xi32>
    %r0_27, %r1_28 = "tf.BroadcastGradientArgs"(%47, %19) {device = ""} : (tensor<3xi32>, tensor<3xi32>) -> (tensor<?xi32>, tensor<?xi32>)
    %48 = "tf.Sum"(%46, %r0_27) <{keep_dims = true}> {device = ""} : (tensor<?x4x4xf32>, tensor<?xi32>) -> tensor<?x?x?xf32>
    %49 = "tf.Reshape"(%48, %47) {device = ""} : (tensor<?x?x?xf32>, tensor<3xi32>) -> tensor<?x4x4xf32>
    %50 = "tf.MatrixBandPart"(%49, %cst_18, %cst_16) {device = ""} : (tensor<?x4x4xf32>, tensor<i32>, tensor<i32>) -> tensor<?x4x4xf32>
    %51 = "tf.Sum"(%46, %r1_28) <{keep_dims = true}> {device = ""} : (tensor<?x4x4xf32>, tensor<?xi32>) -> tensor<?x?x?xf32>
    %52 = "tf.Reshape"(%51, %19) {device = ""} : (tensor<?x?x?xf32>, tensor<3xi32>) -> tensor<?x4x4xf32>
    %53 = "tf.MatrixDiagPartV3"(%52, %cst_16, %cst_14) <{align = "RIGHT_LEFT"}> {device = ""} : (tensor<?x4x4xf32>, tensor<i32>, tensor<f32>) -> tensor<?x4xf32>
    %54 = "tf.Shape"(%arg0) {_class = ["loc:@x"], device = ""} : (tensor<?x4x4xf32>) -> tensor<3xi32>
    %55 = "tf.StridedSlice"(%54, %cst_13, %cst_9, %cst_9) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    %56 = "tf.ConcatV2"(%55, %cst_12, %cst_1, %cst_16) {device = ""} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
    %57 = "tf.Reshape"(%53, %56) {device = ""} : (tensor<?x4xf32>, tensor<3xi32>) -> tensor<?x?x4xf32>
    %58 = "tf.Transpose"(%57, %cst_24) {device = ""} : (tensor<?x?x4xf32>, tensor<3xi32>) -> tensor<?x?x4xf32>
    %59 = "tf.UnsortedSegmentSum"(%58, %12, %cst_0) {device = ""} : (tensor<?x?x4xf32>, tensor<1xi32>, tensor<i32>) -> tensor<4x?x4xf32>
    %60 = "tf.Transpose"(%59, %cst_24) {device = ""} : (tensor<4x?x4xf32>, tensor<3xi32>) -> tensor<?x4x4xf32>
    %61 = "tf.Shape"(%arg0) {device = ""} : (tensor<?x4x4xf32>) -> tensor<3xi32>
    %62 = "tf.Reshape"(%60, %61) {device = ""} : (tensor<?x4x4xf32>, tensor<3xi32>) -> tensor<?x4x4xf32>
    %63:2 = "tf.SplitV"(%arg0, %cst_19, %cst_17) {device = ""} : (tensor<?x4x4xf32>, tensor<2xi32>, tensor<i32>) -> (tensor<?x4x1xf32>, tensor<?x4x3xf32>)
    %64 = "tf.Identity"(%63#0) {device = ""} : (tensor<?x4x1xf32>) -> tensor<?x4x1xf32>
    %65 = "tf.Identity"(%63#1) {device = ""} : (tensor<?x4x3xf32>) -> tensor<?x4x3xf32>
    %66 = "tf.StridedSlice"(%arg0, %cst_8, %cst_7, %cst_6) <{begin_mask = 3 : i64, ellipsis_mask = 0 : i64, end_mask = 3 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 4 : i64}> {device = ""} : (tensor<?x4x4xf32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?x4xf32>
    %67 = "tf.MatrixSetDiagV3"(%arg0, %66, %cst_16) <{align = "RIGHT_LEFT"}> {device = ""} : (tensor<?x4x4xf32>, tensor<?x4xf32>, tensor<i32>) -> tensor<?x4x4xf32>
    %68 = "tf.Identity"(%67) {device = ""} : (tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
    %69 = "tf.Shape"(%67) {device = ""} : (tensor<?x4x4xf32>) -> tensor<3xi32>
    %r0_29, %r1_30 = "tf.BroadcastGradientArgs"(%69, %69) {device = ""} : (tensor<3xi32>, tensor<3xi32>) -> (tensor<?xi32>, tensor<?xi32>)
    %70 = "tf.Mul"(%67, %67) {device = ""} : (tensor<?x4x4xf32>, tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
    %71 = "tf.Shape"(%70) {device = ""} : (tensor<?x4x4xf32>) -> tensor<3xi32>
    %72 = "tf.Tile"(%cst_25, %71) {device = ""} : (tensor<1x1x1xf32>, tensor<3xi32>) -> tensor<?x4x4xf32>
    %73 = "tf.GatherV2"(%71, %cst_20, %cst_16) <{batch_dims = 0 : i64}> {device = ""} : (tensor<3xi32>, tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
    %74 = "tf.Prod"(%73, %cst_13) <{keep_dims = false}> {device = ""} : (tensor<3xi32>, tensor<1xi32>) -> tensor<i32>
    %75 = "tf.Cast"(%74) <{Truncate = false}> {device = ""} : (tensor<i32>) -> tensor<f32>
    %76 = "tf.RealDiv"(%72, %75) {device = ""} : (tensor<?x4x4xf32>, tensor<f32>) -> tensor<?x4x4xf32>
    %77 = "tf.Mul"(%76, %67) {device = ""} : (tensor<?x4x4xf32>, tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
    %78 = "tf.Sum"(%77, %r0_29) <{keep_dims = true}> {device = ""} : (tensor<?x4x4xf32>, tensor<?xi32>) -> tensor<?x?x?xf32>
    %79 = "tf.Reshape"(%78, %69) {device = ""} : (tensor<?x?x?xf32>, tensor<3xi32>) -> tensor<?x4x4xf32>
    %80 = "tf.Sum"(%77, %r1_30) <{keep_dims = true}> {device = ""} : (tensor<?x4x4xf32>, tensor<?xi32>) -> tensor<?x?x?xf32>
    %81 = "tf.Reshape"(%80, %69) {device = ""} : (tensor<?x?x?xf32>, tensor<3xi32>) -> tensor<?x4x4xf32>
    %82 = "tf.AddN"(%79, %81) {device = ""} : (tensor<?x4x4xf32>, tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
    %83 = "tf.Shape"(%82) {device = ""} : (tensor<?x4x4xf32>) -> tensor<3xi32>
    %84 = "tf.StridedSlice"(%83, %cst_13, %cst_10, %cst_9) <{begin_mask = 1 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> {device = ""} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    %85 = "tf.AddV2"(%3, %cst_0) {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %86 = "tf.AddV2"(%1, %cst_0) {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %87 = "tf.Minimum"(%85, %86) {device = ""} : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %88 = "tf.PartitionedCall"(%87, %cst_16, %cst_16) <{config = "", config_proto = "", executor_type = "", f = @gradient_tape_cond_2_true_13590}> {_lower_using_switch_merge = true, _read_only_resource_inputs = [], device = ""} : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<1xi32>
    %89 = "tf.Identity"(%88) {device = ""} : (tensor<1xi32>) -> tensor<1xi32>
    %90 = "tf.ConcatV2"(%84, %89, %cst_16) {device = ""} : (tensor<1xi32>, tensor<1xi32>, tensor<i32>) -> tensor<2xi32>
    %91 = "tf.Fill"(%90, %cst_14) {device = ""} : (tensor<2xi32>, tensor<f32>) -> tensor<?x?xf32>
    %92 = "tf.MatrixSetDiagV3"(%82, %91, %cst_16) <{align = "RIGHT_LEFT"}> {device = ""} : (tensor<?x4x4xf32>, tensor<?x?xf32>, tensor<i32>) -> tensor<?x4x4xf32>
    %93 = "tf.MatrixDiagPartV3"(%82, %cst_16, %cst_14) <{align = "RIGHT_LEFT"}> {device = ""} : (tensor<?x4x4xf32>, tensor<i32>, tensor<f32>) -> tensor<?x4xf32>
    %94 = "tf.StridedSliceGrad"(%61, %cst_8, %cst_7, %cst_6, %93) <{begin_mask = 3 : i64, ellipsis_mask = 0 : i64, end_mask = 3 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 4 : i64}> {device = ""} : (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<?x4xf32>) -> tensor<?x4x4xf32>
    %95 = "tf.AddN"(%92, %94, %50, %62) {device = ""} : (tensor<?x4x4xf32>, tensor<?x4x4xf32>, tensor<?x4x4xf32>, tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
    %96 = "tf.Identity"(%95) {device = ""} : (tensor<?x4x4xf32>) -> tensor<?x4x4xf32>
    %97 = "tf.StridedSlice"(%arg0, %cst_13, %cst_9, %cst_9) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<?x4x4xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4x4xf32>
    %98 = "tf.DiagPart"(%97) {device = ""} : (tensor<4x4xf32>) -> tensor<4xf32>
    %99 = "tf.Identity"(%98) {device = ""} : (tensor<4xf32>) -> tensor<4xf32>
    return %23, %68, %96, %14, %10, %99, %16, %5, %64, %65 : tensor<?x4x?x2xf32>, tensor<?x4x4xf32>, tensor<?x4x4xf32>, tensor<?x4xi64>, tensor<?x2x3xf32>, tensor<4xf32>, tensor<?x4x4x2xui16>, tensor<?xi64>, tensor<?x4x1xf32>, tensor<?x4x3xf32>
  }
  func.func private @gradient_tape_cond_1_false_13360(%arg0: tensor<i32>) -> tensor<i32> attributes {tf._construction_context = "kEagerRuntime"} {
    %cst = "tf.Const"() <{value = dense<0> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %0 = "tf.Identity"(%cst) {device = ""} : (tensor<i32>) -> tensor<i32>
    return %0 : tensor<i32>
  }
  func.func private @gradient_tape_cond_false_13230(%arg0: tensor<i32>) -> tensor<i32> attributes {tf._construction_context = "kEagerRuntime"} {
    %cst = "tf.Const"() <{value = dense<0> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %0 = "tf.Identity"(%cst) {device = ""} : (tensor<i32>) -> tensor<i32>
    return %0 : tensor<i32>
  }
  func.func private @gradient_tape_cond_2_true_13590(%arg0: tensor<i32> {tf._user_specified_name = "gradient_tape/Minimum"}, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<1xi32> attributes {tf._construction_context = "kEagerRuntime"} {
    %0 = "tf.Pack"(%arg0) <{axis = 0 : i64}> {device = ""} : (tensor<i32>) -> tensor<1xi32>
    %1 = "tf.Identity"(%0) {device = ""} : (tensor<1xi32>) -> tensor<1xi32>
    return %1 : tensor<1xi32>
  }
}
