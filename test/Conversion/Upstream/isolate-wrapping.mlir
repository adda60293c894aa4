// RUN: vox-opt %s --vox-isolate-wrapping | FileCheck %s

// CHECK-LABEL: @division
// CHECK: arith.divui {{.*}} : index
// CHECK: arith.divui {{.*}} : i64
func.func @division() -> tensor<8xindex> {
  %two = arith.constant 2 : index
  %0 = tensor.generate {
  ^bb0(%i: index):
    %half = arith.divui %i, %two : index
    %negative = arith.subi %half, %two : index
    %1 = arith.divui %negative, %two : index
    tensor.yield %1 : index
  } : tensor<8xindex>
  return %0 : tensor<8xindex>
}

// The bound is brought into range once, and the comparison stays as it is.
// CHECK-LABEL: @guard
// CHECK: %[[BOUND:.*]] = arith.minsi
// CHECK: tensor.generate
// CHECK: arith.cmpi slt, %{{.*}}, %[[BOUND]] : index
func.func @guard(%bound: index) -> tensor<8xi1> {
  %0 = tensor.generate {
  ^bb0(%i: index):
    %1 = arith.cmpi slt, %i, %bound : index
    tensor.yield %1 : i1
  } : tensor<8xi1>
  return %0 : tensor<8xi1>
}

// CHECK-LABEL: @narrow
// CHECK: arith.trunci {{.*}} : i64 to i8
func.func @narrow(%n: index) -> i8 {
  %0 = arith.index_cast %n : index to i8
  return %0 : i8
}
