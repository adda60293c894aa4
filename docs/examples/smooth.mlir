// Averages each 3x3x3 neighbourhood of a one-channel volume of any size.
func.func @smooth(%volume: tensor<?x?x?x?x1xf32>) -> tensor<?x?x?x?x1xf32> {
  %means = vox.avg_pool3d %volume ksize = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<?x?x?x?x1xf32> -> tensor<?x?x?x?x1xf32>
  return %means : tensor<?x?x?x?x1xf32>
}
