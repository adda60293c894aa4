"""Compiles programs of windows over volumes, for NumPy, PyTorch and JAX.

half = vox.avg_pool3d(scan, 2)

@vox.jit
def contrast(x):
    return abs(x - vox.avg_pool3d(x, 5, 1, "SAME")).mean()

slope = vox.grad(contrast)(scan)
"""

from . import _native
from ._function import Function, jit
from ._grad import grad, value_and_grad
from ._load import from_tensorflow, load
from ._ops import (
    avg_pool3d,
    correlate1d,
    decode_raw,
    extract_volume_patches,
    fold_volume_patches,
    matrix_diag_part,
    matrix_set_diag,
    max_pool3d,
    stop_gradient,
)
from ._settings import release_memory, set_threads

__version__: str = _native.VERSION
__all__ = [
    "Function",
    "avg_pool3d",
    "correlate1d",
    "decode_raw",
    "extract_volume_patches",
    "fold_volume_patches",
    "from_tensorflow",
    "grad",
    "jit",
    "load",
    "matrix_diag_part",
    "matrix_set_diag",
    "max_pool3d",
    "release_memory",
    "set_threads",
    "stop_gradient",
    "value_and_grad",
]
