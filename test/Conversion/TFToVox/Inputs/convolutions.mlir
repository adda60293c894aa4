module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @__inference_convolutions_1206(%arg0: tensor<?x4x5x6x3xf32> {tf._user_specified_name = "x"}, %arg1: tensor<3x2x3x3x8xf32> {tf._user_specified_name = "w"}) -> (tensor<?x2x3x3x8xf32>, tensor<?x1x2x2x8xf32>, tensor<?x4x5x6x1xf32>, tensor<?x2x3x3x24xf32>, tensor<4x3x3x24xf32>, tensor<?x4x5x6x3xf32>, tensor<3x2x3x3x8xf32>) attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "x,w", outputs = "identity_RetVal,identity_1_RetVal,identity_2_RetVal,identity_3_RetVal,identity_4_RetVal,identity_5_RetVal,identity_6_RetVal"}} {
    %cst = "tf.Const"() <{value = dense<1.000000e+00> : tensor<3x3x3x3x1xf32>}> {device = ""} : () -> tensor<3x3x3x3x1xf32>
    %cst_0 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_1 = "tf.Const"() <{value = dense<[3, 2, 3, 3, 8]> : tensor<5xi32>}> {device = ""} : () -> tensor<5xi32>
    %cst_2 = "tf.Const"() <{value = dense<0> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_3 = "tf.Const"() <{value = dense<[2, 3, 3, 8]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_4 = "tf.Const"() <{value = dense<[4, 5, 6, 3]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_5 = "tf.Const"() <{value = dense<1> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32>
    %cst_6 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> {device = ""} : () -> tensor<1xi32>
    %cst_7 = "tf.Const"() <{value = dense<[[0, 0], [1, 1], [1, 1], [1, 1], [0, 0]]> : tensor<5x2xi32>}> {device = ""} : () -> tensor<5x2xi32>
    %cst_8 = "tf.Const"() <{value = dense<0> : tensor<i32>}> {device = ""} : () -> tensor<i32>
    %cst_9 = "tf.Const"() <{value = dense<"0x0000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000803F"> : tensor<2x2x2x3x24xf32>}> : () -> tensor<2x2x2x3x24xf32>
    %cst_10 = "tf.Const"() <{value = dense<[0, 1, 2, 3, 4]> : tensor<5xi32>}> : () -> tensor<5xi32>
    %cst_11 = "tf.Const"() <{value = dense<0.00115740742> : tensor<4x3x3x24xf32>}> : () -> tensor<4x3x3x24xf32>
    %cst_12 = "tf.Const"() <{value = dense<1.000000e+00> : tensor<1x1x1x1x1xf32>}> : () -> tensor<1x1x1x1x1xf32>
    %0 = "tf.StridedSlice"(%arg1, %cst_2, %cst_5, %cst_5) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 15 : i64}> {device = ""} : (tensor<3x2x3x3x8xf32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<8xf32>
    %1 = "tf.StridedSlice"(%arg1, %cst_6, %cst_0, %cst_0) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<3x2x3x3x8xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<2x3x3x8xf32>
    %2 = "tf.Conv3D"(%arg0, %arg1) <{data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<?x4x5x6x3xf32>, tensor<3x2x3x3x8xf32>) -> tensor<?x4x5x6x8xf32>
    %3 = "tf.BiasAdd"(%2, %0) <{data_format = "NHWC"}> {device = ""} : (tensor<?x4x5x6x8xf32>, tensor<8xf32>) -> tensor<?x4x5x6x8xf32>
    %4 = "tf.Relu"(%3) {device = ""} : (tensor<?x4x5x6x8xf32>) -> tensor<?x4x5x6x8xf32>
    %5 = "tf.AvgPool3D"(%4) <{data_format = "NDHWC", ksize = [1, 3, 3, 3, 1], padding = "SAME", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<?x4x5x6x8xf32>) -> tensor<?x2x3x3x8xf32>
    %6 = "tf.Identity"(%5) {device = ""} : (tensor<?x2x3x3x8xf32>) -> tensor<?x2x3x3x8xf32>
    %7 = "tf.Shape"(%5) {device = ""} : (tensor<?x2x3x3x8xf32>) -> tensor<5xi32>
    %r0, %r1 = "tf.BroadcastGradientArgs"(%7, %7) {device = ""} : (tensor<5xi32>, tensor<5xi32>) -> (tensor<?xi32>, tensor<?xi32>)
    %8 = "tf.Mul"(%5, %5) {device = ""} : (tensor<?x2x3x3x8xf32>, tensor<?x2x3x3x8xf32>) -> tensor<?x2x3x3x8xf32>
    %9 = "tf.Shape"(%8) {device = ""} : (tensor<?x2x3x3x8xf32>) -> tensor<5xi32>
    %10 = "tf.Tile"(%cst_12, %9) {device = ""} : (tensor<1x1x1x1x1xf32>, tensor<5xi32>) -> tensor<?x2x3x3x8xf32>
    %11 = "tf.GatherV2"(%9, %cst_10, %cst_8) <{batch_dims = 0 : i64}> {device = ""} : (tensor<5xi32>, tensor<5xi32>, tensor<i32>) -> tensor<5xi32>
    %12 = "tf.Prod"(%11, %cst_6) <{keep_dims = false}> {device = ""} : (tensor<5xi32>, tensor<1xi32>) -> tensor<i32>
    %13 = "tf.Cast"(%12) <{Truncate = false}> {device = ""} : (tensor<i32>) -> tensor<f32>
    %14 = "tf.RealDiv"(%10, %13) {device = ""} : (tensor<?x2x3x3x8xf32>, tensor<f32>) -> tensor<?x2x3x3x8xf32>
    %15 = "tf.Mul"(%14, %5) {device = ""} : (tensor<?x2x3x3x8xf32>, tensor<?x2x3x3x8xf32>) -> tensor<?x2x3x3x8xf32>
    %16 = "tf.Sum"(%15, %r0) <{keep_dims = true}> {device = ""} : (tensor<?x2x3x3x8xf32>, tensor<?xi32>) -> tensor<?x?x?x?x?xf32>
    %17 = "tf.Reshape"(%16, %7) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<5xi32>) -> tensor<?x2x3x3x8xf32>
    %18 = "tf.Sum"(%15, %r1) <{keep_dims = true}> {device = ""} : (tensor<?x2x3x3x8xf32>, tensor<?xi32>) -> tensor<?x?x?x?x?xf32>
    %19 = "tf.Reshape"(%18, %7) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<5xi32>) -> tensor<?x2x3x3x8xf32>
    %20 = "tf.AddN"(%17, %19) {device = ""} : (tensor<?x2x3x3x8xf32>, tensor<?x2x3x3x8xf32>) -> tensor<?x2x3x3x8xf32>
    %21 = "tf.Shape"(%4) {device = ""} : (tensor<?x4x5x6x8xf32>) -> tensor<5xi32>
    %22 = "tf.AvgPool3DGrad"(%21, %20) <{data_format = "NDHWC", ksize = [1, 3, 3, 3, 1], padding = "SAME", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<5xi32>, tensor<?x2x3x3x8xf32>) -> tensor<?x4x5x6x8xf32>
    %23 = "tf.ReluGrad"(%22, %4) {device = ""} : (tensor<?x4x5x6x8xf32>, tensor<?x4x5x6x8xf32>) -> tensor<?x4x5x6x8xf32>
    %24 = "tf.BiasAddGrad"(%23) <{data_format = "NHWC"}> {device = ""} : (tensor<?x4x5x6x8xf32>) -> tensor<8xf32>
    %25 = "tf.StridedSliceGrad"(%cst_1, %cst_2, %cst_5, %cst_5, %24) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 15 : i64}> {device = ""} : (tensor<5xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<8xf32>) -> tensor<3x2x3x3x8xf32>
    %26 = "tf.Conv3D"(%arg0, %cst) <{data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<?x4x5x6x3xf32>, tensor<3x3x3x3x1xf32>) -> tensor<?x4x5x6x1xf32>
    %27 = "tf.Identity"(%26) {device = ""} : (tensor<?x4x5x6x1xf32>) -> tensor<?x4x5x6x1xf32>
    %28 = "tf.Shape"(%26) {device = ""} : (tensor<?x4x5x6x1xf32>) -> tensor<5xi32>
    %r0_13, %r1_14 = "tf.BroadcastGradientArgs"(%28, %28) {device = ""} : (tensor<5xi32>, tensor<5xi32>) -> (tensor<?xi32>, tensor<?xi32>)
    %29 = "tf.Mul"(%26, %26) {device = ""} : (tensor<?x4x5x6x1xf32>, tensor<?x4x5x6x1xf32>) -> tensor<?x4x5x6x1xf32>
    %30 = "tf.Shape"(%29) {device = ""} : (tensor<?x4x5x6x1xf32>) -> tensor<5xi32>
    %31 = "tf.Tile"(%cst_12, %30) {device = ""} : (tensor<1x1x1x1x1xf32>, tensor<5xi32>) -> tensor<?x4x5x6x1xf32>
    %32 = "tf.GatherV2"(%30, %cst_10, %cst_8) <{batch_dims = 0 : i64}> {device = ""} : (tensor<5xi32>, tensor<5xi32>, tensor<i32>) -> tensor<5xi32>
    %33 = "tf.Prod"(%32, %cst_6) <{keep_dims = false}> {device = ""} : (tensor<5xi32>, tensor<1xi32>) -> tensor<i32>
    %34 = "tf.Cast"(%33) <{Truncate = false}> {device = ""} : (tensor<i32>) -> tensor<f32>
    %35 = "tf.RealDiv"(%31, %34) {device = ""} : (tensor<?x4x5x6x1xf32>, tensor<f32>) -> tensor<?x4x5x6x1xf32>
    %36 = "tf.Mul"(%35, %26) {device = ""} : (tensor<?x4x5x6x1xf32>, tensor<?x4x5x6x1xf32>) -> tensor<?x4x5x6x1xf32>
    %37 = "tf.Sum"(%36, %r0_13) <{keep_dims = true}> {device = ""} : (tensor<?x4x5x6x1xf32>, tensor<?xi32>) -> tensor<?x?x?x?x?xf32>
    %38 = "tf.Reshape"(%37, %28) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<5xi32>) -> tensor<?x4x5x6x1xf32>
    %39 = "tf.Sum"(%36, %r1_14) <{keep_dims = true}> {device = ""} : (tensor<?x4x5x6x1xf32>, tensor<?xi32>) -> tensor<?x?x?x?x?xf32>
    %40 = "tf.Reshape"(%39, %28) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<5xi32>) -> tensor<?x4x5x6x1xf32>
    %41 = "tf.AddN"(%38, %40) {device = ""} : (tensor<?x4x5x6x1xf32>, tensor<?x4x5x6x1xf32>) -> tensor<?x4x5x6x1xf32>
    %42 = "tf.Conv3D"(%arg0, %cst_9) <{data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "SAME", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<?x4x5x6x3xf32>, tensor<2x2x2x3x24xf32>) -> tensor<?x2x3x3x24xf32>
    %43 = "tf.Identity"(%42) {device = ""} : (tensor<?x2x3x3x24xf32>) -> tensor<?x2x3x3x24xf32>
    %44 = "tf.Shape"(%42) {device = ""} : (tensor<?x2x3x3x24xf32>) -> tensor<5xi32>
    %r0_15, %r1_16 = "tf.BroadcastGradientArgs"(%44, %44) {device = ""} : (tensor<5xi32>, tensor<5xi32>) -> (tensor<?xi32>, tensor<?xi32>)
    %45 = "tf.Mul"(%42, %42) {device = ""} : (tensor<?x2x3x3x24xf32>, tensor<?x2x3x3x24xf32>) -> tensor<?x2x3x3x24xf32>
    %46 = "tf.Shape"(%45) {device = ""} : (tensor<?x2x3x3x24xf32>) -> tensor<5xi32>
    %47 = "tf.Tile"(%cst_12, %46) {device = ""} : (tensor<1x1x1x1x1xf32>, tensor<5xi32>) -> tensor<?x2x3x3x24xf32>
    %48 = "tf.GatherV2"(%46, %cst_10, %cst_8) <{batch_dims = 0 : i64}> {device = ""} : (tensor<5xi32>, tensor<5xi32>, tensor<i32>) -> tensor<5xi32>
    %49 = "tf.Prod"(%48, %cst_6) <{keep_dims = false}> {device = ""} : (tensor<5xi32>, tensor<1xi32>) -> tensor<i32>
    %50 = "tf.Cast"(%49) <{Truncate = false}> {device = ""} : (tensor<i32>) -> tensor<f32>
    %51 = "tf.RealDiv"(%47, %50) {device = ""} : (tensor<?x2x3x3x24xf32>, tensor<f32>) -> tensor<?x2x3x3x24xf32>
    %52 = "tf.Mul"(%51, %42) {device = ""} : (tensor<?x2x3x3x24xf32>, tensor<?x2x3x3x24xf32>) -> tensor<?x2x3x3x24xf32>
    %53 = "tf.Sum"(%52, %r0_15) <{keep_dims = true}> {device = ""} : (tensor<?x2x3x3x24xf32>, tensor<?xi32>) -> tensor<?x?x?x?x?xf32>
    %54 = "tf.Reshape"(%53, %44) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<5xi32>) -> tensor<?x2x3x3x24xf32>
    %55 = "tf.Sum"(%52, %r1_16) <{keep_dims = true}> {device = ""} : (tensor<?x2x3x3x24xf32>, tensor<?xi32>) -> tensor<?x?x?x?x?xf32>
    %56 = "tf.Reshape"(%55, %44) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<5xi32>) -> tensor<?x2x3x3x24xf32>
    %57 = "tf.AddN"(%54, %56) {device = ""} : (tensor<?x2x3x3x24xf32>, tensor<?x2x3x3x24xf32>) -> tensor<?x2x3x3x24xf32>
    %58 = "tf.MirrorPad"(%arg0, %cst_7) <{mode = "REFLECT"}> {device = ""} : (tensor<?x4x5x6x3xf32>, tensor<5x2xi32>) -> tensor<?x6x7x8x3xf32>
    %59 = "tf.Conv3D"(%58, %arg1) <{data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<?x6x7x8x3xf32>, tensor<3x2x3x3x8xf32>) -> tensor<?x2x3x3x8xf32>
    %60 = "tf.MaxPool3D"(%59) <{data_format = "NDHWC", ksize = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<?x2x3x3x8xf32>) -> tensor<?x1x2x2x8xf32>
    %61 = "tf.Identity"(%60) {device = ""} : (tensor<?x1x2x2x8xf32>) -> tensor<?x1x2x2x8xf32>
    %62 = "tf.Shape"(%60) {device = ""} : (tensor<?x1x2x2x8xf32>) -> tensor<5xi32>
    %r0_17, %r1_18 = "tf.BroadcastGradientArgs"(%62, %62) {device = ""} : (tensor<5xi32>, tensor<5xi32>) -> (tensor<?xi32>, tensor<?xi32>)
    %63 = "tf.Mul"(%60, %60) {device = ""} : (tensor<?x1x2x2x8xf32>, tensor<?x1x2x2x8xf32>) -> tensor<?x1x2x2x8xf32>
    %64 = "tf.Shape"(%63) {device = ""} : (tensor<?x1x2x2x8xf32>) -> tensor<5xi32>
    %65 = "tf.Tile"(%cst_12, %64) {device = ""} : (tensor<1x1x1x1x1xf32>, tensor<5xi32>) -> tensor<?x1x2x2x8xf32>
    %66 = "tf.GatherV2"(%64, %cst_10, %cst_8) <{batch_dims = 0 : i64}> {device = ""} : (tensor<5xi32>, tensor<5xi32>, tensor<i32>) -> tensor<5xi32>
    %67 = "tf.Prod"(%66, %cst_6) <{keep_dims = false}> {device = ""} : (tensor<5xi32>, tensor<1xi32>) -> tensor<i32>
    %68 = "tf.Cast"(%67) <{Truncate = false}> {device = ""} : (tensor<i32>) -> tensor<f32>
    %69 = "tf.RealDiv"(%65, %68) {device = ""} : (tensor<?x1x2x2x8xf32>, tensor<f32>) -> tensor<?x1x2x2x8xf32>
    %70 = "tf.Mul"(%69, %60) {device = ""} : (tensor<?x1x2x2x8xf32>, tensor<?x1x2x2x8xf32>) -> tensor<?x1x2x2x8xf32>
    %71 = "tf.Sum"(%70, %r0_17) <{keep_dims = true}> {device = ""} : (tensor<?x1x2x2x8xf32>, tensor<?xi32>) -> tensor<?x?x?x?x?xf32>
    %72 = "tf.Reshape"(%71, %62) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<5xi32>) -> tensor<?x1x2x2x8xf32>
    %73 = "tf.Sum"(%70, %r1_18) <{keep_dims = true}> {device = ""} : (tensor<?x1x2x2x8xf32>, tensor<?xi32>) -> tensor<?x?x?x?x?xf32>
    %74 = "tf.Reshape"(%73, %62) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<5xi32>) -> tensor<?x1x2x2x8xf32>
    %75 = "tf.AddN"(%72, %74) {device = ""} : (tensor<?x1x2x2x8xf32>, tensor<?x1x2x2x8xf32>) -> tensor<?x1x2x2x8xf32>
    %76 = "tf.MaxPool3DGrad"(%59, %60, %75) <{data_format = "NDHWC", ksize = [1, 2, 2, 2, 1], padding = "VALID", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<?x2x3x3x8xf32>, tensor<?x1x2x2x8xf32>, tensor<?x1x2x2x8xf32>) -> tensor<?x2x3x3x8xf32>
    %77 = "tf.Shape"(%58) : (tensor<?x6x7x8x3xf32>) -> tensor<5xi32>
    %78 = "tf.Conv3DBackpropFilterV2"(%58, %cst_1, %76) <{data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<?x6x7x8x3xf32>, tensor<5xi32>, tensor<?x2x3x3x8xf32>) -> tensor<3x2x3x3x8xf32>
    %79 = "tf.Conv3DBackpropInputV2"(%77, %arg1, %76) <{data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "VALID", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<5xi32>, tensor<3x2x3x3x8xf32>, tensor<?x2x3x3x8xf32>) -> tensor<?x6x7x8x3xf32>
    %80 = "tf.MirrorPadGrad"(%79, %cst_7) <{mode = "REFLECT"}> {device = ""} : (tensor<?x6x7x8x3xf32>, tensor<5x2xi32>) -> tensor<?x4x5x6x3xf32>
    %81:2 = "tf.ShapeN"(%arg0, %cst_9) {device = ""} : (tensor<?x4x5x6x3xf32>, tensor<2x2x2x3x24xf32>) -> (tensor<5xi32>, tensor<5xi32>)
    %82 = "tf.Conv3DBackpropInputV2"(%81#0, %cst_9, %57) <{data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "SAME", strides = [1, 2, 2, 2, 1]}> {device = ""} : (tensor<5xi32>, tensor<2x2x2x3x24xf32>, tensor<?x2x3x3x24xf32>) -> tensor<?x?x?x?x?xf32>
    %83 = "tf.Shape"(%arg0) : (tensor<?x4x5x6x3xf32>) -> tensor<5xi32>
    %84 = "tf.Conv3DBackpropInputV2"(%83, %cst, %41) <{data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<5xi32>, tensor<3x3x3x3x1xf32>, tensor<?x4x5x6x1xf32>) -> tensor<?x4x5x6x3xf32>
    %85 = "tf.Conv3DBackpropFilterV2"(%arg0, %cst_1, %23) <{data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<?x4x5x6x3xf32>, tensor<5xi32>, tensor<?x4x5x6x8xf32>) -> tensor<3x2x3x3x8xf32>
    %86 = "tf.Conv3DBackpropInputV2"(%83, %arg1, %23) <{data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {device = ""} : (tensor<5xi32>, tensor<3x2x3x3x8xf32>, tensor<?x4x5x6x8xf32>) -> tensor<?x4x5x6x3xf32>
    %87 = "tf.Shape"(%arg0) {device = ""} : (tensor<?x4x5x6x3xf32>) -> tensor<5xi32>
    %88 = "tf.StridedSlice"(%arg0, %cst_6, %cst_0, %cst_0) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<?x4x5x6x3xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4x5x6x3xf32>
    %89 = "tf.DepthwiseConv2dNative"(%88, %1) <{data_format = "NHWC", dilations = [1, 1, 1, 1], explicit_paddings = [], padding = "SAME", strides = [1, 1, 1, 1]}> {device = ""} : (tensor<4x5x6x3xf32>, tensor<2x3x3x8xf32>) -> tensor<4x5x6x24xf32>
    %90 = "tf.MaxPool"(%89) <{data_format = "NHWC", explicit_paddings = [], ksize = [1, 2, 2, 1], padding = "SAME", strides = [1, 2, 2, 1]}> {device = ""} : (tensor<4x5x6x24xf32>) -> tensor<4x3x3x24xf32>
    %91 = "tf.Identity"(%90) {device = ""} : (tensor<4x3x3x24xf32>) -> tensor<4x3x3x24xf32>
    %92 = "tf.Mul"(%90, %cst_11) {device = ""} : (tensor<4x3x3x24xf32>, tensor<4x3x3x24xf32>) -> tensor<4x3x3x24xf32>
    %93 = "tf.AddN"(%92, %92) {device = ""} : (tensor<4x3x3x24xf32>, tensor<4x3x3x24xf32>) -> tensor<4x3x3x24xf32>
    %94 = "tf.MaxPoolGrad"(%89, %90, %93) <{data_format = "NHWC", explicit_paddings = [], ksize = [1, 2, 2, 1], padding = "SAME", strides = [1, 2, 2, 1]}> {device = ""} : (tensor<4x5x6x24xf32>, tensor<4x3x3x24xf32>, tensor<4x3x3x24xf32>) -> tensor<4x5x6x24xf32>
    %95 = "tf.DepthwiseConv2dNativeBackpropInput"(%cst_4, %1, %94) <{data_format = "NHWC", dilations = [1, 1, 1, 1], explicit_paddings = [], padding = "SAME", strides = [1, 1, 1, 1]}> {device = ""} : (tensor<4xi32>, tensor<2x3x3x8xf32>, tensor<4x5x6x24xf32>) -> tensor<4x5x6x3xf32>
    %96 = "tf.StridedSliceGrad"(%87, %cst_6, %cst_0, %cst_0, %95) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<5xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<4x5x6x3xf32>) -> tensor<?x4x5x6x3xf32>
    %97 = "tf.AddN"(%82, %84, %96, %80, %86) {device = ""} : (tensor<?x?x?x?x?xf32>, tensor<?x4x5x6x3xf32>, tensor<?x4x5x6x3xf32>, tensor<?x4x5x6x3xf32>, tensor<?x4x5x6x3xf32>) -> tensor<?x4x5x6x3xf32>
    %98 = "tf.Identity"(%97) {device = ""} : (tensor<?x4x5x6x3xf32>) -> tensor<?x4x5x6x3xf32>
    %99 = "tf.DepthwiseConv2dNativeBackpropFilter"(%88, %cst_3, %94) <{data_format = "NHWC", dilations = [1, 1, 1, 1], explicit_paddings = [], padding = "SAME", strides = [1, 1, 1, 1]}> {device = ""} : (tensor<4x5x6x3xf32>, tensor<4xi32>, tensor<4x5x6x24xf32>) -> tensor<2x3x3x8xf32>
    %100 = "tf.StridedSliceGrad"(%cst_1, %cst_6, %cst_0, %cst_0, %99) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> {device = ""} : (tensor<5xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<2x3x3x8xf32>) -> tensor<3x2x3x3x8xf32>
    %101 = "tf.AddN"(%100, %78, %85, %25) {device = ""} : (tensor<3x2x3x3x8xf32>, tensor<3x2x3x3x8xf32>, tensor<3x2x3x3x8xf32>, tensor<3x2x3x3x8xf32>) -> tensor<3x2x3x3x8xf32>
    %102 = "tf.Identity"(%101) {device = ""} : (tensor<3x2x3x3x8xf32>) -> tensor<3x2x3x3x8xf32>
    return %6, %61, %27, %43, %91, %98, %102 : tensor<?x2x3x3x8xf32>, tensor<?x1x2x2x8xf32>, tensor<?x4x5x6x1xf32>, tensor<?x2x3x3x24xf32>, tensor<4x3x3x24xf32>, tensor<?x4x5x6x3xf32>, tensor<3x2x3x3x8xf32>
  }
}
