// Videos from their tubelets, as a masked autoencoder's decoder needs them.
func.func @main(%input: tensor<2x16x14x14x1536xf32>) -> tensor<2x32x224x224x3xf32> {
  %0 = vox.fold_volume_patches %input sizes = [32, 224, 224] ksizes = [1, 2, 16, 16, 1] strides = [1, 2, 16, 16, 1] padding = VALID : tensor<2x16x14x14x1536xf32> -> tensor<2x32x224x224x3xf32>
  return %0 : tensor<2x32x224x224x3xf32>
}
