// RUN: vox-opt %s --vox-form-kernels --vox-explain -split-input-file -verify-diagnostics

// Only an entry is a shape function. A program's own function may have such a
// name, and still has its schedules checked and its work explained.

// expected-error @+1 {{the function has 0 kernels, but 1 schedules}}
func.func @scheduled.shapes() attributes {vox_kernel.schedules = [[]]} {
  return
}

// -----

func.func @explained.shapes(%x: memref<2xf32>, %y: memref<2xf32>) {
  // expected-remark @+1 {{pass 1: writes 'tensor<2xf32>'}}
  memref.copy %x, %y : memref<2xf32> to memref<2xf32>
  return
}

// -----

func.func @entry.shapes(%x: memref<2xf32>, %y: memref<2xf32>)
    attributes {vox.entry, vox_kernel.schedules = [[]]} {
  memref.copy %x, %y : memref<2xf32> to memref<2xf32>
  return
}
