// The first pool of a 3-D ResNet.
func.func @main(%input: tensor<2x32x56x56x64xf32>) -> tensor<2x16x28x28x64xf32> {
  %0 = vox.max_pool3d %input ksize = [1, 3, 3, 3, 1] strides = [1, 2, 2, 2, 1] padding = SAME : tensor<2x32x56x56x64xf32> -> tensor<2x16x28x28x64xf32>
  return %0 : tensor<2x16x28x28x64xf32>
}
