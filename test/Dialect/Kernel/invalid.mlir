// RUN: vox-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: memref<8xf32>, %y: memref<9xf32>) {
  // expected-error @+1 {{can't write 'tensor<8xf32>' to 'memref<9xf32>'}}
  vox_kernel.graph outs(%y : memref<9xf32>) {
    %first = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = memref.load %x[%i] : memref<8xf32>
      vox_kernel.yield %0 : f32
    } : tensor<8xf32>
    vox_kernel.yield %first : tensor<8xf32>
  }
  return
}

// -----

func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
  vox_kernel.graph outs(%y : memref<8xf32>) {
    %first = vox_kernel.stage [] {
    ^bb0(%i: index):
      // expected-error @+1 {{reads memory that its kernel writes}}
      %0 = memref.load %y[%i] : memref<8xf32>
      vox_kernel.yield %0 : f32
    } : tensor<8xf32>
    vox_kernel.yield %first : tensor<8xf32>
  }
  return
}

// -----

func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
  vox_kernel.graph outs(%y : memref<8xf32>) {
    // expected-error @+1 {{must hold scalar code that writes nothing}}
    %first = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = arith.constant 0.0 : f32
      memref.store %0, %x[%i] : memref<8xf32>
      vox_kernel.yield %0 : f32
    } : tensor<8xf32>
    vox_kernel.yield %first : tensor<8xf32>
  }
  return
}

// -----

func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
  vox_kernel.graph outs(%y : memref<8xf32>) {
    // expected-error @+1 {{must yield 'f32'}}
    %first = vox_kernel.stage [] {
    ^bb0(%i: index):
      vox_kernel.yield %i : index
    } : tensor<8xf32>
    vox_kernel.yield %first : tensor<8xf32>
  }
  return
}

// -----

func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
  // expected-error @+1 {{doesn't schedule stage 0}}
  vox_kernel.graph outs(%y : memref<8xf32>) {
    %first = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = memref.load %x[%i] : memref<8xf32>
      vox_kernel.yield %0 : f32
    } : tensor<8xf32>
    vox_kernel.yield %first : tensor<8xf32>
  } schedule []
  return
}

// -----

func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
  // expected-error @+1 {{schedules stage 0 twice}}
  vox_kernel.graph outs(%y : memref<8xf32>) {
    %first = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = memref.load %x[%i] : memref<8xf32>
      vox_kernel.yield %0 : f32
    } : tensor<8xf32>
    vox_kernel.yield %first : tensor<8xf32>
  } schedule [#vox_kernel.sweep<order = [0], tile = [0], step = [0], stages = [<stage = 0, store = memory>, <stage = 0, store = memory>]>]
  return
}

// -----

func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
  // expected-error @+1 {{has 1 stages, but schedules stage 3}}
  vox_kernel.graph outs(%y : memref<8xf32>) {
    %first = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = memref.load %x[%i] : memref<8xf32>
      vox_kernel.yield %0 : f32
    } : tensor<8xf32>
    vox_kernel.yield %first : tensor<8xf32>
  } schedule [#vox_kernel.sweep<order = [0], tile = [0], step = [0], stages = [<stage = 3, store = memory>]>]
  return
}

// -----

func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
  // expected-error @+1 {{must store stage 0 in memory}}
  vox_kernel.graph outs(%y : memref<8xf32>) {
    %first = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = memref.load %x[%i] : memref<8xf32>
      vox_kernel.yield %0 : f32
    } : tensor<8xf32>
    vox_kernel.yield %first : tensor<8xf32>
  } schedule [#vox_kernel.sweep<order = [0], tile = [0], step = [0], stages = [<stage = 0, store = ring>]>]
  return
}

// -----

func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
  // expected-error @+1 {{has a sweep with 2 loops, whose last stage has rank 1}}
  vox_kernel.graph outs(%y : memref<8xf32>) {
    %first = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = memref.load %x[%i] : memref<8xf32>
      vox_kernel.yield %0 : f32
    } : tensor<8xf32>
    vox_kernel.yield %first : tensor<8xf32>
  } schedule [#vox_kernel.sweep<order = [0, 1], tile = [0, 1], step = [0, 0], stages = [<stage = 0, store = memory>]>]
  return
}

// -----

func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
  // expected-error @+1 {{can't have the run [1]}}
  vox_kernel.graph outs(%y : memref<8xf32>) {
    %first = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = memref.load %x[%i] : memref<8xf32>
      vox_kernel.yield %0 : f32
    } : tensor<8xf32>
    vox_kernel.yield %first : tensor<8xf32>
  } schedule [#vox_kernel.sweep<order = [0], tile = [0], step = [0], stages = [<stage = 0, store = memory, vectors = [<run = [1], lanes = 4, groups = [4]>]>]>]
  return
}

// -----

func.func @f(%x: memref<8xf32>, %y: memref<8xf32>) {
  // expected-error @+1 {{has rank 1 and the run [0], and can't be jammed across 0}}
  vox_kernel.graph outs(%y : memref<8xf32>) {
    %first = vox_kernel.stage [] {
    ^bb0(%i: index):
      %0 = memref.load %x[%i] : memref<8xf32>
      vox_kernel.yield %0 : f32
    } : tensor<8xf32>
    vox_kernel.yield %first : tensor<8xf32>
  } schedule [#vox_kernel.sweep<order = [0], tile = [0], step = [0], stages = [<stage = 0, store = memory, vectors = [<run = [0], lanes = 4, groups = [4], jam = 2>]>]>]
  return
}

// -----

// expected-error @+1 {{order must be a permutation, but is [1]}}
#sweep = #vox_kernel.sweep<order = [1], tile = [0], step = [0], stages = [<stage = 0, store = memory>]>

// -----

// expected-error @+1 {{lanes must be a power of two up to 256, but is 3}}
#vectors = #vox_kernel.vectors<lanes = 3, groups = [3]>
