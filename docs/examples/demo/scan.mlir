// From the bytes of a scan to a filtered pyramid, and patches for a transformer.
!scan = tensor<1x96x256x256x1xf32>
!half = tensor<1x48x128x128x1xf32>
!quarter = tensor<1x24x64x64x1xf32>
!patches = tensor<1x6x16x16x512xf32>

func.func @main(%file: tensor<1x!vox.string>) -> (!scan, !half, !quarter, !patches) {
  // The file holds big-endian 16-bit voxels.
  %words = vox.decode_raw %file little_endian = false : tensor<1x!vox.string> -> tensor<1x6291456xi16>
  %voxels = tensor.expand_shape %words [[0], [1, 2, 3, 4]] output_shape [1, 96, 256, 256, 1]
      : tensor<1x6291456xi16> into tensor<1x96x256x256x1xi16>
  %noisy = arith.sitofp %voxels : tensor<1x96x256x256x1xi16> to !scan

  // A 3x3x3 box filter takes out the noise.
  %smooth = vox.avg_pool3d %noisy ksize = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = SAME
      count_include_pad = true : !scan -> !scan

  // Each level of the pyramid halves the one before.
  %half = vox.avg_pool3d %smooth ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID
      : !scan -> !half
  %quarter = vox.avg_pool3d %half ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID
      : !half -> !quarter

  // The second level is cut into cubes of 8x8x8.
  %patches = vox.extract_volume_patches %half ksizes = [1, 8, 8, 8, 1] strides = [1, 8, 8, 8, 1]
      padding = VALID : !half -> !patches
  return %smooth, %half, %quarter, %patches : !scan, !half, !quarter, !patches
}
