"""The workloads as steps that any array library can spell. They mirror workloads/*.mlir."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]
Array = NDArray[Any]


def split_strings(rows: Array) -> list[Array]:
    """Rows of bytes as Vox takes strings: where they begin and end, and the data."""
    begins = np.arange(len(rows)) * rows.shape[1]
    return [begins, begins + rows.shape[1], rows.ravel()]


@dataclass
class Window:
    size: Shape
    stride: Shape
    same: bool = False

    def outputs(self, volume: Shape) -> Shape:
        axes = zip(volume, self.size, self.stride)
        return tuple(-(-n // s) if self.same else (n - k) // s + 1 for n, k, s in axes)

    def pads(self, volume: Shape) -> list[tuple[int, int]]:
        axes = zip(volume, self.outputs(volume), self.size, self.stride)
        totals = [max((out - 1) * s + k - n, 0) for n, out, k, s in axes]
        return [(total // 2, total - total // 2) for total in totals]

    def taps(self, volume: Shape) -> list[Array]:
        """For each axis, where each tap of each window lies in the padded volume."""
        axes = zip(self.outputs(volume), self.size, self.stride)
        return [np.arange(out)[:, None] * s + np.arange(k) for out, k, s in axes]

    def tiles(self, volume: Shape) -> bool:
        """Whether each element is in exactly one window."""
        axes = zip(volume, self.size, self.stride)
        return all(n == k or (k == s and n % k == 0) for n, k, s in axes)


@dataclass
class Pool(Window):
    channels_first: bool = False
    maximum: bool = False

    def volume(self, shape: Shape) -> Shape:
        return tuple(shape[2:] if self.channels_first else shape[1:4])

    def whole(self, spatial: Any, other: Any) -> tuple[Any, ...]:
        """Adds entries for the batch and the channel."""
        return (other, other, *spatial) if self.channels_first else (other, *spatial, other)

    def counts(self, shape: Shape) -> Array:
        volume = self.volume(shape)
        axes = zip(self.taps(volume), self.pads(volume), volume)
        d, h, w = (((taps >= low) & (taps < low + n)).sum(1) for taps, (low, _), n in axes)
        counts: Array = np.einsum("d,h,w->dhw", d, h, w).astype(np.float32)
        return counts.reshape(self.whole(counts.shape, 1))


class Patches(Window):
    pass


@dataclass
class Diagonals:
    low: int = 0
    high: int = 0

    def offsets(self, n: int) -> Array:
        """Where each result lies in a flattened n x n matrix, or -1 for padding."""
        matrix = np.arange(n * n).reshape(n, n)
        rows = [
            np.pad(matrix.diagonal(k), (max(k, 0), max(-k, 0)), constant_values=-1)
            for k in range(self.high, self.low - 1, -1)
        ]
        return np.stack(rows) if len(rows) > 1 else rows[0]


@dataclass
class Decode:
    dtype: str
    little_endian: bool = True


@dataclass
class Normalize:
    """Reshapes, converts to f32, clips and scales."""

    shape: Shape
    scale: float
    limit: float | None = None


Step = Pool | Patches | Diagonals | Decode | Normalize


@dataclass
class Workload:
    shape: Shape
    dtype: str
    steps: list[Step]
    name: str = ""
    is_gradient = False

    @property
    def source(self) -> Path:
        return Path(__file__).parent / "workloads" / f"{self.name}.mlir"

    @property
    def string_words(self) -> str | None:
        return self.steps[0].dtype if isinstance(self.steps[0], Decode) else None

    def make_inputs(self) -> list[Array]:
        return [self.make_input()]

    def make_input(self) -> Array:
        random = np.random.default_rng(0)
        if self.dtype.startswith("float"):
            return random.random(self.shape, np.float32).astype(self.dtype)
        if self.steps == [Decode("float32")]:
            return random.random((self.shape[0], self.shape[1] // 4), np.float32).view(np.uint8)
        return random.integers(0, 256, self.shape, self.dtype)

    def tolerance(self, expected: Array) -> float:
        return 2e-3 if expected.dtype == np.float16 else 2e-5

    def spellings(self, peer: Any) -> Iterator[Callable[..., Any]]:
        """Each combination of ways to write the steps."""
        choices, volume = [], self.shape[1:4]
        for step in self.steps:
            choices.append(peer.ways(step, volume))
            if isinstance(step, Normalize):
                volume = step.shape[1:4]
            elif isinstance(step, Pool):
                volume = step.outputs(volume)
        for ways in itertools.product(*choices):
            yield partial(reduce, lambda x, way: way(x), ways)

    def bytes_read(self, inputs: Sequence[Array]) -> int:
        """Of a matrix, only the cache lines that hold its diagonals count."""
        (x,) = inputs
        if not isinstance(self.steps[0], Diagonals):
            return x.nbytes
        offsets = self.steps[0].offsets(x.shape[-1])
        return len(np.unique(offsets[offsets >= 0] * x.itemsize // 64)) * 64 * len(x)


ONES, TWOS, THREES = (1, 1, 1), (2, 2, 2), (3, 3, 3)
TUBELETS = Patches((2, 16, 16), (2, 16, 16))
WORKLOADS = {
    "pool_densenet": Workload((2, 32, 56, 56, 64), "float32", [Pool(TWOS, TWOS)]),
    "pool_inception": Workload((2, 16, 28, 28, 192), "float32", [Pool(THREES, ONES, True)]),
    "pool_ct": Workload((1, 128, 256, 256, 1), "float32", [Pool(TWOS, TWOS)]),
    "pool_ssim": Workload((1, 96, 128, 128, 1), "float32", [Pool((7, 7, 7), ONES, True)]),
    "pool_ncdhw": Workload((2, 64, 32, 56, 56), "float32", [Pool(THREES, TWOS, True, True)]),
    "pool_global": Workload((16, 8, 7, 7, 1024), "float32", [Pool((8, 7, 7), ONES)]),
    "pool_half": Workload((2, 32, 56, 56, 64), "float16", [Pool(TWOS, TWOS)]),
    "pool_dynamic": Workload((2, 45, 61, 59, 16), "float32", [Pool(THREES, ONES, True)]),
    "patches_tubelets": Workload((2, 32, 224, 224, 3), "float32", [TUBELETS]),
    "patches_im2col": Workload((1, 16, 28, 28, 64), "float32", [Patches(THREES, ONES, True)]),
    "patches_overlap": Workload((1, 128, 128, 128, 1), "int16", [Patches((32,) * 3, (16,) * 3)]),
    "patches_neighbours": Workload((1, 64, 64, 64, 1), "float32", [Patches(THREES, ONES, True)]),
    "diag_small": Workload((131072, 8, 8), "float32", [Diagonals()]),
    "diag_band": Workload((512, 128, 128), "float32", [Diagonals(-2, 2)]),
    "decode_big_endian": Workload((8, 4194304), "uint8", [Decode("int16", False)]),
    "decode_records": Workload((4096, 8192), "uint8", [Decode("float32")]),
    "chain_ct": Workload(
        (2, 16777216),
        "uint8",
        [
            Decode("int16", False),
            Normalize((-1, 128, 256, 256, 1), 0.001, 1000),
            Pool(TWOS, TWOS),
            Patches((16,) * 3, (16,) * 3),
        ],
    ),
    "chain_video": Workload(
        (4, 4816896),
        "uint8",
        [
            Decode("uint8"),
            Normalize((-1, 32, 224, 224, 3), 1 / 256),
            Pool((1, 2, 2), (1, 2, 2)),
            TUBELETS,
        ],
    ),
}
for name, workload in WORKLOADS.items():
    workload.name = name
