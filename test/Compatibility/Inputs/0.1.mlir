module {
  func.func @optional_clauses_in_any_order(%arg0: tensor<?x3x8x8x8xbf16>, %arg1: tensor<3x4xi32>, %arg2: tensor<i32>, %arg3: tensor<?x!vox.string>) {
    %0 = vox.avg_pool3d %arg0 ksize = [1, 1, 2, 2, 2] strides = [1, 1, 3, 3, 3] padding = EXPLICIT data_format = NCDHW explicit_paddings = [0, 0, 0, 0, 1, 0, 0, 1, 1, 1] dilations = [1, 1, 2, 1, 1] ceil_mode = true count_include_pad = true : tensor<?x3x8x8x8xbf16> -> tensor<?x3x3x3x3xbf16>
    %1 = vox.extract_volume_patches %arg0 ksizes = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = EXPLICIT explicit_paddings = [0, 0, 1, 0, 0, 0, 0, 0, 0, 0] dilations = [1, 1, 2, 1, 1] : tensor<?x3x8x8x8xbf16> -> tensor<?x3x6x7x64xbf16>
    %2 = vox.matrix_diag_part %arg1 k = [-1, 2] align = LEFT_RIGHT padding_value = %arg2 : tensor<3x4xi32> -> tensor<4x3xi32>
    %3 = vox.decode_raw %arg3 little_endian = false fixed_length = 16 : tensor<?x!vox.string> -> tensor<?x2xcomplex<f32>>
    %4 = vox.substr %arg3 pos = -8 len = 4 : tensor<?x!vox.string> -> tensor<?x!vox.string>
    return
  }
  func.func @defaults_are_not_printed(%arg0: tensor<*xf32>, %arg1: tensor<2x8xui8>) {
    %0 = vox.avg_pool3d %arg0 ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID : tensor<*xf32> -> tensor<*xf32>
    %1 = vox.matrix_diag_part %arg0 : tensor<*xf32> -> tensor<4xf32>
    %2 = vox.decode_raw %arg1 : tensor<2x8xui8> -> tensor<2x8xi1>
    return
  }
  func.func @other_cases(%arg0: tensor<1x4x4x4x2xf64>) -> tensor<2x!vox.string> {
    %0 = vox.extract_volume_patches %arg0 ksizes = [1, 2, 2, 2, 1] strides = [1, 1, 2, 3, 1] padding = SAME : tensor<1x4x4x4x2xf64> -> tensor<*xf64>
    %1 = vox.matrix_diag_part %arg0 k = [0, 1] align = LEFT_LEFT : tensor<1x4x4x4x2xf64> -> tensor<*xf64>
    %2 = vox.matrix_diag_part %arg0 k = [0, 1] align = RIGHT_RIGHT : tensor<1x4x4x4x2xf64> -> tensor<*xf64>
    %cst = arith.constant dense<["a\00b", ""]> : tensor<2x!vox.string>
    return %cst : tensor<2x!vox.string>
  }
}

