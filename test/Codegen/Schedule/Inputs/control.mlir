func.func @main(%x: tensor<4096x16xf32>, %which: i1, %count: index) -> tensor<4096x16xf32> {
  %0 = scf.if %which -> tensor<4096x16xf32> {
    %1 = math.exp %x : tensor<4096x16xf32>
    scf.yield %1 : tensor<4096x16xf32>
  } else {
    scf.yield %x : tensor<4096x16xf32>
  }
  return %0 : tensor<4096x16xf32>
}

func.func @rows(%x: tensor<4096x16xf32>, %row: tensor<16xf32>, %count: index) -> tensor<4096x16xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %count step %c1 iter_args(%y = %x) -> tensor<4096x16xf32> {
    %1 = tensor.insert_slice %row into %y[%i, 0] [1, 16] [1, 1] : tensor<16xf32> into tensor<4096x16xf32>
    scf.yield %1 : tensor<4096x16xf32>
  }
  return %0 : tensor<4096x16xf32>
}
