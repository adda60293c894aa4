// RUN: vox-opt %s --vox-to-gather-form --canonicalize --vox-expose-reductions | FileCheck %s

// The terms keep the order of the source, and the initial value is added once.
// CHECK-LABEL: @columns
// CHECK: %[[TERMS:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<100x8xf32>) {{.*}}vox.gather
// CHECK-NOT: scf.for
// CHECK: arith.mulf
// CHECK: %[[TOTAL:.*]] = linalg.generic {{.*}}"reduction"]} ins(%[[TERMS]]
// CHECK: vox.gather
// CHECK-NOT: scf.for
// CHECK: %[[INITIAL:.*]] = tensor.extract %arg1
// CHECK: %[[SUM:.*]] = tensor.extract %[[TOTAL]]
// CHECK: arith.addf %[[INITIAL]], %[[SUM]]
func.func @columns(%x: tensor<100x8xf32>, %initial: tensor<8xf32>) -> tensor<8xf32> {
  %0 = linalg.reduce ins(%x : tensor<100x8xf32>) outs(%initial : tensor<8xf32>) dimensions = [0]
      (%element: f32, %partial: f32) {
    %square = arith.mulf %element, %element : f32
    %sum = arith.addf %partial, %square : f32
    linalg.yield %sum : f32
  }
  return %0 : tensor<8xf32>
}

// The outputs go further than the taps.
// CHECK-LABEL: @window
// CHECK-NOT: "reduction"
// CHECK: scf.for
func.func @window(%x: tensor<139xf32>, %w: tensor<40xf32>, %y: tensor<100xf32>) -> tensor<100xf32> {
  %0 = linalg.conv_1d ins(%x, %w : tensor<139xf32>, tensor<40xf32>) outs(%y : tensor<100xf32>)
      -> tensor<100xf32>
  return %0 : tensor<100xf32>
}

// CHECK-LABEL: @not_associative
// CHECK-NOT: "reduction"
// CHECK: scf.for
func.func @not_associative(%x: tensor<100xf32>, %initial: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce { arith.subf } ins(%x : tensor<100xf32>) outs(%initial : tensor<f32>)
      dimensions = [0]
  return %0 : tensor<f32>
}
