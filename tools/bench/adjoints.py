"""Gradients, and programs of the ops that complete the four. Vox's are in programs/*.mlir."""

import itertools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
from programs import PROGRAMS, VOLUME, Ops, Program, compare_structure, covariances
from spelling import Peer, Tensor, Way
from steps import Array, Patches, Pool, Shape

GAUSSIAN = np.exp(-(np.arange(-5, 6) ** 2) / 4.5)
GAUSSIAN = (GAUSSIAN / GAUSSIAN.sum()).astype(np.float32)
BLOCKS = Patches((32, 32, 32), (16, 16, 16))


def max_pool(o: Ops, x: Tensor) -> Tensor:
    return o.pool(x, Pool((3, 3, 3), (2, 2, 2), same=True, maximum=True))


def integer_pyramid(o: Ops, x: Tensor) -> tuple[Tensor, ...]:
    """An f32 holds these sums exactly."""
    x, levels = o.peer.cast(x, "float32"), []
    for _ in range(4):
        x = o.peer.round(o.halve(x))
        levels.append(o.peer.cast(x, "uint16"))
    return tuple(levels)


class Exact(Program):
    def tolerance(self, expected: Array) -> float:
        return 0


@dataclass
class Spelled(Program):
    """A program whose `function` gives the spellings for a peer."""

    def spellings(self, peer: Peer) -> Iterator[Way]:
        yield from self.function(peer)


def fold_tubelets(peer: Peer) -> Iterator[Way]:
    def transpose(x: Tensor) -> Tensor:
        x = peer.transpose(peer.reshape(x, (32, 14, 14, 2, 16, 48)), (0, 3, 1, 4, 2, 5))
        return peer.reshape(x, (2, 32, 224, 224, 3))

    yield transpose


def fold_overlap(peer: Peer) -> Iterator[Way]:
    shape, corners = (1, 128, 128, 128, 1), list(itertools.product((0, 1), repeat=3))
    line = np.repeat(np.array([1, *[0.5] * 6, 1], np.float32), 16)
    weights = np.einsum("d,h,w->dhw", line, line, line).reshape(shape)

    def octant(x: Tensor, corner: Shape) -> Tensor:
        part = peer.reshape(x, (7, 7, 7, 32, 32, 32))[
            (..., *(slice(16 * i, 16 * i + 16) for i in corner))
        ]
        return peer.transpose(part, (0, 3, 1, 4, 2, 5))

    def padded(x: Tensor, corner: Shape) -> Tensor:
        return peer.pad(octant(x, corner), [p for i in corner for p in ((i, 1 - i), (0, 0))])

    def add_padded(x: Tensor) -> Tensor:
        return reduce(operator.add, (padded(x, corner) for corner in corners))

    def add_in_place(x: Tensor) -> Tensor:
        sums = padded(x, corners[0])
        for d, h, w in corners[1:]:
            sums[d : d + 7, :, h : h + 7, :, w : w + 7] += octant(x, (d, h, w))
        return sums

    def add_by_axis(x: Tensor) -> Tensor:
        x = peer.reshape(x, (7, 7, 7, 32, 32, 32))
        for axis in range(3):
            halves = (x[(slice(None),) * (axis + 3) + (slice(i, i + 16),)] for i in (0, 16))
            first, second = (
                peer.pad(half, [(i, 1 - i) if a == axis else (0, 0) for a in range(6)])
                for i, half in enumerate(halves)
            )
            x = first + second
        return peer.transpose(x, (0, 3, 1, 4, 2, 5))

    def differentiate(x: Tensor) -> Tensor:
        return peer.vjp(peer.patch_ways(BLOCKS, False)[0], [peer.constant(weights)], x)[1]

    def finish(way: Way, x: Tensor) -> Tensor:
        return peer.reshape(way(x), shape) * peer.constant(weights)

    ways = [add_padded, add_by_axis]
    if peer.updates_in_place:
        ways += [add_in_place, differentiate] if peer.differentiates else [add_in_place]
    for way in ways:
        yield partial(finish, way)


def along(axis: int, value: int, other: int) -> Shape:
    return tuple(value if a == axis else other for a in range(5))


def blur_by_slices(peer: Peer, x: Tensor, axis: int) -> Tensor:
    n, whole = x.shape[axis] - len(GAUSSIAN) + 1, (slice(None),) * axis
    terms = (x[(*whole, slice(i, i + n))] * float(w) for i, w in enumerate(GAUSSIAN))
    return reduce(operator.add, terms)


def blur_by_convolution(peer: Peer, x: Tensor, axis: int) -> Tensor:
    return peer.convolve(x, GAUSSIAN.reshape(along(axis, -1, 1)[1:4]))


def blur_padded(way: Way, pads_once: bool, peer: Peer, x: Tensor) -> Tensor:
    radius = len(GAUSSIAN) // 2
    if pads_once:
        x = peer.reflect(x, [(0, 0), *[(radius, radius)] * 3, (0, 0)])
    for axis in (1, 2, 3):
        if not pads_once:
            x = peer.reflect(x, [(n, n) for n in along(axis, radius, 0)])
        x = way(peer, x, axis)
    return x


