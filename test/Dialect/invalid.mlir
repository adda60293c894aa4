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

func.func @pool_of_integers(%x: tensor<*xi32>) {
  // expected-error @+1 {{operand #0 must be tensor of}}
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = VALID : tensor<*xi32> -> tensor<*xi32>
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
