"""Makes a Zarr volume multiscale: python3 multiscale.py [scan.zarr [scan.ome.zarr [levels.png]]]

It needs Dask, Zarr and Matplotlib. Without arguments, it first makes up a scan.zarr of cells.
"""

import sys
from typing import Any

import dask.array as da
import matplotlib.pyplot as plt
import numpy as np
import vox
import zarr
from dask.diagnostics import ProgressBar

LEVELS = 4


@vox.jit
def pyramid(volume: Any) -> list[Any]:
    """Each level halves the last. SAME keeps an odd last plane, and averages what is there."""
    levels = [volume]
    while len(levels) < LEVELS:
        levels.append(vox.avg_pool3d(levels[-1], 2, padding="SAME"))
    return levels


def describe(level: int) -> dict[str, Any]:
    """A voxel lies at the centre of those that it is the mean of."""
    scale = {"type": "scale", "scale": [2.0**level] * 3}
    shift = {"type": "translation", "translation": [(2.0**level - 1) / 2] * 3}
    return {"path": str(level), "coordinateTransformations": [scale, shift]}


def convert(source: str, target: str = "scan.ome.zarr", picture: str = "levels.png") -> None:
    volume = da.from_zarr(source)
    levels = [level.rechunk(volume.chunksize) for level in pyramid(volume)]
    group = zarr.open_group(target, mode="w-", zarr_format=3)
    arrays = [
        group.create_array(
            str(i), shape=x.shape, chunks=x.chunksize, dtype=x.dtype, dimension_names=list("zyx")
        )
        for i, x in enumerate(levels)
    ]
    with ProgressBar():
        da.store(levels, arrays, lock=False)
    axes = [{"name": name, "type": "space"} for name in "zyx"]
    multiscale = {"axes": axes, "datasets": list(map(describe, range(LEVELS))), "type": "mean"}
    group.attrs["ome"] = {"version": "0.5", "multiscales": [multiscale]}

    figure, panels = plt.subplots(1, LEVELS, figsize=(10, 2.8), layout="constrained")
    for panel, array in zip(panels, arrays):
        step = max(array.shape[1:]) // 1024 + 1
        panel.imshow(array[array.shape[0] // 2, ::step, ::step], "magma", interpolation="nearest")
        panel.set(title="x".join(map(str, array.shape)), xticks=[], yticks=[])
    figure.savefig(picture, dpi=80)


def make_up(path: str) -> str:
    z, y, x = da.meshgrid(*(da.arange(n, chunks=64) for n in (129, 250, 250)), indexing="ij")
    cells = np.sin(x / 7 + np.sin(y / 23)) * np.sin(y / 8 + np.sin(x / 19)) * np.cos(z / 21)
    brightness = 20 + 400 * np.abs(cells) ** 3 * (np.hypot(x - 125, y - 125) < 115)
    da.random.default_rng(0).poisson(brightness, chunks=64).astype(np.uint16).to_zarr(path)
    return path


if __name__ == "__main__":
    convert(*sys.argv[1:] or [make_up("scan.zarr")])
