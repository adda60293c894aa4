!in = tensor<1x4x66x512x1xf32>
!out = tensor<1x2x64x512x1xf32>
func.func @pool(%x: !in) -> !out {
  %y = vox.avg_pool3d %x ksize = [1, 3, 3, 1, 1] strides = [1, 1, 1, 1, 1] padding = VALID : !in -> !out
  return %y : !out
}
