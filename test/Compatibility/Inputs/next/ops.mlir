module {
  func.func @pools(%arg0: tensor<1x3x3x4x1xf32>, %arg1: tensor<1x1x3x3x4xf32>, %arg2: tensor<1x3x3x4x1xi16>) -> (tensor<1x1x1x2x1xf32>, tensor<1x2x2x2x1xf32>, tensor<1x1x1x2x3xf32>, tensor<1x1x1x2x1xi16>, tensor<1x2x2x2x1xf32>, tensor<1x1x1x2x3xf32>) {
    %0 = vox.avg_pool3d %arg0 ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID : tensor<1x3x3x4x1xf32> -> tensor<1x1x1x2x1xf32>
    %1 = vox.avg_pool3d %arg0 ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = SAME : tensor<1x3x3x4x1xf32> -> tensor<1x2x2x2x1xf32>
    %2 = vox.avg_pool3d %arg1 ksize = [1, 1, 2, 2, 2] strides = [1, 1, 2, 2, 2] padding = EXPLICIT data_format = NCDHW explicit_paddings = [0, 0, 0, 0, 0, 0, 0, 0, 1, 1] dilations = [1, 1, 2, 1, 1] ceil_mode = true count_include_pad = true : tensor<1x1x3x3x4xf32> -> tensor<1x1x1x2x3xf32>
    %3 = vox.avg_pool3d %arg2 ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID : tensor<1x3x3x4x1xi16> -> tensor<1x1x1x2x1xi16>
    %4 = vox.max_pool3d %arg0 ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = SAME : tensor<1x3x3x4x1xf32> -> tensor<1x2x2x2x1xf32>
    %5 = vox.max_pool3d %arg1 ksize = [1, 1, 2, 2, 2] strides = [1, 1, 2, 2, 2] padding = EXPLICIT data_format = NCDHW explicit_paddings = [0, 0, 0, 0, 0, 0, 0, 0, 1, 1] dilations = [1, 1, 2, 1, 1] ceil_mode = true : tensor<1x1x3x3x4xf32> -> tensor<1x1x1x2x3xf32>
    return %0, %1, %2, %3, %4, %5 : tensor<1x1x1x2x1xf32>, tensor<1x2x2x2x1xf32>, tensor<1x1x1x2x3xf32>, tensor<1x1x1x2x1xi16>, tensor<1x2x2x2x1xf32>, tensor<1x1x1x2x3xf32>
  }
  func.func @patches(%arg0: tensor<1x3x3x4x1xf32>) -> (tensor<1x1x1x4x4xf32>, tensor<1x?x3x4x1xf32>, tensor<1x3x3x4x1xf32>) {
    %c3 = arith.constant 3 : index
    %0 = vox.extract_volume_patches %arg0 ksizes = [1, 2, 1, 2, 1] strides = [1, 1, 3, 1, 1] padding = EXPLICIT explicit_paddings = [0, 0, 0, 0, 0, 0, 1, 0, 0, 0] dilations = [1, 2, 1, 1, 1] : tensor<1x3x3x4x1xf32> -> tensor<1x1x1x4x4xf32>
    %1 = vox.fold_volume_patches %0 sizes = [%c3, 3, 4] ksizes = [1, 2, 1, 2, 1] strides = [1, 1, 3, 1, 1] padding = EXPLICIT explicit_paddings = [0, 0, 0, 0, 0, 0, 1, 0, 0, 0] dilations = [1, 2, 1, 1, 1] : tensor<1x1x1x4x4xf32> -> tensor<1x?x3x4x1xf32>
    %2 = vox.extract_volume_patches %arg0 ksizes = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = SAME : tensor<1x3x3x4x1xf32> -> tensor<1x3x3x4x8xf32>
    %3 = vox.fold_volume_patches %2 sizes = [3, 3, 4] ksizes = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = SAME reduction = MEAN : tensor<1x3x3x4x8xf32> -> tensor<1x3x3x4x1xf32>
    return %0, %1, %3 : tensor<1x1x1x4x4xf32>, tensor<1x?x3x4x1xf32>, tensor<1x3x3x4x1xf32>
  }
  func.func @diagonals(%arg0: tensor<3x4xi32>) -> (tensor<3xi32>, tensor<4x3xi32>, tensor<4x3xi32>, tensor<4x3xi32>, tensor<4x3xi32>, tensor<3x4xi32>, tensor<3x4xi32>) {
    %cst = arith.constant dense<-1> : tensor<i32>
    %0 = vox.matrix_diag_part %arg0 : tensor<3x4xi32> -> tensor<3xi32>
    %1 = vox.matrix_diag_part %arg0 k = [-1, 2] : tensor<3x4xi32> -> tensor<4x3xi32>
    %2 = vox.matrix_diag_part %arg0 k = [-1, 2] align = LEFT_RIGHT padding_value = %cst : tensor<3x4xi32> -> tensor<4x3xi32>
    %3 = vox.matrix_diag_part %arg0 k = [-1, 2] align = LEFT_LEFT : tensor<3x4xi32> -> tensor<4x3xi32>
    %4 = vox.matrix_diag_part %arg0 k = [-1, 2] align = RIGHT_RIGHT : tensor<3x4xi32> -> tensor<4x3xi32>
    %cst_0 = arith.constant dense<[20, 21, 22]> : tensor<3xi32>
    %5 = vox.matrix_set_diag %arg0, %cst_0 : tensor<3x4xi32>, tensor<3xi32> -> tensor<3x4xi32>
    %6 = vox.matrix_set_diag %arg0, %1 k = [-1, 2] align = LEFT_RIGHT : tensor<3x4xi32>, tensor<4x3xi32> -> tensor<3x4xi32>
    return %0, %1, %2, %3, %4, %5, %6 : tensor<3xi32>, tensor<4x3xi32>, tensor<4x3xi32>, tensor<4x3xi32>, tensor<4x3xi32>, tensor<3x4xi32>, tensor<3x4xi32>
  }
  func.func @filters(%arg0: tensor<3x4xi32>) -> (tensor<4x6xi32>, tensor<4x6xi32>, tensor<4x6xi32>, tensor<2x4xf32>, tensor<3x2xf32>) {
    %0 = vox.pad %arg0 low = [1, 0] high = [0, 2] mode = EDGE : tensor<3x4xi32> -> tensor<4x6xi32>
    %1 = vox.pad %arg0 low = [1, 0] high = [0, 2] mode = REFLECT : tensor<3x4xi32> -> tensor<4x6xi32>
    %2 = vox.pad %arg0 low = [1, 0] high = [0, 2] mode = SYMMETRIC : tensor<3x4xi32> -> tensor<4x6xi32>
    %3 = arith.sitofp %arg0 : tensor<3x4xi32> to tensor<3x4xf32>
    %4 = vox.stop_gradient %3 : tensor<3x4xf32> -> tensor<3x4xf32>
    %cst = arith.constant dense<[1.000000e+00, 1.000000e+01]> : tensor<2xf32>
    %5 = vox.correlate1d %4, %cst axis = 0 : tensor<3x4xf32>, tensor<2xf32> -> tensor<2x4xf32>
    %6 = vox.correlate1d %4, %cst axis = 1 stride = 2 : tensor<3x4xf32>, tensor<2xf32> -> tensor<3x2xf32>
    return %0, %1, %2, %5, %6 : tensor<4x6xi32>, tensor<4x6xi32>, tensor<4x6xi32>, tensor<2x4xf32>, tensor<3x2xf32>
  }
  func.func @bytes(%arg0: tensor<1x!vox.string>, %arg1: tensor<2xi64> {vox.host}, %arg2: tensor<2xi64> {vox.either_side}) -> (tensor<1x?xi16>, tensor<1x?xui16>, tensor<2x3xui8>, tensor<2x1xi16>) {
    %0 = vox.decode_raw %arg0 : tensor<1x!vox.string> -> tensor<1x?xi16>
    %1 = vox.substr %arg0 pos = -4 len = -1 : tensor<1x!vox.string> -> tensor<1x!vox.string>
    %2 = vox.decode_raw %1 little_endian = false : tensor<1x!vox.string> -> tensor<1x?xui16>
    %3 = vox.dynamic_substr %arg0 pos = %arg1 len = %arg2 : tensor<1x!vox.string>, tensor<2xi64>, tensor<2xi64> -> tensor<2x!vox.string>
    %4 = vox.decode_raw %3 fixed_length = 3 : tensor<2x!vox.string> -> tensor<2x3xui8>
    %5 = vox.decode_raw %4 fixed_length = 2 : tensor<2x3xui8> -> tensor<2x1xi16>
    return %0, %2, %4, %5 : tensor<1x?xi16>, tensor<1x?xui16>, tensor<2x3xui8>, tensor<2x1xi16>
  }
  func.func private @schedule_fields() attributes {vox_kernel.schedules = [[], [#vox_kernel.sweep<order = [1, 0], tile = [8, 0], step = [1, 1], fill = [4096, 0], limit = 16, grain = 2048, resident = 2, stages = [<stage = 0, store = step, blocks = <rows = 4, lanes = 8, depth = 256, fused = true>>, <stage = 1, store = ring, prefetch = 1024, vectors = [<when = 3, run = [1], lanes = 8, groups = [16, 8], split = true, unroll = 4, jam = 2, across = 2>]>, <stage = 2, store = memory, claim = 512, stream = 65536>]>]]} {
    return
  }
}

