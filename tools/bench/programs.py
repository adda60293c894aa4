"""Whole programs, written once for all peers. Volumes are NDHWC.

Run as a script, this exports them from TensorFlow to programs/*.mlir, which Vox compiles.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spelling import Peer, Tensor, Way
from steps import Array, Decode, Patches, Pool, Shape

VOLUME, CHANNELS = (1, 2, 3, 4), (4,)


@dataclass
class Ops:
    """The operations of a peer, in one of its spellings."""

    peer: Peer
    pool_way: str
    # The axis along which several volumes are joined for one pool, if any.
    stacking: int | None = None

    def pool(self, x: Tensor, step: Pool) -> Tensor:
        ways = self.peer.pool_ways(step, step.tiles(tuple(x.shape[1:4])))
        return ways.get(self.pool_way, ways["slices"])(x)

    def halve(self, x: Tensor) -> Tensor:
        return self.pool(x, Pool((2, 2, 2), (2, 2, 2)))

    def blur(self, volumes: Sequence[Tensor], size: Shape, same: bool = True) -> list[Tensor]:
        step = Pool(size, (1, 1, 1), same)
        return self.apply_to_all(partial(self.pool, step=step), volumes)

    def apply_to_all(self, way: Way, volumes: Sequence[Tensor]) -> list[Tensor]:
        if self.stacking is None:
            return [way(x) for x in volumes]
        joined = way(self.peer.concatenate(volumes, self.stacking))
        length, whole = volumes[0].shape[self.stacking], (slice(None),) * self.stacking
        return [joined[(*whole, slice(i * length, (i + 1) * length))] for i in range(len(volumes))]

    def patches(self, x: Tensor, size: Shape) -> Tensor:
        return self.peer.patch_ways(Patches(size, size), True)[0](x)

    def standardise(self, x: Tensor, axes: Shape, epsilon: float) -> Tensor:
        deviation = x - self.peer.mean(x, axes)
        return deviation / self.peer.sqrt(self.peer.mean(deviation * deviation, axes) + epsilon)


@dataclass
class Program:
    name: str
    function: Callable[..., Any]
    shape: Shape
    dtype: str = "float32"
    arguments: int = 1
    # Whether it has several pools of one kind.
    stacks: bool = False
    string_words: str | None = None
    is_gradient = False

    @property
    def source(self) -> Path:
        return Path(__file__).parent / "programs" / f"{self.name}.mlir"

    def make_inputs(self) -> list[Array]:
        random, shape = np.random.default_rng(0), (self.arguments, *self.shape)
        if self.string_words:
            words = random.integers(-1500, 1500, (*shape[:-1], shape[-1] // 2), np.int16)
            return [x.view(np.uint8).copy() for x in words]
        if self.dtype == "float32":
            return [x.copy() for x in random.random(shape, np.float32)]
        most = np.iinfo(np.dtype(self.dtype)).max
        return [x.copy() for x in random.integers(0, most, shape, np.dtype(self.dtype))]

    def bytes_read(self, inputs: Sequence[Array]) -> int:
        return sum(x.nbytes for x in inputs)

    def tolerance(self, expected: Array) -> float:
        """Differences of sums lose digits, in whichever order they are taken."""
        return 1 if expected.dtype.kind == "u" else 1e-3 * float(np.abs(expected).max())

    def spellings(self, peer: Peer) -> Iterator[Way]:
        for way in peer.pool_ways(Pool((2, 2, 2), (2, 2, 2)), tiles=not self.stacks):
            for stacking in peer.stackings if self.stacks else (None,):
                yield partial(self.function, Ops(peer, way, stacking))


def covariances(o: Ops, x: Tensor, y: Tensor, size: int, same: bool) -> list[Tensor]:
    a, b, aa, bb, ab = o.blur([x, y, x * x, y * y, x * y], (size,) * 3, same)
    return [a, b, aa - a * a, bb - b * b, ab - a * b]


def compare_structure(a: Tensor, b: Tensor, aa: Tensor, bb: Tensor, ab: Tensor) -> Tensor:
    alike = (2 * a * b + 1e-4) * (2 * ab + 9e-4)
    return alike / ((a * a + b * b + 1e-4) * (aa + bb + 9e-4))


def ssim(o: Ops, x: Tensor, y: Tensor) -> Tensor:
    return o.peer.mean(compare_structure(*covariances(o, x, y, 7, same=False)), VOLUME)


def ncc(o: Ops, x: Tensor, y: Tensor) -> Tensor:
    aa, bb, ab = covariances(o, x, y, 9, same=True)[2:]
    return o.peer.mean(ab * ab / (aa * bb + 1e-5), VOLUME)


def guided_filter(o: Ops, guide: Tensor, x: Tensor) -> Tensor:
    g, m, gx, gg = o.blur([guide, x, guide * x, guide * guide], (5, 5, 5))
    slope = (gx - g * m) / (gg - g * g + 0.01)
    slope, offset = o.blur([slope, m - slope * g], (5, 5, 5))
    return slope * guide + offset


def local_contrast(o: Ops, x: Tensor) -> Tensor:
    mean, square = o.blur([x, x * x], (5, 5, 5))
    return (x - mean) / o.peer.sqrt(square - mean * mean + 1e-3)


def pyramid(o: Ops, x: Tensor) -> tuple[Tensor, ...]:
    x, levels = o.peer.cast(x, "float32"), []
    for _ in range(4):
        x = o.halve(x)
        levels.append(o.peer.cast(x + 0.5, "uint16"))
    return tuple(levels)


def standardised_tokens(o: Ops, records: Tensor) -> Tensor:
    words = o.peer.decode(Decode("int16"), records)
    x = o.peer.reshape(words, (records.shape[0], 128, 192, 192, 1))
    x = o.peer.clip(o.peer.cast(x, "float32"), 1000.0)
    return o.patches(o.halve(o.standardise(x, VOLUME, 1e-6)), (16, 16, 16))


def masked_targets(o: Ops, video: Tensor) -> Tensor:
    tubelets = o.patches(o.peer.cast(video, "float32") * (1 / 255), (2, 16, 16))
    return o.standardise(tubelets, CHANNELS, 1e-6)


def pool_mixer(o: Ops, x: Tensor) -> Tensor:
    y = o.standardise(x, CHANNELS, 1e-5)
    return x + 0.1 * (o.pool(y, Pool((3, 3, 3), (1, 1, 1), True)) - y)


def optical_flow(o: Ops, video: Tensor) -> tuple[Tensor, ...]:
    old, new = slice(None, -1), slice(1, None)
    corners = (new, old, old), (old, new, old), (old, old, new)
    t, y, x = (video[(slice(None), *corner)] - video[:, old, old, old] for corner in corners)
    xx, yy, xy, xt, yt = o.blur([x * x, y * y, x * y, x * t, y * t], (1, 7, 7))
    determinant = xx * yy - xy * xy + 1e-2
    return (xy * yt - yy * xt) / determinant, (xy * xt - xx * yt) / determinant


def define(function: Callable[..., Any], shape: Shape, **rest: Any) -> tuple[str, Program]:
    return function.__name__, Program(function.__name__, function, shape, **rest)


PROGRAMS = dict(
    [
        define(ssim, (1, 96, 128, 128, 1), arguments=2, stacks=True),
        define(ncc, (1, 128, 144, 160, 1), arguments=2, stacks=True),
        define(guided_filter, (1, 128, 160, 160, 1), arguments=2, stacks=True),
        define(local_contrast, (2, 64, 128, 128, 2), stacks=True),
        define(pyramid, (1, 256, 256, 256, 1), dtype="uint16"),
        define(standardised_tokens, (2, 2 * 128 * 192 * 192), dtype="uint8", string_words="int16"),
        define(masked_targets, (4, 16, 224, 224, 3), dtype="uint8"),
        define(pool_mixer, (2, 16, 28, 28, 192)),
        define(optical_flow, (1, 33, 257, 321, 1), stacks=True),
    ]
)


def export() -> None:
    from peers import TensorFlow

    peer = TensorFlow()
    for program in PROGRAMS.values():
        concrete = peer.trace(next(program.spellings(peer)), program, program.make_inputs())[0]
        program.source.write_text(peer.tf.mlir.experimental.convert_function(concrete))


if __name__ == "__main__":
    export()
