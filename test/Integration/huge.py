# RUN: %python %s
"""Offsets past 2^31 elements. The input is never touched as a whole, so it takes no memory."""

import numpy as np
from library import Library, emulator, views

TEXT = """func.func @main(%m: tensor<?x?xui8>) -> tensor<?xui8> {
  %0 = vox.matrix_diag_part %m k = [-69000, -69000] : tensor<?x?xui8> -> tensor<?xui8>
  return %0 : tensor<?xui8>
}"""
matrix, expected = np.zeros((70000, 70000), np.uint8), np.arange(1000).astype(np.uint8)
np.fill_diagonal(matrix[69000:], expected)

for target in ("cpu", "reference"):
    result = np.empty_like(expected)
    Library(TEXT, f"--target={target}").call("vox_main", views([matrix]), views([result]))
    np.testing.assert_array_equal(result, expected)

library, device, args = Library(TEXT, "--target=cuda-emulated"), emulator(), views([matrix])
device.allocate(args[0], matrix.nbytes)
last_rows = matrix[69000:]
address = args[0].data + matrix.nbytes - last_rows.nbytes
device.call("cuMemcpyHtoDAsync_v2", address, last_rows.ctypes.data, last_rows.nbytes, None)
result = np.zeros_like(expected)
results = library.place([result], [True], True)
library.call("vox_main", args, results)
device.download(results[0], result)
np.testing.assert_array_equal(result, expected)
