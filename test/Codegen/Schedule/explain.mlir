// RUN: vox-opt %s --vox-explain --verify-diagnostics -o /dev/null

func.func @fused(%x: memref<4096xf32>, %y: memref<4096xf16>) {
  vox_kernel.graph outs(%y : memref<4096xf16>) {
    // expected-note @+1 {{fused into pass 1}}
    %powers = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = memref.load %x[%i] : memref<4096xf32>
      %1 = math.exp %0 : f32
      vox_kernel.yield %1 : f32
    } : tensor<4096xf32>
    // expected-remark @+1 {{pass 1: reads 'tensor<4096xf32>' (16.4 kB) and writes 'tensor<4096xf16>' (8.2 kB), in 2 stages, with plain loops in place of vectors}}
    %halves = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = tensor.extract %powers[%i] : tensor<4096xf32>
      %1 = arith.truncf %0 : f32 to f16
      vox_kernel.yield %1 : f16
    } : tensor<4096xf16>
    vox_kernel.yield %halves : tensor<4096xf16>
  } schedule [#vox_kernel.sweep<order = [0], tile = [64], step = [0], stages = [
      <stage = 0, store = step>, <stage = 1, store = memory>]>]
  return
}

func.func @control_flow(%flag: i1, %n: index, %x: memref<8xf32>, %y: memref<8xf32>, %value: f32) {
  scf.if %flag {
    // expected-remark @+1 {{pass 1 (in a branch): writes 'tensor<8xf32>', with plain loops on one thread}}
    memref.copy %x, %y : memref<8xf32> to memref<8xf32>
  } else {
    // expected-remark @+1 {{pass 2 (instead of pass 1): writes}}
    linalg.fill ins(%value : f32) outs(%y : memref<8xf32>)
  }
  // expected-remark @+1 {{pass 3: writes single elements, with plain loops on one thread}}
  scf.for %i = %n to %n step %n {
    memref.store %value, %y[%i] : memref<8xf32>
  }
  return
}

// A function that computes only shapes gets no remark.
func.func @main.shapes(%x: memref<2xindex>, %y: memref<2xindex>) attributes {vox.entry} {
  memref.copy %x, %y : memref<2xindex> to memref<2xindex>
  return
}
