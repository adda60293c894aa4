// RUN: vox-opt %s | vox-opt | FileCheck %s
// RUN: vox-opt %s --mlir-print-op-generic | vox-opt | FileCheck %s
// RUN: vox-opt %s --emit-bytecode | vox-opt | FileCheck %s

// CHECK-LABEL: @optional_clauses_in_any_order
func.func @optional_clauses_in_any_order(%x: tensor<?x3x8x8x8xbf16>, %m: tensor<3x4xi32>,
                                         %fill: tensor<i32>, %s: tensor<?x!vox.string>) {
  // CHECK: vox.avg_pool3d %arg0 ksize = [1, 1, 2, 2, 2] strides = [1, 1, 3, 3, 3] padding = EXPLICIT
  // CHECK-SAME: data_format = NCDHW explicit_paddings = [0, 0, 0, 0, 1, 0, 0, 1, 1, 1]
  // CHECK-SAME: dilations = [1, 1, 2, 1, 1] ceil_mode = true count_include_pad = true :
  %0 = vox.avg_pool3d %x ksize = [1, 1, 2, 2, 2] strides = [1, 1, 3, 3, 3] padding = EXPLICIT
      count_include_pad = true ceil_mode = true dilations = [1, 1, 2, 1, 1]
      explicit_paddings = [0, 0, 0, 0, 1, 0, 0, 1, 1, 1] data_format = NCDHW
      : tensor<?x3x8x8x8xbf16> -> tensor<?x3x3x3x3xbf16>
  // CHECK: padding = EXPLICIT explicit_paddings = [0, 0, 1, 0, 0, 0, 0, 0, 0, 0] dilations = [1, 1, 2, 1, 1] :
  %1 = vox.extract_volume_patches %x ksizes = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1]
      padding = EXPLICIT dilations = [1, 1, 2, 1, 1] explicit_paddings = [0, 0, 1, 0, 0, 0, 0, 0, 0, 0]
      : tensor<?x3x8x8x8xbf16> -> tensor<?x3x6x7x64xbf16>
  // CHECK: vox.matrix_diag_part %arg1 k = [-1, 2] align = LEFT_RIGHT padding_value = %arg2 :
  %2 = vox.matrix_diag_part %m padding_value = %fill align = LEFT_RIGHT k = [-1, 2]
      : tensor<3x4xi32> -> tensor<4x3xi32>
  // CHECK: vox.decode_raw %arg3 little_endian = false fixed_length = 16 :
  %3 = vox.decode_raw %s fixed_length = 16 little_endian = false
      : tensor<?x!vox.string> -> tensor<?x2xcomplex<f32>>
  // CHECK: vox.substr %arg3 pos = -8 len = 4 :
  %4 = vox.substr %s pos = -8 len = 4 : tensor<?x!vox.string> -> tensor<?x!vox.string>
  return
}

// CHECK-LABEL: @cut_at_run_time
func.func @cut_at_run_time(%s: tensor<1x!vox.string>, %n: tensor<3xi64>) {
  // CHECK: vox.dynamic_substr %arg0 pos = %arg1 len = %arg1 : {{.*}} -> tensor<3x!vox.string>
  %0 = vox.dynamic_substr %s pos = %n len = %n
      : tensor<1x!vox.string>, tensor<3xi64>, tensor<3xi64> -> tensor<3x!vox.string>
  return
}

// CHECK-LABEL: @defaults_are_not_printed
func.func @defaults_are_not_printed(%x: tensor<*xf32>, %bytes: tensor<2x8xui8>) {
  // CHECK: padding = VALID : tensor<*xf32> -> tensor<*xf32>
  %0 = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID
      data_format = NDHWC dilations = [1, 1, 1, 1, 1] ceil_mode = false count_include_pad = false
      : tensor<*xf32> -> tensor<*xf32>
  // CHECK: vox.matrix_diag_part %arg0 : tensor<*xf32> -> tensor<4xf32>
  %1 = vox.matrix_diag_part %x k = [0, 0] align = RIGHT_LEFT : tensor<*xf32> -> tensor<4xf32>
  // CHECK: vox.decode_raw %arg1 : tensor<2x8xui8> -> tensor<2x8xi1>
  %2 = vox.decode_raw %bytes little_endian = true : tensor<2x8xui8> -> tensor<2x8xi1>
  return
}

// CHECK-LABEL: @those_that_complete_the_four
func.func @those_that_complete_the_four(%x: tensor<*xf32>, %w: tensor<?xf32>, %n: index) {
  // CHECK: vox.max_pool3d %arg0 {{.*}} padding = VALID data_format = NCDHW ceil_mode = true :
  %0 = vox.max_pool3d %x ksize = [1, 1, 2, 2, 2] strides = [1, 1, 2, 2, 2] padding = VALID
      ceil_mode = true data_format = NCDHW : tensor<*xf32> -> tensor<*xf32>
  // CHECK: vox.fold_volume_patches %arg0 sizes = [%arg2, 4, 4] ksizes = {{.*}} padding = SAME reduction = MEAN :
  %1 = vox.fold_volume_patches %x sizes = [%n, 4, 4] ksizes = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1]
      padding = SAME reduction = MEAN dilations = [1, 1, 1, 1, 1] : tensor<*xf32> -> tensor<?x?x4x4x3xf32>
  // CHECK: vox.matrix_set_diag %arg0, %arg1 k = [1, 1] align = LEFT_LEFT : tensor<*xf32>, tensor<?xf32> ->
  %2 = vox.matrix_set_diag %x, %w align = LEFT_LEFT k = [1, 1] : tensor<*xf32>, tensor<?xf32> -> tensor<*xf32>
  // CHECK: vox.correlate1d %arg0, %arg1 axis = 2 stride = 3 :
  %3 = vox.correlate1d %x, %w axis = 2 stride = 3 : tensor<*xf32>, tensor<?xf32> -> tensor<*xf32>
  // CHECK: vox.correlate1d %arg0, %arg1 axis = 0 :
  %4 = vox.correlate1d %x, %w axis = 0 stride = 1 : tensor<*xf32>, tensor<?xf32> -> tensor<*xf32>
  // CHECK: vox.pad %arg1 low = [1] high = [2] mode = SYMMETRIC :
  %5 = vox.pad %w low = [1] high = [2] mode = SYMMETRIC : tensor<?xf32> -> tensor<?xf32>
  return
}
