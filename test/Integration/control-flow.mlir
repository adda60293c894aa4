// RUN: printf 'abcd' > %t.raw
// RUN: vox-run %s --input=%t.raw | FileCheck %s
// RUN: vox-run %s --input=%t.raw --target=reference | FileCheck %s
// RUN: vox-run %s --input=%t.raw --target=cuda-emulated | FileCheck %s

func.func private @bytes(%s: tensor<!vox.string>) -> tensor<4xi8> {
  %0 = vox.decode_raw %s : tensor<!vox.string> -> tensor<4xui8>
  %1 = tensor.bitcast %0 : tensor<4xui8> to tensor<4xi8>
  return %1 : tensor<4xi8>
}

// The first iteration decodes the argument, and the other two a constant.
// CHECK: dense<[99, 102, 105, 108]> : tensor<4xi8>
func.func @main(%s: tensor<!vox.string>) -> tensor<4xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant dense<0> : tensor<4xi8>
  %constant = arith.constant dense<"\01\02\03\04"> : tensor<!vox.string>
  %sum, %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%partial = %zero, %next = %s)
      -> (tensor<4xi8>, tensor<!vox.string>) {
    %0 = func.call @bytes(%next) : (tensor<!vox.string>) -> tensor<4xi8>
    %1 = arith.addi %partial, %0 : tensor<4xi8>
    scf.yield %1, %constant : tensor<4xi8>, tensor<!vox.string>
  }
  return %sum : tensor<4xi8>
}
