// RUN: vox-opt %s --vox-protect-arguments | FileCheck %s

// CHECK: @plain(%arg0: tensor<4xf32> {bufferization.writable = false}, %arg1: f32, %arg2: memref<4xf32>)
func.func @plain(%x: tensor<4xf32>, %scalar: f32, %buffer: memref<4xf32>) {
  return
}

// CHECK: @says_otherwise(%arg0: tensor<4xf32> {bufferization.writable = true})
func.func @says_otherwise(%x: tensor<4xf32> {bufferization.writable = true}) {
  return
}

// The C ABI promises to leave arguments as they are.
// CHECK: @entry(%arg0: tensor<4xf32> {bufferization.writable = false})
func.func @entry(%x: tensor<4xf32> {bufferization.writable = true}) attributes {vox.entry} {
  return
}
