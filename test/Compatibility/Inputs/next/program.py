"""A user's program, with each public name but `from_tensorflow`, which needs TensorFlow."""

import pickle
from pathlib import Path

import numpy as np
import vox
from numpy.testing import assert_array_equal as same

vox.set_threads(1)
scan = vox.decode_raw(np.arange(64, dtype=">i2").tobytes(), np.int16, little_endian=False)
same(scan, np.arange(64))
same(vox.decode_raw([b"\1", b"\2\3\4"], np.uint8, fixed_length=2), [[1, 0], [2, 3]])

x = scan.reshape(4, 4, 4).astype(np.float32)
cubes = x.reshape(2, 2, 2, 2, 2, 2).transpose(0, 2, 4, 1, 3, 5).reshape(2, 2, 2, 8)
out = np.empty((2, 2, 2), np.float32)
assert vox.avg_pool3d(x, 2, out=out) is out
same(out, cubes.mean(-1))
same(vox.max_pool3d(x[None, None], (2, 2, 2), 2, "same", layout="NCDHW")[0, 0], cubes.max(-1))
same(vox.extract_volume_patches(x, 2), cubes)
same(vox.fold_volume_patches(cubes, 4, 2, reduction="mean"), x)
same(vox.correlate1d(x, [1, 10], -1, stride=2), x[..., ::2] + 10 * x[..., 1::2])

matrix = np.int32([[1, 2], [3, 4]])
same(vox.matrix_diag_part(matrix, (0, 1), align="LEFT_LEFT", padding_value=9), [[2, 9], [1, 4]])
same(vox.matrix_set_diag(matrix, [7], k=-1), [[1, 2], [7, 4]])


@vox.jit(dynamic=True)
def energy(weight, volume):
    return (vox.stop_gradient(weight) * vox.avg_pool3d(volume, 2)).sum()


ones = np.ones((2, 2, 2), np.float32)
assert isinstance(energy, vox.Function) and energy.dynamic
same(energy(ones, x), 252)
same(vox.grad(energy)(ones, x), 0)
value, gradient = vox.value_and_grad(energy, argnums=1)(ones, x)
same(value, 252)
same(gradient, np.full(x.shape, 1 / 8))
assert "pass 1" in energy.explain(ones, x)
same(pickle.loads(pickle.dumps(vox.load(energy.mlir(ones, x))))(ones, x), 252)

diagonals = vox.load(Path(__file__).with_name("ops.mlirbc"), function="diagonals")
same(diagonals(np.arange(12, dtype=np.int32).reshape(3, 4))[0], [0, 5, 10])
vox.release_memory()
assert isinstance(vox.__version__, str)
