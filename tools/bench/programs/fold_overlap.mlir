// Blending the predictions for half-overlapping blocks of a scan.
func.func @main(%input: tensor<1x7x7x7x32768xf32>) -> tensor<1x128x128x128x1xf32> {
  %0 = vox.fold_volume_patches %input sizes = [128, 128, 128] ksizes = [1, 32, 32, 32, 1] strides = [1, 16, 16, 16, 1] padding = VALID reduction = MEAN : tensor<1x7x7x7x32768xf32> -> tensor<1x128x128x128x1xf32>
  return %0 : tensor<1x128x128x128x1xf32>
}
