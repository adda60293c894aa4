// RUN: vox-compile %s -o %t.so --header=%t.h
// RUN: clang -Werror -I %{source}/include -include %t.h %S/Inputs/describe.c -o %t
// RUN: %t %t.so | FileCheck %s --match-full-lines

// CHECK:      @main
// CHECK-NEXT: role 1, device 1, code 0, 64 bits, sets 1: 2
// CHECK-NEXT: role 2, device 1, code 0, 64 bits, sets 1: 2
// CHECK-NEXT: role 3, device 1, code 1, 8 bits, sets 0: -1
// CHECK-NEXT: role 0, device 1, code 4, 16 bits, sets 0:
// CHECK-NEXT: role 0, device 1, code 2, 32 bits, sets 0: 2 -1
func.func @main(%s: tensor<2x!vox.string>, %unused: bf16) -> tensor<2x?xf32> {
  %0 = vox.decode_raw %s : tensor<2x!vox.string> -> tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}