def blur_by_products(peer: Peer, x: Tensor) -> Tensor:
    """A banded matrix for each axis, with the reflection in it."""
    shape, radius = tuple(x.shape), len(GAUSSIAN) // 2
    for axis in (1, 2, 3):
        n, inner = shape[axis], math.prod(shape[axis + 1 :])
        rows = np.pad(np.eye(n, dtype=np.float32), [(radius, radius), (0, 0)], "reflect")
        band = sum(w * rows[i : i + n] for i, w in enumerate(GAUSSIAN))
        if inner == 1:
            x = peer.reshape(x, (-1, n)) @ peer.constant(np.transpose(band).copy())
        else:
            x = peer.constant(np.asarray(band)) @ peer.reshape(x, (-1, n, inner))
    return peer.reshape(x, shape)


def gaussian_ssim(peer: Peer) -> Iterator[Way]:
    def ssim(o: Ops, blur: Way, x: Tensor, y: Tensor) -> Tensor:
        a, b, aa, bb, ab = o.apply_to_all(partial(blur, peer), [x, y, x * x, y * y, x * y])
        return peer.mean(compare_structure(a, b, aa - a * a, bb - b * b, ab - a * b), VOLUME)

    blurs: list[tuple[Way, Sequence[int | None]]] = [(blur_by_products, (None, 0))]
    for pads_once in (False, True):
        blurs.append((partial(blur_padded, blur_by_slices, pads_once), (None, 0)))
    blurs.append((partial(blur_padded, blur_by_convolution, True), (0, 4)))
    for blur, stackings in blurs:
        for stacking in stackings:
            yield partial(ssim, Ops(peer, "slices", stacking), blur)


def spread(o: Ops, terms: Sequence[Tensor], size: int, same: bool) -> list[Tensor]:
    """The adjoint of a blur."""
    step, shape = Pool((size,) * 3, (1, 1, 1), same), tuple(terms[0].shape)
    scale = o.peer.constant(size**3 / step.counts(shape)) if same else None
    pad = size // 2 if same else size - 1
    pads = [(0, 0), *[(pad, pad)] * 3, (0, 0)]
    padded = [o.peer.pad(t if scale is None else t * scale, pads) for t in terms]
    return o.blur(padded, step.size, same=False)


def ssim_by_hand(o: Ops, x: Tensor, y: Tensor, cotangent: Tensor) -> tuple[Tensor, ...]:
    a, b, aa, bb, ab = covariances(o, x, y, 7, same=False)
    light, alike = 2 * a * b + 1e-4, 2 * ab + 9e-4
    bright, varied = a * a + b * b + 1e-4, aa + bb + 9e-4
    index = light * alike / (bright * varied)
    g = cotangent * (2 / math.prod(index.shape[1:])) / (bright * varied)
    mixed, own = g * (alike - light), g * index * (bright - varied)
    terms = [mixed * b + own * a, mixed * a + own * b, g * index * bright, g * light]
    da, db, squares, products = spread(o, terms, 7, same=False)
    dx, dy = da - squares * x + products * y, db - squares * y + products * x
    return o.peer.mean(index, VOLUME), dx, dy


def ncc_by_hand(o: Ops, x: Tensor, y: Tensor, cotangent: Tensor) -> tuple[Tensor, ...]:
    a, b, aa, bb, ab = covariances(o, x, y, 9, same=True)
    ratio = ab / (aa * bb + 1e-5)
    dab = cotangent * (2 / math.prod(ratio.shape[1:])) * ratio
    daa, dbb = dab * ratio * bb, dab * ratio * aa
    terms = [daa * a - dab * b, dbb * b - dab * a, daa, dbb, dab]
    da, db, xx, yy, xy = spread(o, terms, 9, same=True)
    return o.peer.mean(ratio * ab, VOLUME), da - xx * x + xy * y, db - yy * y + xy * x


class Gradient(Program):
    """The value and both gradients of a program, for those that can by differentiating it."""

    is_gradient = True

    def __init__(self, name: str, by_hand: Way, differentiates: bool) -> None:
        self.forward, self.differentiates = PROGRAMS[name], differentiates
        name += "_gradient" if differentiates else "_by_hand"
        super().__init__(name, by_hand, self.forward.shape, arguments=2, stacks=True)

    @property
    def source(self) -> Path:
        return self.forward.source

    def make_inputs(self) -> list[Array]:
        return [*super().make_inputs(), np.ones((1,) * 5, np.float32)]

    def spellings(self, peer: Peer) -> Iterator[Way]:
        def differentiate(way: Way, x: Tensor, y: Tensor, cotangent: Tensor) -> Tensor:
            return peer.vjp(way, [x, y], cotangent)

        if self.differentiates and peer.differentiates:
            return (partial(differentiate, way) for way in self.forward.spellings(peer))
        return super().spellings(peer)


def define(
    kind: type[Program], function: Callable[..., object], shape: Shape, **rest: Any
) -> Program:
    return kind(function.__name__, function, shape, **rest)


ADJOINTS = {
    program.name: program
    for program in (
        define(Exact, max_pool, (2, 32, 56, 56, 64)),
        define(Exact, integer_pyramid, (1, 256, 256, 256, 1), dtype="uint16"),
        define(Spelled, fold_overlap, (1, 7, 7, 7, 32768)),
        define(Spelled, fold_tubelets, (2, 16, 14, 14, 1536)),
        define(Spelled, gaussian_ssim, (1, 96, 128, 128, 1), arguments=2),
        Gradient("ssim", ssim_by_hand, differentiates=True),
        Gradient("ncc", ncc_by_hand, differentiates=True),
    )
}
# The same work, where the peers get a backward pass that was derived by hand.
BY_HAND = {
    program.name: program
    for program in (
        Gradient("ssim", ssim_by_hand, differentiates=False),
        Gradient("ncc", ncc_by_hand, differentiates=False),
    )
}
