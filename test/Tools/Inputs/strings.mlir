// A scan of 4x4x8 big-endian 16-bit voxels: decode it, halve it, cut it into patches.
func.func @main(%file: tensor<?x!vox.string>) -> tensor<?x1x1x2x8xf32> {
  %words = vox.decode_raw %file little_endian = false : tensor<?x!vox.string> -> tensor<?x128xi16>
  %c0 = arith.constant 0 : index
  %batch = tensor.dim %words, %c0 : tensor<?x128xi16>
  %voxels = tensor.expand_shape %words [[0], [1, 2, 3, 4]] output_shape [%batch, 4, 4, 8, 1]
      : tensor<?x128xi16> into tensor<?x4x4x8x1xi16>
  %volume = arith.sitofp %voxels : tensor<?x4x4x8x1xi16> to tensor<?x4x4x8x1xf32>
  %half = vox.avg_pool3d %volume ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID
      : tensor<?x4x4x8x1xf32> -> tensor<?x2x2x4x1xf32>
  %patches = vox.extract_volume_patches %half ksizes = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1]
      padding = VALID : tensor<?x2x2x4x1xf32> -> tensor<?x1x1x2x8xf32>
  return %patches : tensor<?x1x1x2x8xf32>
}
