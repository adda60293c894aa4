// The partial sums of this window can take all of a block's shared memory.
func.func @main(%x: tensor<1x7x95x128x1xf32>) -> tensor<1x1x1x1x1xf32> {
  %y = vox.avg_pool3d %x ksize = [1, 7, 48, 2, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      dilations = [1, 1, 2, 127, 1] : tensor<1x7x95x128x1xf32> -> tensor<1x1x1x1x1xf32>
  return %y : tensor<1x1x1x1x1xf32>
}
