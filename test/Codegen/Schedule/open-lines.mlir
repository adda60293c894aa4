// Vectors that are shorter than a cache line bypass the cache only where they finish it quickly.

// DEFINE: %{lower} = vox-opt %s --mlir-print-ir-after=vox-choose-cpu-schedule -o /dev/null
// RUN: %{lower} --vox-lower-to-cpu='triple=x86_64-linux-gnu cpu=znver3' 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PIECES
// RUN: %{lower} --vox-lower-to-cpu='triple=x86_64-linux-gnu cpu=znver4' 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,WHOLE

!t = tensor<256x256x256xf32>

// CHECK-LABEL: func.func @light
// CHECK: stream =
func.func @light(%x: !t, %y: !t) -> !t {
  %0 = arith.addf %x, %y : !t
  return %0 : !t
}

// CHECK-LABEL: func.func @two_results
// PIECES-NOT: stream =
// WHOLE: stream =
func.func @two_results(%x: !t, %y: !t) -> (!t, !t) {
  %0 = arith.addf %x, %y : !t
  %1 = arith.subf %x, %y : !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: func.func @heavy
// PIECES-NOT: stream =
// WHOLE: stream =
func.func @heavy(%x: tensor<1x266x266x266x1xf32>) -> tensor<1x256x256x256x1xf32> {
  %0 = vox.avg_pool3d %x ksize = [1, 11, 11, 11, 1] strides = [1, 1, 1, 1, 1] padding = VALID
      : tensor<1x266x266x266x1xf32> -> tensor<1x256x256x256x1xf32>
  %1 = math.exp %0 : tensor<1x256x256x256x1xf32>
  %2 = math.tanh %1 : tensor<1x256x256x256x1xf32>
  return %2 : tensor<1x256x256x256x1xf32>
}
