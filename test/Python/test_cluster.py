"""With worker processes, which the tests start on loopback."""

import os
import re
import shutil
import subprocess
import sys

import dask
import dask.array as da
import distributed
import numpy as np
import ome_zarr.io
import ome_zarr.reader
import pytest
import vox
import zarr
from helpers import ROOT, ncc, python, random, same

X, Y = random(40, 50, 60), random(40, 50, 60, seed=1)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": "1GB"}
    folder = str(tmp_path_factory.mktemp("workers"))
    with distributed.Client(
        n_workers=2, threads_per_worker=2, local_directory=folder, **options
    ) as started:
        yield started


def test_results_match(client):
    x, y = da.from_array(X, 16), client.persist(da.from_array(Y, (25, 10, 60)))
    function = vox.jit(lambda a, b: (vox.value_and_grad(ncc)(a, b), (b - b.mean()) / b.std()))
    with dask.config.set({"array.chunk-size": "64KiB"}):
        lazy = function(x, y), function(x, y + 1)
    same(dask.compute(*lazy), (function(X, Y), function(X, Y + 1)), 1e-4)


@pytest.fixture
def seen(client):
    """Gives for each worker its compilations, and the threads of its calls, since last asked."""

    def watch():
        from vox import _native

        if hasattr(_native, "seen"):
            return _native.seen.clear()
        seen = _native.seen = []
        compile, run = _native.compile, _native.run
        _native.compile = lambda *args: seen.append("compile") or compile(*args)
        _native.run = lambda *args: seen.append(args[4]) or run(*args)

    def take():
        from vox import _native

        seen, _native.seen[:] = list(_native.seen), []
        return seen

    client.run(watch)
    return lambda: client.run(take).values()


def test_each_worker_compiles_once_and_starts_no_threads(client, seen):
    x = da.from_array(X, 10)
    for lazy in (x, x + 1):
        vox.max_pool3d(lazy, 5, 1, "SAME").compute()
    for calls in seen():
        assert calls.count("compile") == 1 and set(calls) == {"compile", 1}
    x.map_blocks(lambda block: vox.avg_pool3d(block, 1), meta=X).compute()
    assert {call for calls in seen() for call in calls} == {"compile", 1}


NOTEBOOK = """
import pickle, sys, distributed, numpy as np, vox, xarray

@vox.jit
def box(x):
    return vox.avg_pool3d(x, 3, 1, "SAME")

x = np.random.rand(12, 5, 5, 5)
series = xarray.DataArray(x, dims=list("tzyx")).chunk(t=1)
dims = {"input_core_dims": [list("zyx")], "output_core_dims": [list("zyx")]}
with distributed.Client(sys.argv[1]):
    lazy = xarray.apply_ufunc(
        box, series, dask="parallelized", vectorize=True, output_dtypes=[float], **dims
    )
    assert np.array_equal(lazy.values, [box(volume) for volume in x])
assert np.array_equal(pickle.loads(pickle.dumps(box))(x[0]), box(x[0]))
"""


def test_a_function_of_a_notebook_reaches_the_workers(client, seen):
    python(NOTEBOOK, client.scheduler.address)
    assert all(calls.count("compile") <= 1 for calls in seen())


def run_past_memory(*flags):
    """The script checks each voxel. Returns the peak, the spill and the restarts of each run."""
    command = [sys.executable, "-B", ROOT / "tools/bench/past_memory.py", *flags]
    run = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert run.returncode == 0, run.stderr
    return [
        list(map(int, row)) for row in re.findall(r"(\d+) \| (\d+) \| (\d+) \|$", run.stdout, re.M)
    ]


def test_ten_times_the_volume_fits_in_the_same_memory():
    small, large = run_past_memory("384x512x512", "3840x512x512")
    assert large[0] < min(1.5 * small[0], 700) and large[1:] == [0, 0]


def test_a_killed_worker_changes_nothing():
    ((_, _, restarts),) = run_past_memory("1024x512x512", "--kill")
    assert restarts == 1


def test_example(tmp_path):
    shutil.copy(ROOT / "docs/examples/multiscale.py", tmp_path)
    environment = os.environ | {"MPLCONFIGDIR": str(tmp_path)}
    command = [sys.executable, "multiscale.py"]
    output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert "100% Completed" in output and (tmp_path / "levels.png").stat().st_size > 10_000

    (image,) = ome_zarr.reader.Reader(ome_zarr.io.parse_url(tmp_path / "scan.ome.zarr"))()
    assert [axis["name"] for axis in image.metadata["axes"]] == ["z", "y", "x"]
    assert [level.shape[0] for level in image.data] == [129, 65, 33, 17]
    expected = zarr.open_array(tmp_path / "scan.zarr")[:]
    for level in image.data:
        same(level.compute(scheduler="sync"), expected)
        padded = np.pad(expected, [(0, n % 2) for n in expected.shape], "edge")
        pairs = padded.reshape([size for n in padded.shape for size in (n // 2, 2)])
        expected = np.rint(pairs.mean((1, 3, 5))).astype(np.uint16)
