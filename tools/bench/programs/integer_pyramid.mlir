// Four levels of a 16-bit scan, each rounded from the one before.
func.func @main(%scan: tensor<1x256x256x256x1xui16>) -> (tensor<1x128x128x128x1xui16>, tensor<1x64x64x64x1xui16>, tensor<1x32x32x32x1xui16>, tensor<1x16x16x16x1xui16>) {
  %1 = vox.avg_pool3d %scan ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID : tensor<1x256x256x256x1xui16> -> tensor<1x128x128x128x1xui16>
  %2 = vox.avg_pool3d %1 ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID : tensor<1x128x128x128x1xui16> -> tensor<1x64x64x64x1xui16>
  %3 = vox.avg_pool3d %2 ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID : tensor<1x64x64x64x1xui16> -> tensor<1x32x32x32x1xui16>
  %4 = vox.avg_pool3d %3 ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID : tensor<1x32x32x32x1xui16> -> tensor<1x16x16x16x1xui16>
  return %1, %2, %3, %4 : tensor<1x128x128x128x1xui16>, tensor<1x64x64x64x1xui16>, tensor<1x32x32x32x1xui16>, tensor<1x16x16x16x1xui16>
}
