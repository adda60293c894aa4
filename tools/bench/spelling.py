"""Ways to write each step with array operations. A peer supplies the operations."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np
from steps import Array, Decode, Diagonals, Normalize, Patches, Pool, Shape, Step, Workload

Tensor = Any
Way = Callable[[Tensor], Tensor]


class Peer:
    """NumPy itself, and the base of the libraries that resemble it."""

    xp: Any = np

    def constant(self, array: Array) -> Tensor:
        return array

    def cast(self, x: Tensor, dtype: str) -> Tensor:
        return x.astype(dtype, copy=False)

    def transpose(self, x: Tensor, order: Shape) -> Tensor:
        return x.transpose(order)

    def pad(self, x: Tensor, pads: Any) -> Tensor:
        return self.xp.pad(x, pads) if np.any(pads) else x

    def take(self, x: Tensor, indices: Array, axis: int) -> Tensor:
        return self.xp.take(x, indices, axis)

    def decode(self, step: Decode, x: Tensor) -> Tensor:
        return x.view(np.dtype(step.dtype).newbyteorder("<" if step.little_endian else ">"))

    def normalize(self, step: Normalize, x: Tensor) -> Tensor:
        x = self.cast(x.reshape(step.shape), "float32")
        return (self.xp.clip(x, -step.limit, step.limit) if step.limit else x) * step.scale

    def split_tiles(self, step: Pool | Patches, x: Tensor) -> Tensor:
        sizes = [size for n, k in zip(x.shape[1:4], step.size) for size in (n // k, k)]
        return x.reshape((x.shape[0], *sizes, x.shape[4]))

    def join_taps(self, x: Tensor) -> Tensor:
        x = self.transpose(x, (0, 1, 3, 5, 2, 4, 6, 7))
        return x.reshape((*x.shape[:4], -1))

    def pool_tiles(self, step: Pool, x: Tensor) -> Tensor:
        return self.split_tiles(step, x).mean((2, 4, 6))

    def pool_slices(self, step: Pool, x: Tensor) -> Tensor:
        """Adds shifted slices, one axis at a time."""
        volume, counts = step.volume(x.shape), self.constant(step.counts(x.shape))
        x = self.pad(x, step.whole(step.pads(volume), (0, 0)))
        for axis, taps in enumerate(step.taps(volume), 2 if step.channels_first else 1):
            stride = step.whole(step.stride, 1)[axis]
            slices = (slice(int(a), int(b) + 1, stride) for a, b in zip(taps[0], taps[-1]))
            x = reduce(lambda a, b: a + b, [x[(slice(None),) * axis + (s,)] for s in slices])
        return x / counts

    def pool_ways(self, step: Pool, tiles: bool) -> list[Way]:
        ways = (self.pool_tiles, self.pool_slices) if tiles else (self.pool_slices,)
        return [partial(self.in_f32, partial(way, step)) for way in ways]

    def in_f32(self, way: Way, x: Tensor) -> Tensor:
        dtype = "float16" if "16" in str(x.dtype) else "float32"
        return self.cast(way(self.cast(x, "float32")), dtype)

    def patch_tiles(self, step: Patches, x: Tensor) -> Tensor:
        return self.join_taps(self.split_tiles(step, x))

    def patch_gathers(self, step: Patches, x: Tensor) -> Tensor:
        volume = x.shape[1:4]
        x = self.pad(x, ((0, 0), *step.pads(volume), (0, 0)))
        for axis, taps in reversed(list(enumerate(step.taps(volume), 1))):
            x = self.take(x, taps, axis)
        return self.join_taps(x)

    def patch_slices(self, step: Patches, x: Tensor) -> Tensor:
        volume = x.shape[1:4]
        x = self.pad(x, ((0, 0), *step.pads(volume), (0, 0)))
        axes = [
            [slice(int(a), int(b) + 1, stride) for a, b in zip(taps[0], taps[-1])]
            for taps, stride in zip(step.taps(volume), step.stride)
        ]
        return self.xp.concatenate([x[:, d, h, w] for d, h, w in itertools.product(*axes)], 4)

    def patch_windows(self, step: Patches, x: Tensor) -> Tensor:
        x = self.pad(x, ((0, 0), *step.pads(x.shape[1:4]), (0, 0)))
        d, h, w = step.stride
        x = self.xp.lib.stride_tricks.sliding_window_view(x, step.size, (1, 2, 3))[:, ::d, ::h, ::w]
        return np.moveaxis(x, 4, 7).reshape((*x.shape[:4], -1))

    def patch_ways(self, step: Patches, tiles: bool) -> list[Way]:
        if tiles:
            return [partial(self.patch_tiles, step)]
        few = [self.patch_slices] if math.prod(step.size) <= 27 else []
        return [partial(way, step) for way in (self.patch_windows, *few)]

    def gather_diagonals(self, step: Diagonals, x: Tensor) -> Tensor:
        offsets = step.offsets(x.shape[-1])
        band = self.take(x.reshape((x.shape[0], -1)), np.maximum(offsets, 0), 1)
        return band if offsets.min() >= 0 else self.xp.where(self.constant(offsets >= 0), band, 0)

    def slice_diagonals(self, step: Diagonals, x: Tensor) -> Tensor:
        rows = [
            self.pad(x.diagonal(k, 1, 2), ((0, 0), (max(k, 0), max(-k, 0))))
            for k in range(step.high, step.low - 1, -1)
        ]
        return self.xp.stack(rows, 1) if len(rows) > 1 else rows[0]

    def diagonal_ways(self, step: Diagonals) -> list[Way]:
        return [partial(self.gather_diagonals, step), partial(self.slice_diagonals, step)]

    def ways(self, step: Step, volume: Shape) -> list[Way]:
        if isinstance(step, Pool):
            return self.pool_ways(step, not step.channels_first and step.tiles(volume))
        if isinstance(step, Patches):
            return self.patch_ways(step, step.tiles(volume))
        if isinstance(step, Diagonals):
            return self.diagonal_ways(step)
        if isinstance(step, Decode):
            return [partial(self.decode, step)]
        return [partial(self.normalize, step)]

    def programs(self, workload: Workload) -> Iterator[Way]:
        """Each combination of ways to write the steps."""
        choices, volume = [], workload.shape[1:4]
        for step in workload.steps:
            choices.append(self.ways(step, volume))
            if isinstance(step, Normalize):
                volume = step.shape[1:4]
            elif isinstance(step, Pool):
                volume = step.outputs(volume)
        for ways in itertools.product(*choices):
            yield partial(reduce, lambda x, way: way(x), ways)

    def prepare(self, program: Way, workload: Workload, x: Array) -> Callable[[], Tensor]:
        """Returns the call to time. It leaves a row-major result in memory of its own."""

        def call() -> Array:
            y = program(x)
            copy = True if np.may_share_memory(x, y) else None
            return np.array(y, y.dtype.newbyteorder("="), copy=copy, order="C")

        return call

    def to_numpy(self, y: Tensor) -> Array:
        return np.asarray(y)
