// A program for mlir-runner. docs/embedding.md has the command.
func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

func.func @main() {
  %volume = tensor.generate {
  ^bb0(%n: index, %d: index, %h: index, %w: index, %c: index):
    %column = arith.index_cast %w : index to i32
    %value = arith.sitofp %column : i32 to f32
    tensor.yield %value : f32
  } : tensor<1x64x64x128x1xf32>
  %means = vox.avg_pool3d %volume ksize = [1, 64, 64, 32, 1] strides = [1, 64, 64, 32, 1]
      padding = VALID : tensor<1x64x64x128x1xf32> -> tensor<1x1x1x4x1xf32>
  %row = tensor.collapse_shape %means [[0, 1, 2, 3, 4]] : tensor<1x1x1x4x1xf32> into tensor<4xf32>
  %unranked = tensor.cast %row : tensor<4xf32> to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}
