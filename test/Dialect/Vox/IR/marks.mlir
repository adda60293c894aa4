// RUN: vox-opt %s --split-input-file --verify-diagnostics

func.func @misplaced(%x: tensor<4xf32>) {
  // expected-error @+1 {{"vox.gather", which belongs on a linalg.generic with no inputs}}
  %0 = arith.negf %x {vox.gather} : tensor<4xf32>
  return
}

// -----

// expected-error @+1 {{"vox.fast", which the vox dialect doesn't have}}
func.func private @unknown() attributes {vox.fast}

// -----

// expected-error @+1 {{"vox.host", which takes no value, but has false}}
func.func private @value(%x: tensor<4xf32> {vox.host = false})

// -----

// expected-error @+1 {{"vox.host", which can't be on result 0}}
func.func private @result() -> (tensor<4xf32> {vox.host})
