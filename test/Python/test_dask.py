"""Dask's arrays give what NumPy's do, however they are chunked."""

import collections
import os
import pickle
import time

import dask
import dask.array as da
import ml_dtypes
import numpy as np
import pytest
import vox
import xarray
from helpers import ncc, random, same

SHAPE = (19, 22, 37)
X, Y = random(*SHAPE), random(*SHAPE, seed=1)
BYTES, WEIGHTS = random(*SHAPE, dtype=np.uint8), np.float32([1, 4, 6, 4, 1])
SEEDS = int(os.environ.get("VOX_SEEDS", "3"))


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="sync"):
        yield


def chunk_at_random(array, chance, most=4):
    """Each axis is cut, at places that no stride divides, and some chunks are thin or empty."""
    if array.size < 10:
        return array
    cuts = [[*chance.integers(0, n + 1, chance.integers(most)), n // 2] for n in array.shape]
    edges = [[0, *sorted(places), n] if n > 3 else [0, n] for places, n in zip(cuts, array.shape)]
    return da.from_array(array, tuple(tuple(np.diff(e).tolist()) for e in edges))


def check(function, *arrays):
    expected = function(*arrays)
    for seed in range(SEEDS):
        chance = np.random.default_rng(seed)
        lazy = function(*(chunk_at_random(array, chance) for array in arrays))
        results = lazy if isinstance(lazy, tuple | list) else [lazy]
        assert all(isinstance(result, da.Array) for result in results)
        same(dask.compute(lazy)[0], expected, 2e-4)


class Counted:
    """A volume that notes the chunks that are read of it."""

    def __init__(self, array):
        self.array, self.reads = array, collections.Counter()
        self.shape, self.dtype, self.ndim = array.shape, array.dtype, array.ndim

    def __getitem__(self, box):
        self.reads[tuple(span.start for span in box)] += 1
        return self.array[box]

    def as_dask(self, chunks):
        return da.from_array(self, chunks, name=False, meta=self.array[:0, :0, :0])


OPS = {
    "box": (lambda x: vox.avg_pool3d(x, 7, 1, "SAME"), X),
    "integers": (lambda x: vox.avg_pool3d(x, (3, 2, 5), (2, 3, 2), "SAME"), BYTES),
    "channels": (
        lambda x: vox.avg_pool3d(
            x, 3, 2, 1, layout="NCDHW", ceil_mode=True, count_include_pad=True
        ),
        random(4, 2, 9, 8, 12),
    ),
    "global": (lambda x: vox.avg_pool3d(x, SHAPE), BYTES),
    "maximum": (lambda x: vox.max_pool3d(x, 3, 2, ((1, 2), (0, 1), (4, 4)), dilations=2), X),
    "patches": (lambda x: vox.extract_volume_patches(x, (2, 3, 1), (5, 2, 4), "SAME"), X),
    "fold": (
        lambda x: vox.fold_volume_patches(x, (11, 9, 13), 3, 2, "SAME", reduction="mean"),
        random(6, 5, 7, 27),
    ),
    "band": (lambda x: vox.matrix_diag_part(x, (-2, 3), padding_value=7), X),
    "set_band": (lambda x, d: vox.matrix_set_diag(x, d, (-1, 2)), X, random(19, 4, 22)),
    "decode": (lambda x: vox.decode_raw(x, ">i4", fixed_length=40), BYTES),
    "correlate": (lambda x, w: vox.correlate1d(x, w, 1, stride=2), X, WEIGHTS),
    "stop": (vox.stop_gradient, X),
}


@pytest.mark.parametrize("name", OPS)
def test_op(name):
    check(*OPS[name])


def gaussian(x, weights, mode):
    x = np.pad(x, 2, mode)
    for axis in range(3):
        x = vox.correlate1d(x, weights / 16, axis)
    return x


def pyramid(x):
    levels = [vox.avg_pool3d(x, 3, 1, "SAME")]
    for _ in range(2):
        levels.append(vox.avg_pool3d(levels[-1], 2, 2, "SAME"))
    return levels


def z_score(x):
    return (x - x.mean()) / x.std()


def tokens(x):
    patches = vox.extract_volume_patches(x, 3)
    return patches, vox.max_pool3d(patches.max(-1) - patches.min(-1), 2)


FUNCTIONS = {
    "ncc": (ncc, X, Y),
    "gradient": (vox.value_and_grad(ncc), X, Y),
    "weights": (vox.grad(lambda x, w: (gaussian(x, w, "edge") ** 2).mean(), (0, 1)), X, WEIGHTS),
    "reflect": (lambda x, w: gaussian(x, w, "reflect"), X, WEIGHTS),
    "pyramid": (pyramid, BYTES),
    "z_score": (z_score, X),
    "tokens": (tokens, BYTES),
    "long": (lambda x: vox.avg_pool3d(x, 17, 1, "SAME"), X),
    "totals": (
        lambda x: (x.sum(0), x.max((1, 2)), x.min(), (x > 250).any(), (x | 1).prod()),
        BYTES,
    ),
    "complex": (lambda x: (x * (1 + 2j)).mean(), X),
    "far": (lambda x: x - x[0] + x[::-1, :, ::-1] / x[3, 4, 5], X),
    "layout": (lambda x: (x.transpose(2, 0, 1), x.reshape(-1)[5::3], x), X),
    "joined": (lambda x, y: np.concatenate([x[-3:], y, *[x[i : i + 1] for i in range(12)]]), X, Y),
    "strided": (vox.grad(lambda x: (x[::2, 1:] ** 2).sum()), X),
    "frames": (lambda x, k: x[:5].mean(0) * k, X, np.float32(3)),
    "product": (lambda x, y: x[0] @ y[1].T, X, Y),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function(name):
    function, *arrays = FUNCTIONS[name]
    check(vox.jit(function), *arrays)


@pytest.mark.parametrize("name", ["ncc", "reflect", "pyramid", "far", "layout"])
def test_dynamic_function(name):
    function, *arrays = FUNCTIONS[name]
    check(vox.jit(function, dynamic=True), *arrays)


@pytest.mark.parametrize("chunks", [(1, 1, 37), 5, (16, 12, 24), -1])
def test_even_chunks_stay_even(chunks):
    for window, stride in [(7, 1), (3, 2)]:
        lazy = vox.avg_pool3d(da.from_array(BYTES, chunks), window, stride, "SAME")
        assert all(len(set(sizes[:-1])) <= 1 and sizes[-1] <= sizes[0] for sizes in lazy.chunks)
        assert stride > 1 or lazy.chunks == da.from_array(BYTES, chunks).chunks
        same(lazy.compute(), vox.avg_pool3d(BYTES, window, stride, "SAME"))


@pytest.mark.parametrize("dtype", [">f4", "f2", ml_dtypes.bfloat16, "?", "u8", "c8"])
def test_types_and_layouts_of_chunks(dtype):
    x = np.asfortranarray(X.astype(dtype))
    lazy = vox.jit(lambda x: np.pad(x, 1, "edge")[::2])(da.from_array(x, 8))
    copied = pickle.loads(pickle.dumps(lazy)).compute()
    assert np.array_equal(copied, np.pad(x, 1, "edge")[::2]) and copied.dtype == lazy.dtype


def test_empty_arrays():
    empty = da.zeros((0, 40, 40), dtype="f4", chunks=10)
    same(vox.avg_pool3d(empty, 3, 1, "SAME").compute(), np.zeros((0, 40, 40), "f4"))
    same(vox.jit(lambda x: (x + 1).sum((0, 1)))(empty).compute(), np.zeros(40, "f4"))
    same(vox.avg_pool3d(da.from_array(X, 8), (20, 1, 1)).compute(), np.zeros((0, 22, 37), "f4"))


def test_a_nan_stays_in_its_windows():
    x = X.copy()
    x[7, 8, 9] = np.nan
    check(vox.jit(lambda x: (vox.avg_pool3d(x, 3, 1, "SAME"), x.max(), x.min(2))), x)


def test_nothing_is_read_but_what_a_block_needs():
    volume = Counted(random(48, 48, 48))
    x = volume.as_dask(8)
    box, relative = vox.avg_pool3d(x, 3, 1, "SAME"), vox.jit(lambda x: x - x[0])(x)
    mirrored = vox.jit(gaussian)(x, WEIGHTS, "reflect")
    assert not volume.reads
    for lazy, index, count in [
        (box, (3, 3, 3), 27),
        (mirrored, (5, 0, 5), 8),
        (relative, (5, 1, 1), 2),
    ]:
        volume.reads.clear()
        lazy.blocks[index].compute()
        assert list(volume.reads.values()) == [1] * count


def test_a_pyramid_reads_each_chunk_once():
    volume = Counted(X)
    dask.compute(vox.jit(pyramid)(volume.as_dask(8)))
    assert set(volume.reads.values()) == {1}


@pytest.mark.parametrize("source", ["read", "derived", "persisted", "random"])
def test_what_waits_for_a_total_is_read_again(source):
    volume = Counted(X)
    x = {
        "read": lambda: volume.as_dask(8),
        "derived": lambda: vox.avg_pool3d(volume.as_dask(8) * 2, 3, 1, "SAME")[1:],
        "persisted": lambda: da.from_array(X, 8).persist() + 1,
        "random": lambda: da.random.default_rng(0).random(SHAPE, chunks=8),
    }[source]()
    whole = x.compute()
    volume.reads.clear()
    with dask.config.set({"array.chunk-size": "4KiB"}):
        lazy = vox.jit(lambda x: x - x.mean())(x)
    same(lazy.compute(), whole - whole.mean(), 1e-5)
    assert set(volume.reads.values()) == ({2} if source in ("read", "derived") else set())


def test_the_second_sweep_starts_after_the_first():
    order = []
    x = da.from_array(X, 8).map_blocks(lambda b: order.append(b.ctypes.data) or b, meta=X)
    with dask.config.set({"array.chunk-size": "4KiB"}):
        twice = vox.jit(lambda x: x - x.mean())
        twice(twice(x)).compute()
    count = x.npartitions
    assert len(order) == 3 * count and len(set(order[:count])) == count


def test_blocks_of_patches_are_kept_small():
    x = da.zeros((1024,) * 3, dtype="f4", chunks=256)
    patches = vox.extract_volume_patches(x, 5, 1, "SAME")
    assert 2**25 < np.prod(patches.chunksize) * 4 <= 2**27 and patches.chunksize[-1] == 125
    slopes = vox.grad(lambda x: x.mean())(x)
    assert np.prod(slopes.chunksize) * 4 <= 2**27


def test_the_graph_is_linear_and_quick_to_plan():
    def plan(depth):
        x = da.zeros((128 * depth, 6400, 6400), dtype="u1", chunks=128)
        start = time.process_time()
        tasks = len(dict(vox.avg_pool3d(x, 5, 1, "SAME").dask))
        return tasks / x.npartitions, time.process_time() - start

    (small, _), (large, seconds) = plan(4), plan(40)
    assert max(small, large) < 3.01 and seconds < 30


def test_one_compilation_serves_all_blocks_and_sizes(compilations):
    with dask.config.set(scheduler="threads"):
        for x in (X, X[2:, 1:, 5:]):
            vox.max_pool3d(da.from_array(x, 8), (4, 3, 2), 1, "SAME").compute()
    assert [call[-1][1] for call in compilations] == ["main_sweep0_regions", "main_sweep0"]


def test_names_are_deterministic():
    x = da.from_array(X, 8)
    assert vox.avg_pool3d(x, 2).name == vox.avg_pool3d(x, 2).name != vox.max_pool3d(x, 2).name


def test_out():
    x, out = da.from_array(X, 8), da.zeros((9, 11, 18), dtype="f4")
    assert vox.avg_pool3d(x, 2, out=out) is out
    same(out.compute(), vox.avg_pool3d(X, 2))
    with pytest.raises(TypeError, match="out must be a Dask array"):
        vox.avg_pool3d(x, 2, out=np.zeros((9, 11, 18), "f4"))


LOOP = """func.func @main(%x: tensor<37xf32>, %count: index) -> tensor<37xf32> {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %y = scf.for %i = %0 to %count step %1 iter_args(%last = %x) -> tensor<37xf32> {
    %next = arith.addf %last, %x : tensor<37xf32>
    scf.yield %next : tensor<37xf32>
  }
  return %y : tensor<37xf32>
}"""


def test_errors():
    x, line = da.from_array(X, 8), X[0, 0]
    with pytest.raises(ValueError, match=r":4:8: error: 'scf.for' op can't be split into blocks"):
        vox.load(LOOP)(da.from_array(line, 8), 2)
    same(vox.load(LOOP)(da.from_array(line, -1), 2).compute(), 3 * line)
    with pytest.raises(ValueError, match=r"window must fit the depth axis, but spans 30 .* 19"):
        vox.avg_pool3d(x, 30, 1)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        vox.avg_pool3d(x[x[:, 0, 0] > 0], 2)
    with pytest.raises(TypeError, match="not close over it"):
        vox.jit(lambda y: y + x)(Y)
    with pytest.raises(TypeError, match="plain arrays, but are MaskedArray"):
        vox.avg_pool3d(da.ma.masked_less(x, 0), 2)


@pytest.mark.parametrize("mode", ["allowed", "parallelized"])
def test_xarray(mode):
    def box(x):
        return vox.avg_pool3d(x, 3, 1, "SAME")

    dims = ["z", "y", "x"]
    labelled = xarray.DataArray(X, dims=dims).chunk(8 if mode == "allowed" else -1)
    options = {"input_core_dims": [dims], "output_core_dims": [dims], "output_dtypes": ["f4"]}
    result = xarray.apply_ufunc(box, labelled, dask=mode, **options)
    assert isinstance(result.data, da.Array)
    same(result.values, box(X))


def test_memmap(tmp_path):
    np.save(tmp_path / "x.npy", X)
    mapped, expected = np.load(tmp_path / "x.npy", "r"), vox.avg_pool3d(X, 2)
    out = np.lib.format.open_memmap(tmp_path / "y.npy", "w+", "f4", expected.shape)
    vox.avg_pool3d(mapped, 2, out=out).flush()
    same(np.load(tmp_path / "y.npy"), expected)
    same(vox.avg_pool3d(da.from_array(mapped, 8), 2).compute(), expected)
