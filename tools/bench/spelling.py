"""Ways to write each step with array operations. A peer supplies the operations."""

import itertools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from steps import Array, Decode, Diagonals, Normalize, Patches, Pool, Shape, Step

Tensor = Any
Way = Callable[..., Tensor]


class Case(Protocol):
    """A workload or a whole program."""

    name: str
    shape: Shape
    # Whether its last input is a cotangent, and its results are a value and gradients.
    is_gradient: bool

    @property
    def source(self) -> Path:
        """What Vox compiles."""

    @property
    def string_words(self) -> str | None:
        """If its argument is strings, one for each row, the type of what they hold."""

    def make_inputs(self) -> list[Array]: ...
    def bytes_read(self, inputs: Sequence[Array]) -> int: ...
    def tolerance(self, expected: Array) -> float: ...
    def spellings(self, peer: "Peer") -> Iterator[Way]: ...


class Peer:
    """NumPy itself, and the base of the libraries that resemble it."""

    xp: Any = np
    # The axes along which it may pay to join volumes for one pool.
    stackings: tuple[int | None, ...] = (None, 0, 4)
    computes = allocates_results = True
    differentiates = False
    updates_in_place = True
    # For those that write into buffers which they are given.
    expected: Sequence[Array] = ()

    def constant(self, array: Array) -> Tensor:
        return array

    def cast(self, x: Tensor, dtype: str) -> Tensor:
        return x.astype(dtype, copy=False)

    def transpose(self, x: Tensor, order: Shape) -> Tensor:
        return x.transpose(order)

    def pad(self, x: Tensor, pads: Any, value: float = 0) -> Tensor:
        return self.xp.pad(x, pads, constant_values=value) if np.any(pads) else x

    def reflect(self, x: Tensor, pads: Any) -> Tensor:
        return self.xp.pad(x, pads, "reflect")

    def vjp(self, way: Way, inputs: Sequence[Tensor], cotangent: Tensor) -> tuple[Tensor, ...]:
        """The result of `way`, and then its gradients."""
        raise NotImplementedError("no automatic differentiation")

    def maximum(self, x: Tensor, y: Tensor) -> Tensor:
        return self.xp.maximum(x, y)

    def round(self, x: Tensor) -> Tensor:
        return self.xp.round(x)

    def convolve(self, x: Tensor, kernel: Array) -> Tensor:
        """Each channel by itself, with the library's own convolution."""
        raise NotImplementedError("no convolution")

    def take(self, x: Tensor, indices: Array, axis: int) -> Tensor:
        return self.xp.take(x, indices, axis)

    def decode(self, step: Decode, x: Tensor) -> Tensor:
        return x.view(np.dtype(step.dtype).newbyteorder("<" if step.little_endian else ">"))

    def reshape(self, x: Tensor, shape: Shape) -> Tensor:
        return self.xp.reshape(x, shape)

    def concatenate(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        return self.xp.concatenate(parts, axis)

    def mean(self, x: Tensor, axes: Shape) -> Tensor:
        return x.mean(axes, keepdims=True)

    def sqrt(self, x: Tensor) -> Tensor:
        return self.xp.sqrt(x)

    def clip(self, x: Tensor, limit: float) -> Tensor:
        return self.xp.clip(x, -limit, limit)

    def normalize(self, step: Normalize, x: Tensor) -> Tensor:
        x = self.cast(self.reshape(x, step.shape), "float32")
        return (self.clip(x, step.limit) if step.limit else x) * step.scale

    def split_tiles(self, step: Pool | Patches, x: Tensor) -> Tensor:
        sizes = [size for n, k in zip(x.shape[1:4], step.size) for size in (n // k, k)]
        return self.reshape(x, (x.shape[0], *sizes, x.shape[4]))

    def join_taps(self, x: Tensor) -> Tensor:
        x = self.transpose(x, (0, 1, 3, 5, 2, 4, 6, 7))
        return x.reshape((*x.shape[:4], -1))

    def pool_tiles(self, step: Pool, x: Tensor) -> Tensor:
        means = self.mean(self.split_tiles(step, x), (2, 4, 6))
        return self.reshape(means, (x.shape[0], *step.outputs(x.shape[1:4]), x.shape[4]))

    def pool_slices(self, step: Pool, x: Tensor) -> Tensor:
        """Adds shifted slices, one axis at a time."""
        volume, counts = step.volume(x.shape), self.constant(step.counts(x.shape))
        x = self.pad(x, step.whole(step.pads(volume), (0, 0)), -math.inf if step.maximum else 0)
        join = self.maximum if step.maximum else operator.add
        for axis, taps in enumerate(step.taps(volume), 2 if step.channels_first else 1):
            stride = step.whole(step.stride, 1)[axis]
            slices = (slice(int(a), int(b) + 1, stride) for a, b in zip(taps[0], taps[-1]))
            x = reduce(join, [x[(slice(None),) * axis + (s,)] for s in slices])
        return x if step.maximum else x / counts

    def pool_axes(self, pool: Way, step: Pool, x: Tensor) -> Tensor:
        """The library's own pool, one axis at a time."""
        for axis in range(3):
            size, stride = (
                tuple(n if i == axis else 1 for i, n in enumerate(sizes))
                for sizes in (step.size, step.stride)
            )
            if size != stride or size != (1, 1, 1):
                x = pool(replace(step, size=size, stride=stride), x)
        return x

    def own_pool(self) -> Way | None:
        return None

    def pool_ways(self, step: Pool, tiles: bool) -> dict[str, Way]:
        ways: dict[str, Way] = {}
        if pool := self.own_pool():
            ways |= {"own": pool, "axes": partial(self.pool_axes, pool)}
        ways["slices"] = self.pool_slices
        if tiles and not step.maximum:
            ways["tiles"] = self.pool_tiles
        return {name: partial(self.in_f32, partial(way, step)) for name, way in ways.items()}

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
            tiles = not step.channels_first and step.tiles(volume)
            return list(self.pool_ways(step, tiles).values())
        if isinstance(step, Patches):
            return self.patch_ways(step, step.tiles(volume))
        if isinstance(step, Diagonals):
            return self.diagonal_ways(step)
        if isinstance(step, Decode):
            return [partial(self.decode, step)]
        return [partial(self.normalize, step)]

    def spell(self, case: Case) -> Iterator[Way]:
        return case.spellings(self)

    def prepare(self, way: Way, case: Case, inputs: Sequence[Array]) -> Callable[[], Tensor]:
        """Returns the call to time. It leaves row-major results in memory of their own."""

        def finish(y: Array) -> Array:
            copy = True if np.may_share_memory(inputs[0], y) else None
            return np.array(y, y.dtype.newbyteorder("="), copy=copy, order="C")

        return lambda: tuple(map(finish, self.as_tuple(way(*inputs))))

    def as_tuple(self, results: Tensor) -> tuple[Tensor, ...]:
        return tuple(results) if isinstance(results, tuple | list) else (results,)

    def to_numpy(self, y: Tensor) -> Array:
        return np.asarray(y)

    def to_arrays(self, results: Tensor) -> list[Array]:
        return [self.to_numpy(y) for y in self.as_tuple(results)]
