"""Times Vox beside Dask's own spellings, dask-image and TensorStore, from and to Zarr.

All that use Dask share one cluster. TensorStore has the same cores to itself.
"""

import argparse
import itertools
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import dask
import dask.array as da
import dask_image.ndfilters
import distributed
import numpy as np
import scipy.ndimage
import tensorstore
import vox
import zarr
from past_memory import LEVELS, start_cluster

SHAPE, CHUNKS = (2048, 512, 512), (128, 256, 256)
WINDOW, HALO = 7, 3
# Dask's workers otherwise map each chunk's pages anew, which takes as long as unpacking it.
REUSE_MEMORY = {"MALLOC_TRIM_THRESHOLD_": 1 << 30, "MALLOC_MMAP_MAX_": 0, "MALLOC_ARENA_MAX": 1}
LIMIT = "No filter at all"
Way = Callable[[], Any]


class Reader:
    """A TensorStore, with the NumPy type that Dask asks for."""

    def __init__(self, store: Any) -> None:
        self.store, self.shape, self.ndim = store, store.shape, store.ndim
        self.dtype = store.dtype.numpy_dtype

    def __getitem__(self, box: Any) -> Any:
        return self.store[box].read().result()


class Stores:
    """Two scans of uint16, and the arrays that results go to. All are packed by Blosc's LZ4."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Whether Dask reads and writes through TensorStore, instead of through Zarr-Python.
        self.uses_tensorstore = False
        z, y, x = (da.arange(n, chunks=c) for n, c in zip(SHAPE, CHUNKS))
        tissue = 2000 + 1500 * da.sin(z / 31)[:, None, None] * da.cos(y / 17)[:, None] * da.sin(
            x / 23
        )
        for seed, name in enumerate("ab"):
            noise = da.random.default_rng(seed).integers(0, 64, SHAPE, np.uint16, chunks=CHUNKS)
            self.write([tissue.astype(np.uint16) + noise], [name])

    def create(self, name: str, shape: Sequence[int]) -> Any:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        blosc = zarr.codecs.BloscCodec(cname="lz4", shuffle="shuffle")
        chunks = tuple(map(min, CHUNKS, shape))
        return zarr.create_array(
            self.folder / name, shape=shape, chunks=chunks, dtype=np.uint16, compressors=blosc
        )

    def read(self, name: str) -> Any:
        if not self.uses_tensorstore:
            return da.from_zarr(self.folder / name)
        return da.from_array(
            Reader(self.open(name)), CHUNKS, name, meta=np.empty((0, 0, 0), np.uint16)
        )

    def open(self, name: str) -> Any:
        files = {"driver": "file", "path": str(self.folder / name)}
        # Zarr doesn't wait for the disk either.
        context = tensorstore.Context({"file_io_sync": False})
        return tensorstore.open({"driver": "zarr3", "kvstore": files}, context=context).result()

    def write(self, arrays: Sequence[Any], names: Sequence[str] = ()) -> list[str]:
        names = list(names or map(str, range(len(arrays))))
        targets = [self.create(name, x.shape) for name, x in zip(names, arrays)]
        arrays = [x.rechunk(target.chunks) for x, target in zip(arrays, targets)]
        da.store(arrays, list(map(self.open, names)) if self.uses_tensorstore else targets, False)
        return names


def scipy_box(block: Any) -> Any:
    return scipy.ndimage.uniform_filter(block, WINDOW, np.float32)


def image_box(x: Any) -> Any:
    return dask_image.ndfilters.uniform_filter(x.astype(np.float32), WINDOW)


def round_back(x: Any) -> Any:
    """SciPy would truncate integers after each axis."""
    return np.rint(x).astype(np.uint16)


@vox.jit
def vox_filter(x: Any) -> Any:
    return vox.avg_pool3d(np.pad(x, HALO, "symmetric"), WINDOW, 1)


def list_filters(stores: Stores, finish: Callable[[Any], Any]) -> dict[str, Way]:
    x = stores.read("a")

    def overlap() -> Any:
        return x.map_overlap(
            lambda block: round_back(scipy_box(block)), depth=HALO, boundary="none", dtype=np.uint16
        )

    return {
        "Vox": lambda: finish(vox_filter(x)),
        "`map_overlap` with SciPy": lambda: finish(overlap()),
        "dask-image": lambda: finish(round_back(image_box(x))),
        LIMIT: lambda: finish(x),
    }


def ssim_map(a: Any, b: Any, box: Callable[[Any], Any]) -> Any:
    a, b = a.astype(np.float32) / 4096, b.astype(np.float32) / 4096
    ma, mb = box(a), box(b)
    both, squares = ma * mb, ma * ma + mb * mb
    covariance, variances = box(a * b) - both, box(a * a + b * b) - squares
    return (2 * both + 1e-4) * (2 * covariance + 9e-4) / ((squares + 1e-4) * (variances + 9e-4))


@vox.jit
def vox_ssim(a: Any, b: Any) -> Any:
    return ssim_map(a, b, lambda x: vox.avg_pool3d(x, WINDOW, 1)).mean()


def list_ssims(stores: Stores) -> dict[str, Way]:
    a, b = stores.read("a"), stores.read("b")

    def mean_inside(values: Any) -> Any:
        return values[HALO:-HALO, HALO:-HALO, HALO:-HALO].mean(dtype=np.float64).compute()

    def overlap() -> Any:
        return da.map_overlap(
            ssim_map, a, b, depth=HALO, boundary="none", dtype=np.float32, box=scipy_box
        )

    return {
        "Vox": lambda: vox_ssim(a, b).compute(),
        "`map_overlap` with SciPy": lambda: mean_inside(overlap()),
        "dask-image": lambda: mean_inside(ssim_map(a, b, image_box)),
    }


def halve_repeatedly(x: Any, halve: Callable[[Any], Any]) -> list[Any]:
    levels = [x]
    while len(levels) < LEVELS:
        levels.append(halve(levels[-1]))
    return levels[1:]


@vox.jit
def vox_pyramid(x: Any) -> list[Any]:
    return halve_repeatedly(x, lambda level: vox.avg_pool3d(level, 2))


def mean_of_pairs(x: Any, axis: Sequence[int] = ()) -> Any:
    """Far faster than np.mean over several short axes."""
    for pair in sorted(axis):
        x = np.moveaxis(x, pair, 0)
        x = np.moveaxis(np.add(x[:1], x[1:], dtype=np.float32), 0, pair)
    return round_back(x.squeeze(tuple(axis)) / 8)


def list_pyramids(stores: Stores) -> dict[str, Way]:
    x = stores.read("a")

    def coarsen(level: Any) -> Any:
        return da.coarsen(mean_of_pairs, level, {0: 2, 1: 2, 2: 2})

    def downsample() -> list[str]:
        names, level = list(map(str, range(LEVELS - 1))), stores.open("a")
        for name in names:
            half = tensorstore.downsample(level, [2, 2, 2], "mean")
            stores.create(name, half.shape)
            level = stores.open(name)
            level.write(half).result()
        return names

    return {
        "Vox": lambda: stores.write(vox_pyramid(x)),
        "`dask.array.coarsen`": lambda: stores.write(halve_repeatedly(x, coarsen)),
        "TensorStore": downsample,
    }


def compare(title: str, ways: dict[str, Way], stores: Stores, rounds: int) -> None:
    expected = None
    for way in (way for name, way in ways.items() if name != LIMIT):
        result = way()
        if isinstance(result, list):
            found = [zarr.open_array(stores.folder / name)[:140].astype(float) for name in result]
        else:
            found = [np.array(result * (1e4 if result.dtype.kind == "f" else 1.0))]
        # A float that is a tie but for its rounding may go either way.
        for got, want in zip(found, expected := expected or found, strict=True):
            np.testing.assert_allclose(got, want, rtol=0, atol=1)

    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(rounds):
        for name, way in ways.items():
            start = time.perf_counter()
            way()
            times[name].append(time.perf_counter() - start)
    for name, own in times.items():
        ratio = median(a / b for a, b in zip(own, times["Vox"]))
        print(f"| {title} | {name} | {median(own):.2f} | {ratio:.2f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--default-allocator", action="store_true")
    options = parser.parse_args()
    jobs: dict[str, Callable[[Stores], dict[str, Way]]] = {
        "Box filter, stored": lambda stores: list_filters(stores, lambda y: stores.write([y])),
        "Box filter, its maximum": lambda stores: list_filters(stores, lambda y: y.max().compute()),
        "SSIM": list_ssims,
        "Pyramid": list_pyramids,
    }
    environment = dask.config.get("distributed.nanny.pre-spawn-environ")
    if not options.default_allocator:
        environment = environment | REUSE_MEMORY
    with (
        tempfile.TemporaryDirectory() as folder,
        dask.config.set({"distributed.nanny.pre-spawn-environ": environment}),
        start_cluster(folder, memory="8GB") as cluster,
        distributed.Client(cluster),
    ):
        stores = Stores(Path(folder))
        print("| Job | Dask's reader | Library | Seconds | Over Vox's |")
        print("| --- | --- | --- | --: | --: |")
        for title, reader in itertools.product(jobs, ("Zarr-Python", "TensorStore")):
            stores.uses_tensorstore = reader == "TensorStore"
            if options.filter in title:
                compare(f"{title} | {reader}", jobs[title](stores), stores, options.rounds)


if __name__ == "__main__":
    main()
