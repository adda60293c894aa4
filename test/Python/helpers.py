import os
import subprocess
import sys
import textwrap
import tracemalloc
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


def random(*shape, dtype=np.float32, seed=0):
    values = np.random.default_rng([seed, *shape]).uniform(-3, 3, shape)
    if np.dtype(dtype).kind in "iu":
        return (values * 40).astype(np.int64).astype(dtype)
    return values > 0 if np.dtype(dtype) == bool else values.astype(dtype)


def same(got, expected, tolerance=None):
    """The same nesting, types and shapes, and values within the type's rounding."""
    if isinstance(expected, tuple | list):
        assert type(got) is type(expected) and len(got) == len(expected)
        for i, pair in enumerate(zip(got, expected)):
            try:
                same(*pair, tolerance)
            except AssertionError as error:
                raise AssertionError(f"item {i}: {error}") from None
        return
    got, expected = np.asarray(got), np.asarray(expected)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind in "biu":
        np.testing.assert_array_equal(got, expected)
        return
    if tolerance is None:
        size = expected.itemsize // (2 if expected.dtype.kind == "c" else 1)
        tolerance = {2: 2e-2, 4: 2e-5, 8: 1e-12}[size]
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    np.testing.assert_allclose(got.astype(wide), expected.astype(wide), tolerance, tolerance)


def python(code, *args, **environment):
    """Runs a script in a new process, which must succeed and print no error. Returns its output."""
    command = [sys.executable, "-I", "-c", textwrap.dedent(code), *map(str, args)]
    env = os.environ | {name: str(value) for name, value in environment.items()}
    run = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout


def numpy_peak(call):
    """The most bytes that NumPy allocates during the call."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def ncc(a, b):
    import vox

    def box(v):
        return vox.avg_pool3d(v, 3, 1, "SAME")

    ma, mb = box(a), box(b)
    cov = box(a * b) - ma * mb
    return -(cov**2 / ((box(a * a) - ma**2) * (box(b * b) - mb**2) + 1e-5)).mean()
