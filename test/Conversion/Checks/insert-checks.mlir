// RUN: vox-opt %s --vox-insert-checks --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=vox_rt.check

// CHECK-LABEL: @slice
// CHECK: %[[SIZE:.*]] = tensor.dim %arg0
// CHECK: vox_rt.check {{.*}} the slice must lie inside dimension 0, of size {}, but takes 4 elements from offset 2 with stride 1"(%[[SIZE]])
// CHECK-NEXT: tensor.extract_slice
func.func @slice(%x: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %x[2] [4] [1] : tensor<?xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @element
// CHECK: %[[LOW:.*]] = arith.cmpi sge, %arg1, %c0
// CHECK: %[[HIGH:.*]] = arith.cmpi slt, %arg1, %c8
// CHECK: %[[INSIDE:.*]] = arith.andi %[[LOW]], %[[HIGH]]
// CHECK: vox_rt.check %[[INSIDE]], {{.*}} index 0 must lie inside a dimension of size 8, but is {}"(%arg1)
func.func @element(%x: tensor<8xf32>, %i: index) -> f32 {
  %0 = tensor.extract %x[%i] : tensor<8xf32>
  return %0 : f32
}

// CHECK-LABEL: @cast
// CHECK: vox_rt.check {{.*}} the rank must be 1, but is {}"
// CHECK: vox_rt.check {{.*}} result dimension 0 is declared as 4, but is {}"
func.func @cast(%x: tensor<*xf32>) -> tensor<4xf32> {
  %0 = tensor.cast %x : tensor<*xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @elementwise
// CHECK: vox_rt.check {{.*}}'arith.addf' op dimension 0 of operand 1 must be {}, but is {}"
func.func @elementwise(%x: tensor<?x4xf32>, %y: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = arith.addf %x, %y : tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// Each dynamic size is compared with that of its loop.
// CHECK-LABEL: @indexing_maps
// CHECK: vox_rt.check {{.*}}'linalg.matvec' op dimension 1 of operand 0 must be {}, but is {}"
// CHECK: vox_rt.check {{.*}}'linalg.matvec' op dimension 0 of operand 1 must be {}, but is {}"
func.func @indexing_maps(%a: tensor<4x?xf32>, %x: tensor<?xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.matvec ins(%a, %x : tensor<4x?xf32>, tensor<?xf32>) outs(%y : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @step
// CHECK: vox_rt.check {{.*}} the step must be positive, but is {}"(%arg0)
func.func @step(%n: index) {
  scf.for %i = %n to %n step %n {
  }
  return
}

// What is known to hold leaves nothing behind.
// CHECK-LABEL: @static
// CHECK-NEXT: tensor.extract_slice
// CHECK-NEXT: return
func.func @static(%x: tensor<8xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %x[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @read_in_a_body
func.func @read_in_a_body(%x: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tensor.generate {
  ^bb0(%i: index):
    %1 = tensor.extract %x[%i] : tensor<?xf32>
    tensor.yield %1 : f32
  } : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @known_to_fail(%x: tensor<8xf32>) -> f32 {
  %c8 = arith.constant 8 : index
  // expected-error @+1 {{index 0 must lie inside a dimension of size 8, but is 8}}
  %0 = tensor.extract %x[%c8] : tensor<8xf32>
  return %0 : f32
}

// -----

// CHECK-LABEL: @known_to_fail_but_never_run
// CHECK-SAME: %[[OTHER:arg[0-9]]]: f32)
// CHECK-NOT: scf.
// CHECK: return %[[OTHER]]
func.func @known_to_fail_but_never_run(%x: tensor<8xf32>, %other: f32) -> f32 {
  %false = arith.constant false
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.if %false {
    %past = tensor.extract %x[%c8] : tensor<8xf32>
  }
  %0 = scf.if %false -> f32 {
    %past = tensor.extract %x[%c8] : tensor<8xf32>
    scf.yield %past : f32
  } else {
    scf.yield %other : f32
  }
  %1 = scf.for %i = %c8 to %c8 step %c1 iter_args(%last = %0) -> f32 {
    %past = tensor.extract %x[%c8] : tensor<8xf32>
    scf.yield %past : f32
  }
  %2 = scf.index_switch %c1 -> f32
  case 8 {
    %past = tensor.extract %x[%c8] : tensor<8xf32>
    scf.yield %past : f32
  }
  case 1 {
    scf.yield %1 : f32
  }
  default {
    %past = tensor.extract %x[%c8] : tensor<8xf32>
    scf.yield %past : f32
  }
  return %2 : f32
}

// -----

func.func @known_to_fail_in_the_branch_taken(%x: tensor<8xf32>) {
  %false = arith.constant false
  %c8 = arith.constant 8 : index
  scf.if %false {
  } else {
    // expected-error @+1 {{index 0 must lie inside a dimension of size 8, but is 8}}
    %0 = tensor.extract %x[%c8] : tensor<8xf32>
  }
  return
}
