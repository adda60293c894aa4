// RUN: vox-opt %s --vox-stage-reductions | FileCheck %s
// RUN: vox-opt %s --vox-stage-reductions=blocks=false | FileCheck %s --check-prefix=WHOLE

// A plane is one row.
// CHECK-LABEL: @everything
// CHECK: outs(%{{.*}} : tensor<64xf32>)
// CHECK: scf.for %{{.*}} = %c0{{.*}} to %c12288
// CHECK: outs(%{{.*}} : tensor<f32>)
func.func @everything(%x: tensor<64x64x64x3xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<64x64x64x3xf32>) outs(%init : tensor<f32>) dimensions = [0, 1, 2, 3]
  return %0 : tensor<f32>
}

// Behind a window, rows stay short, so that tiles can cut between them. A loop
// of one iteration, which keeps a dimension, broadcasts nothing.
// CHECK-LABEL: @behind_a_window
// CHECK: outs(%{{.*}} : tensor<64x64xf32>)
// CHECK: scf.for %{{.*}} = %c0{{.*}} to %c192
// CHECK: scf.for %{{.*}} = %c0{{.*}} to %c4096
func.func @behind_a_window(%x: tensor<64x66x192xf32>, %window: tensor<3xf32>, %zeros: tensor<64x64x192xf32>,
                           %init: tensor<1xf32>) -> tensor<1xf32> {
  %0 = linalg.pooling_nwc_sum ins(%x, %window : tensor<64x66x192xf32>, tensor<3xf32>)
      outs(%zeros : tensor<64x64x192xf32>) -> tensor<64x64x192xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(k, d, h, w) -> (d, h, w)>, affine_map<(k, d, h, w) -> (k)>],
      iterator_types = ["parallel", "reduction", "reduction", "reduction"]}
      ins(%0 : tensor<64x64x192xf32>) outs(%init : tensor<1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %sum = arith.addf %in, %out : f32
    linalg.yield %sum : f32
  } -> tensor<1xf32>
  return %1 : tensor<1xf32>
}

// CHECK-LABEL: @one_long_row
// CHECK: outs(%{{.*}} : tensor<245xi32>)
// CHECK: arith.minsi %{{.*}}, %c4096
// WHOLE-LABEL: @one_long_row
// WHOLE-NEXT: linalg.reduce
func.func @one_long_row(%x: tensor<1000000xi32>, %init: tensor<i32>) -> tensor<i32> {
  %0 = linalg.reduce { arith.maxsi } ins(%x : tensor<1000000xi32>) outs(%init : tensor<i32>) dimensions = [0]
  return %0 : tensor<i32>
}

// Sixteen rows of three columns fill vectors.
// CHECK-LABEL: @narrow_columns
// CHECK: outs(%{{.*}} : tensor<128x16x3xf32>)
func.func @narrow_columns(%x: tensor<65536x3xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<65536x3xf32>) outs(%init : tensor<3xf32>) dimensions = [0]
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @not_associative
// CHECK-NEXT: linalg.reduce
func.func @not_associative(%x: tensor<1000000xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce { arith.subf } ins(%x : tensor<1000000xf32>) outs(%init : tensor<f32>) dimensions = [0]
  return %0 : tensor<f32>
}

// Three channels fill no vector, so they wait for the sums of the columns.
// CHECK-LABEL: @short_row_comes_last
// CHECK: outs(%{{.*}} : tensor<{{.*}}x256x3xf32>)
// CHECK: outs(%{{.*}} : tensor<256xf32>)
func.func @short_row_comes_last(%x: tensor<512x256x3xf32>, %init: tensor<256xf32>) -> tensor<256xf32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<512x256x3xf32>) outs(%init : tensor<256xf32>) dimensions = [0, 2]
  return %0 : tensor<256xf32>
}
