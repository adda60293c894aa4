// SSIM with its standard window: 11 Gaussian weights, and reflected edges.
!volume = tensor<1x96x128x128x1xf32>

func.func private @blur(%x: !volume) -> !volume {
  %w = arith.constant dense<[0.001028380, 0.007598758, 0.036000773, 0.109360687, 0.213005543, 0.266011715, 0.213005543, 0.109360687, 0.036000773, 0.007598758, 0.001028380]> : tensor<11xf32>
  %0 = vox.pad %x low = [0, 5, 5, 5, 0] high = [0, 5, 5, 5, 0] mode = REFLECT : !volume -> tensor<1x106x138x138x1xf32>
  %1 = vox.correlate1d %0, %w axis = 1 : tensor<1x106x138x138x1xf32>, tensor<11xf32> -> tensor<1x96x138x138x1xf32>
  %2 = vox.correlate1d %1, %w axis = 2 : tensor<1x96x138x138x1xf32>, tensor<11xf32> -> tensor<1x96x128x138x1xf32>
  %3 = vox.correlate1d %2, %w axis = 3 : tensor<1x96x128x138x1xf32>, tensor<11xf32> -> !volume
  return %3 : !volume
}

func.func private @covariance(%x: !volume, %y: !volume, %means: !volume) -> !volume {
  %xy = arith.mulf %x, %y : !volume
  %0 = call @blur(%xy) : (!volume) -> !volume
  %1 = arith.subf %0, %means : !volume
  return %1 : !volume
}

// (2 * mixed + c) and (first + second + c).
func.func private @terms(%first: !volume, %second: !volume, %mixed: !volume, %c: !volume) -> (!volume, !volume) {
  %0 = arith.addf %mixed, %mixed : !volume
  %1 = arith.addf %0, %c : !volume
  %2 = arith.addf %first, %second : !volume
  %3 = arith.addf %2, %c : !volume
  return %1, %3 : !volume, !volume
}

func.func @main(%x: !volume, %y: !volume) -> tensor<1x1x1x1x1xf32> {
  %a = call @blur(%x) : (!volume) -> !volume
  %b = call @blur(%y) : (!volume) -> !volume
  %aa = arith.mulf %a, %a : !volume
  %bb = arith.mulf %b, %b : !volume
  %ab = arith.mulf %a, %b : !volume
  %xx = call @covariance(%x, %x, %aa) : (!volume, !volume, !volume) -> !volume
  %yy = call @covariance(%y, %y, %bb) : (!volume, !volume, !volume) -> !volume
  %xy = call @covariance(%x, %y, %ab) : (!volume, !volume, !volume) -> !volume
  %c1 = arith.constant dense<1.0e-4> : !volume
  %c2 = arith.constant dense<9.0e-4> : !volume
  %light:2 = call @terms(%aa, %bb, %ab, %c1) : (!volume, !volume, !volume, !volume) -> (!volume, !volume)
  %structure:2 = call @terms(%xx, %yy, %xy, %c2) : (!volume, !volume, !volume, !volume) -> (!volume, !volume)
  %above = arith.mulf %light#0, %structure#0 : !volume
  %below = arith.mulf %light#1, %structure#1 : !volume
  %map = arith.divf %above, %below : !volume
  %zeros = arith.constant dense<0.0> : tensor<f64>
  %sum = linalg.reduce ins(%map : !volume) outs(%zeros : tensor<f64>) dimensions = [0, 1, 2, 3, 4] (%term: f32, %partial: f64) {
    %wide = arith.extf %term : f32 to f64
    %next = arith.addf %partial, %wide : f64
    linalg.yield %next : f64
  }
  %count = arith.constant dense<1572864.0> : tensor<f64>
  %mean = arith.divf %sum, %count : tensor<f64>
  %narrow = arith.truncf %mean : tensor<f64> to tensor<f32>
  %result = tensor.expand_shape %narrow [] output_shape [1, 1, 1, 1, 1] : tensor<f32> into tensor<1x1x1x1x1xf32>
  return %result : tensor<1x1x1x1x1xf32>
}
