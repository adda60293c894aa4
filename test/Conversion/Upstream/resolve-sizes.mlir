// RUN: vox-opt %s --vox-resolve-sizes | FileCheck %s

// CHECK: return %arg0 : index
func.func @main(%size: index, %one: f32) -> index {
  %zero = arith.constant 0 : index
  %0 = tensor.empty(%size) : tensor<?xf32>
  %1 = linalg.fill ins(%one : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  %2 = tensor.insert %one into %1[%zero] : tensor<?xf32>
  %3 = tensor.dim %2, %zero : tensor<?xf32>
  return %3 : index
}
