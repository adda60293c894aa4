// RUN: vox-opt %s --split-input-file --verify-diagnostics

func.func @entries(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{ksize must have 5 entries, but has 3}}
  %0 = vox.avg_pool3d %x ksize = [2, 2, 2] strides = [1, 1, 1, 1, 1] padding = VALID : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @zero_stride(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{strides[2] must be positive, but is 0}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 0, 1, 1] padding = VALID : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @negative_dilation(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{dilations[1] must be positive, but is -1}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = VALID dilations = [1, -1, 1, 1, 1] : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @batch(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{strides[0] must be 1 on the batch axis, but is 2}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [2, 1, 1, 1, 1] padding = VALID : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @channels_first(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{ksize[1] must be 1 on the channel axis, but is 2}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = VALID data_format = NCDHW : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @huge_clause(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{ksize[1] must not exceed the limit of 2^31, but is 4294967296}}
  %0 = vox.avg_pool3d %x ksize = [1, 4294967296, 1, 1, 1] strides = [1, 1, 1, 1, 1] padding = VALID : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @huge_span(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{the dilated window must not exceed the limit of 2^31, but spans 4294901761 on the depth axis}}
  %0 = vox.avg_pool3d %x ksize = [1, 65536, 1, 1, 1] strides = [1, 1, 1, 1, 1] padding = SAME dilations = [1, 65536, 1, 1, 1] : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @ceil_same(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{ceil_mode needs VALID or EXPLICIT padding, not SAME}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = SAME ceil_mode = true : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @no_amounts(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{explicit_paddings must have 10 entries, but has 0}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = EXPLICIT : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @stray_amounts(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{explicit_paddings needs EXPLICIT padding, not SAME}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = SAME explicit_paddings = [0, 0] : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @negative_padding(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{explicit_paddings[2] must not be negative, but is -1}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = EXPLICIT explicit_paddings = [0, 0, -1, 0, 0, 0, 0, 0, 0, 0] : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @padded_channel(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{explicit_paddings[9] must be 0 on the channel axis, but is 1}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = EXPLICIT explicit_paddings = [0, 0, 0, 0, 0, 0, 0, 0, 0, 1] : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @huge_padding(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{the padded input}}
  %0 = vox.avg_pool3d %x ksize = [1, 2000000, 2000000, 2000000, 1] strides = [1, 1, 1, 1, 1] padding = SAME : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @rank(%x: tensor<4x4x4x2xf32>) {
  // expected-error @+1 {{input must have rank 5, but has rank 4}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = VALID : tensor<4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @window_too_large(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{the window must fit the height axis, but spans 6 where the input has 4 and the padding 0}}
  %0 = vox.avg_pool3d %x ksize = [1, 1, 6, 1, 1] strides = [1, 1, 1, 1, 1] padding = VALID : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @result_size(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{result dimension 2 is declared as 4, but is 3}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = VALID : tensor<1x4x4x4x2xf32> -> tensor<1x3x4x3x2xf32>
  return
}

// -----

func.func @result_rank(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{result must have rank 5, but is declared with rank 2}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = VALID : tensor<1x4x4x4x2xf32> -> tensor<3x3xf32>
  return
}

// -----

func.func @result_type(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{all of {input, result} have same element type}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = VALID : tensor<1x4x4x4x2xf32> -> tensor<*xf64>
  return
}

// -----

func.func @patch_clause(%x: tensor<1x4x4x4x2xf32>) {
  // expected-error @+1 {{ksizes[4] must be 1 on the channel axis, but is 2}}
  %0 = vox.extract_volume_patches %x ksizes = [1, 1, 1, 1, 2] strides = [1, 1, 1, 1, 1] padding = VALID : tensor<1x4x4x4x2xf32> -> tensor<*xf32>
  return
}

// -----

func.func @patches_overflow(%x: tensor<1x999x999x999x1xf32>) {
  // expected-error @+1 {{the result}}
  %0 = vox.extract_volume_patches %x ksizes = [1, 30000, 30000, 30000, 1] strides = [1, 1, 1, 1, 1] padding = SAME : tensor<1x999x999x999x1xf32> -> tensor<*xf32>
  return
}

// -----

func.func @huge_input(%x: tensor<4294967296x4294967296xf32>) {
  // expected-error @+1 {{the input}}
  %0 = vox.matrix_diag_part %x : tensor<4294967296x4294967296xf32> -> tensor<*xf32>
  return
}

// -----

func.func @k_entries(%x: tensor<3x4xf32>) {
  // expected-error @+1 {{k must have 2 entries, but has 1}}
  %0 = vox.matrix_diag_part %x k = [1] : tensor<3x4xf32> -> tensor<*xf32>
  return
}

// -----

func.func @k_reversed(%x: tensor<3x4xf32>) {
  // expected-error @+1 {{k[0] must not exceed k[1], but k is [1, 0]}}
  %0 = vox.matrix_diag_part %x k = [1, 0] : tensor<3x4xf32> -> tensor<*xf32>
  return
}

// -----

func.func @k_huge(%x: tensor<*xf32>) {
  // expected-error @+1 {{k must not exceed the limit of 2^56}}
  %0 = vox.matrix_diag_part %x k = [-9223372036854775807, 0] : tensor<*xf32> -> tensor<*xf32>
  return
}

// -----

func.func @k_outside(%x: tensor<3x4xf32>) {
  // expected-error @+1 {{k[0] must name a diagonal of the 3x4 matrix, but is -3}}
  %0 = vox.matrix_diag_part %x k = [-3, 0] : tensor<3x4xf32> -> tensor<*xf32>
  return
}

// -----

func.func @vector(%x: tensor<4xf32>) {
  // expected-error @+1 {{input must have rank 2 or more, but has rank 1}}
  %0 = vox.matrix_diag_part %x : tensor<4xf32> -> tensor<*xf32>
  return
}

// -----

func.func @dangling_padding_value(%x: tensor<3x4xf32>) {
  // expected-error @+1 {{expected}}
  %0 = vox.matrix_diag_part %x padding_value = : tensor<3x4xf32> -> tensor<*xf32>
  return
}

// -----

func.func @fixed_length(%x: tensor<2x!vox.string>) {
  // expected-error @+1 {{fixed_length must be a positive multiple of the element size, 4, but is 6}}
  %0 = vox.decode_raw %x fixed_length = 6 : tensor<2x!vox.string> -> tensor<*xf32>
  return
}

// -----

func.func @dangling_fixed_length(%x: tensor<2x!vox.string>) {
  // expected-error @+1 {{expected}}
  %0 = vox.decode_raw %x fixed_length = : tensor<2x!vox.string> -> tensor<*xf32>
  return
}

// -----

func.func @partial_element(%x: tensor<2x7xi8>) {
  // expected-error @+1 {{the length must be a multiple of the element size, 2, but is 7 bytes}}
  %0 = vox.decode_raw %x : tensor<2x7xi8> -> tensor<*xi16>
  return
}

// -----

func.func @one_byte(%x: tensor<ui8>) {
  // expected-error @+1 {{a tensor of bytes must have rank 1 or more, but has rank 0}}
  %0 = vox.decode_raw %x : tensor<ui8> -> tensor<*xi8>
  return
}

// -----

func.func @max_pool_rank(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{input must have rank 5, but has rank 2}}
  %0 = vox.max_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = VALID : tensor<4x4xf32> -> tensor<*xf32>
  return
}

// -----

func.func @mean_of_i64(%x: tensor<*xi64>) {
  // expected-error @+1 {{operand #0 must be tensor of}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = VALID : tensor<*xi64> -> tensor<*xi64>
  return
}

// -----

func.func @fold_sizes(%x: tensor<*xf32>) {
  // expected-error @+1 {{sizes must have 3 entries, but has 2}}
  %0 = vox.fold_volume_patches %x sizes = [4, 4] ksizes = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID : tensor<*xf32> -> tensor<*xf32>
  return
}

// -----

func.func @fold_negative_size(%x: tensor<*xf32>) {
  // expected-error @+1 {{sizes[1] must lie between 0 and 2^56, but is -4}}
  %0 = vox.fold_volume_patches %x sizes = [4, -4, 4] ksizes = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID : tensor<*xf32> -> tensor<*xf32>
  return
}

// -----

func.func @fold_count(%x: tensor<1x2x2x2x8xf32>) {
  // expected-error @+1 {{dimension 3 of the patches must be 3, but is 2}}
  %0 = vox.fold_volume_patches %x sizes = [4, 5, 6] ksizes = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID : tensor<1x2x2x2x8xf32> -> tensor<*xf32>
  return
}

// -----

func.func @fold_channels(%x: tensor<1x2x2x2x12xf32>) {
  // expected-error @+1 {{the channel axis must be a multiple of the window's 8 taps, but has 12}}
  %0 = vox.fold_volume_patches %x sizes = [4, 4, 4] ksizes = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID : tensor<1x2x2x2x12xf32> -> tensor<*xf32>
  return
}

// -----

func.func @fold_mean(%x: tensor<*xi32>) {
  // expected-error @+1 {{reduction MEAN needs floats, but has integers}}
  %0 = vox.fold_volume_patches %x sizes = [4, 4, 4] ksizes = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID reduction = MEAN : tensor<*xi32> -> tensor<*xi32>
  return
}

// -----

func.func @set_diag_rank(%x: tensor<3x4xf32>, %d: tensor<3xf32>) {
  // expected-error @+1 {{diagonals must have rank 2, but has rank 1}}
  %0 = vox.matrix_set_diag %x, %d k = [0, 1] : tensor<3x4xf32>, tensor<3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @set_diag_length(%x: tensor<3x4xf32>, %d: tensor<4xf32>) {
  // expected-error @+1 {{dimension 0 of diagonals must be 3, but is 4}}
  %0 = vox.matrix_set_diag %x, %d : tensor<3x4xf32>, tensor<4xf32> -> tensor<*xf32>
  return
}

// -----

func.func @weights_rank(%x: tensor<8xf32>, %w: tensor<1x3xf32>) {
  // expected-error @+1 {{weights must have rank 1, but has rank 2}}
  %0 = vox.correlate1d %x, %w axis = 0 : tensor<8xf32>, tensor<1x3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @no_weights(%x: tensor<8xf32>, %w: tensor<0xf32>) {
  // expected-error @+1 {{needs one weight or more, but has 0}}
  %0 = vox.correlate1d %x, %w axis = 0 : tensor<8xf32>, tensor<0xf32> -> tensor<*xf32>
  return
}

// -----

func.func @correlate_axis(%x: tensor<8xf32>) {
  // expected-error @+1 {{axis must be a dimension of an input of rank 1, but is -1}}
  %0 = vox.correlate1d %x, %x axis = -1 : tensor<8xf32>, tensor<8xf32> -> tensor<*xf32>
  return
}

// -----

func.func @correlate_stride(%x: tensor<8xf32>) {
  // expected-error @+1 {{stride must lie between 1 and 2^31, but is 0}}
  %0 = vox.correlate1d %x, %x axis = 0 stride = 0 : tensor<8xf32>, tensor<8xf32> -> tensor<*xf32>
  return
}

// -----

func.func @too_many_weights(%x: tensor<2xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{the window must fit axis 0, but spans 5 where the input has 2}}
  %0 = vox.correlate1d %x, %w axis = 0 : tensor<2xf32>, tensor<5xf32> -> tensor<*xf32>
  return
}

// -----

func.func @pad_entries(%x: tensor<8xf32>) {
  // expected-error @+1 {{high must have 1 entries, as low does, but has 2}}
  %0 = vox.pad %x low = [1] high = [1, 1] mode = EDGE : tensor<8xf32> -> tensor<*xf32>
  return
}

// -----

func.func @negative_pad(%x: tensor<8xf32>) {
  // expected-error @+1 {{the padding of dimension 0 must lie between 0 and 2^31, but is -1 and 1}}
  %0 = vox.pad %x low = [-1] high = [1] mode = EDGE : tensor<8xf32> -> tensor<*xf32>
  return
}

// -----

func.func @long_reflection(%x: tensor<3xf32>) {
  // expected-error @+1 {{REFLECT padding of 3 needs a size of 4 or more, but dimension 0 has 3}}
  %0 = vox.pad %x low = [0] high = [3] mode = REFLECT : tensor<3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @no_edge(%x: tensor<0xf32>) {
  // expected-error @+1 {{EDGE padding of 2 needs a size of 1 or more, but dimension 0 has 0}}
  %0 = vox.pad %x low = [2] high = [0] mode = EDGE : tensor<0xf32> -> tensor<*xf32>
  return
}

// -----

func.func @f(%s: tensor<2x!vox.string>, %n: tensor<3xi64>) {
  // expected-error @+1 {{dimension 0 of input must be 3, but is 2}}
  %0 = vox.dynamic_substr %s pos = %n len = %n
      : tensor<2x!vox.string>, tensor<3xi64>, tensor<3xi64> -> tensor<3x!vox.string>
  return
}
