"""Takes volumes that fit in no worker through a box filter and a pyramid, on a cluster.

The volume is a ramp that is made chunk by chunk. So each level is known, and every voxel of every
level is checked.
"""

import argparse
import functools
import os
import resource
import signal
import tempfile
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import dask.array as da
import distributed
import numpy as np
import vox

Array = np.ndarray[Any, Any]
WINDOW, LEVELS = 5, 4


@vox.jit
def pyramid(volume: Any) -> list[Any]:
    levels = [vox.avg_pool3d(volume, WINDOW, 1, "SAME")]
    while len(levels) < LEVELS:
        levels.append(vox.avg_pool3d(levels[-1], 2))
    return levels


@functools.cache
def make_line(size: int, period: int, level: int | None) -> Array:
    """A sawtooth or, with `level`, what the filter and the pyramid make of it."""
    line = np.arange(size, dtype=float) % period
    if level is not None:
        box = np.ones(WINDOW)
        line = np.convolve(line, box, "same") / np.convolve(np.ones(size), box, "same")
        line = line.reshape(-1, 2**level).mean(axis=1)
    return line.astype(np.float32)


class Ramp:
    """A volume that is the sum of one line for each axis. It can be read, or written to check."""

    dtype, ndim = np.dtype(np.float32), 3

    def __init__(self, shape: Sequence[int], level: int | None = None) -> None:
        self.whole, self.level = shape, level
        self.shape = tuple(size >> (level or 0) for size in shape)

    def __getitem__(self, box: tuple[slice, ...]) -> Array:
        axes = zip(self.whole, (251, 241, 239), box)
        z, y, x = (make_line(size, period, self.level)[span] for size, period, span in axes)
        block: Array = z[:, None, None] + (y[:, None] + x)
        return block

    def __setitem__(self, box: tuple[slice, ...], found: Array) -> None:
        error = self[box]
        error -= found
        if not max(error.max(), -error.min()) < 0.01:
            raise AssertionError(f"the block at {box} is wrong")


def start_cluster(folder: str, memory: str = "1GB") -> Any:
    """Two worker processes on loopback, with one thread each."""
    return distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=memory,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=folder,
    )


class Measured(NamedTuple):
    seconds: float
    # Of the worker that had the most, in bytes.
    peak: int
    spilled: int
    restarts: int


def _inspect(dask_worker: Any) -> tuple[int, int]:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return peak, int(dask_worker.data.cumulative_metrics.get(("disk-write", "bytes"), 0))


def run(shape: Sequence[int], chunk: tuple[int, ...], kills: bool = False) -> Measured:
    """With `kills`, one worker gets SIGKILL once half of the blocks are done."""
    volume, levels = Ramp(shape), [Ramp(shape, level) for level in range(LEVELS)]
    with (
        tempfile.TemporaryDirectory() as folder,
        start_cluster(folder) as cluster,
        distributed.Client(cluster) as client,
    ):
        before = set(client.run(os.getpid).values())
        start = time.perf_counter()
        lazy = pyramid(da.from_array(volume, chunk, name="ramp", meta=np.empty((0, 0, 0), "f4")))
        stored = da.store([x.rechunk(chunk) for x in lazy], levels, lock=False, compute=False)
        futures = distributed.futures_of(client.persist(list(stored)))
        for count, future in enumerate(distributed.as_completed(futures)):
            if future.status == "error":
                future.result()
            if kills and count == len(futures) // 2:
                os.kill(min(before), signal.SIGKILL)
        distributed.wait(futures)
        seconds = time.perf_counter() - start
        client.wait_for_workers(2)
        peaks, spills = zip(*client.run(_inspect).values())
        restarts = len(set(client.run(os.getpid).values()) - before)
    return Measured(seconds, max(peaks), sum(spills), restarts)


def parse(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split("x")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    shapes = ["1640x1024x1024", "16400x1024x1024", "4096x2048x2048"]
    parser.add_argument("shapes", nargs="*", default=shapes)
    parser.add_argument("--chunk", type=parse, default="32x256x256")
    parser.add_argument("--kill", action="store_true", help="kill a worker midway")
    options = parser.parse_args()
    print("| Volume | GiB | Seconds | Peak of a worker, MB | Spilled, MB | Restarts |")
    print("| --- | --: | --: | --: | --: | --: |")
    for text in options.shapes:
        shape = parse(text)
        seconds, peak, spilled, restarts = run(shape, options.chunk, options.kill)
        cells = f"{np.prod(shape) * 4 / 2**30:.3g} | {seconds:.1f} | {peak / 1e6:.0f}"
        print(f"| {text} | {cells} | {spilled / 1e6:.0f} | {restarts} |", flush=True)


if __name__ == "__main__":
    main()
