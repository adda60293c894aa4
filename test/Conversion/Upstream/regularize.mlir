// RUN: vox-opt %s --vox-regularize | FileCheck %s

// CHECK-LABEL: @every_second
// CHECK: %[[PART:.*]] = tensor.extract_slice %arg1[1] [4] [2]
// CHECK: %[[WRITTEN:.*]] = linalg.generic {{.*}} outs(%[[PART]]
// CHECK: tensor.insert_slice %[[WRITTEN]] into %arg1[1] [4] [2]
func.func @every_second(%x: tensor<4xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i + 1)>],
                       iterator_types = ["parallel"]} ins(%x : tensor<4xf32>) outs(%y : tensor<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @resizes
// CHECK: scf.while
// CHECK-NOT: scf.for
func.func @resizes(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %0 = scf.for %i = %n to %n step %n iter_args(%all = %x) -> tensor<?xf32> {
    %1 = tensor.concat dim(0) %all, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %1 : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @row
// CHECK: tensor.extract_slice {{.*}} to tensor<1x4xf32>
// CHECK: tensor.collapse_shape
func.func @row(%x: tensor<2x4xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %x[1, 0] [1, 4] [1, 1] : tensor<2x4xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// Four choices are two branches deep.
// CHECK-LABEL: @switch
// CHECK: scf.if
// CHECK: scf.if
// CHECK-NEXT: scf.yield %arg1
// CHECK-NEXT: else
// CHECK-NEXT: scf.yield %arg2
// CHECK: scf.if
// CHECK-NEXT: scf.yield %arg3
// CHECK-NEXT: else
// CHECK-NEXT: scf.yield %arg4
func.func @switch(%i: index, %a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>, %d: tensor<f32>)
    -> tensor<f32> {
  %0 = scf.index_switch %i -> tensor<f32>
    case 5 { scf.yield %a : tensor<f32> }
    case 1 { scf.yield %b : tensor<f32> }
    case 3 { scf.yield %c : tensor<f32> }
    default { scf.yield %d : tensor<f32> }
  return %0 : tensor<f32>
}

// CHECK-LABEL: @dynamic_size_as_a_number
// CHECK: tensor.expand_shape {{.*}} output_shape [1, %{{.*}}]
func.func @dynamic_size_as_a_number(%x: tensor<?xf32>) -> tensor<1x?xf32> {
  %0 = tensor.expand_shape %x [[0, 1]] output_shape [1, 5] : tensor<?xf32> into tensor<1x?xf32>
  return %0 : tensor<1x?xf32>
}

// CHECK-LABEL: @pad_that_crops
// CHECK-NOT: tensor.pad
// CHECK: linalg.generic
func.func @pad_that_crops(%x: tensor<8xf32>, %low: index, %fill: f32) -> tensor<?xf32> {
  %0 = tensor.pad %x low[%low] high[0] {
  ^bb0(%i: index):
    tensor.yield %fill : f32
  } : tensor<8xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @regular_already
// CHECK-NEXT: tensor.extract_slice
// CHECK-NEXT: tensor.pad
// CHECK: scf.for
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: scf.yield
func.func @regular_already(%x: tensor<8xf32>, %n: index, %fill: f32) -> tensor<?xf32> {
  %0 = tensor.extract_slice %x[0] [%n] [1] : tensor<8xf32> to tensor<?xf32>
  %1 = tensor.pad %0 low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %fill : f32
  } : tensor<?xf32> to tensor<?xf32>
  %2 = scf.for %i = %n to %n step %n iter_args(%carried = %1) -> tensor<?xf32> {
    %3 = linalg.fill ins(%fill : f32) outs(%carried : tensor<?xf32>) -> tensor<?xf32>
    scf.yield %3 : tensor<?xf32>
  }
  return %2 : tensor<?xf32>
}
