"""Halide with Mullapudi2016's autoscheduler, behind the array operations of the other peers."""

import functools
import itertools
import math
import operator
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from adjoints import ADJOINTS
from spelling import Case, Peer, Tensor, Way
from steps import Array, Decode, Patches, Pool, Shape, Workload

Expr = Any


@dataclass
class Lazy:
    """A tensor as a function of its indices, in NumPy's order."""

    shape: Shape
    at: Callable[[Sequence[Expr]], Expr]
    peer: "Halide"

    @property
    def dtype(self) -> str:
        return str(self.at([self.peer.hl.i32(0)] * len(self.shape)).type())

    def broadcast(self, index: Sequence[Expr]) -> Expr:
        return self.at([0 if n == 1 else i for i, n in zip(index, self.shape)])

    def combine(self, apply: Callable[[Expr, Expr], Expr], other: Tensor) -> "Lazy":
        if not isinstance(other, Lazy):
            scalar = self.peer.hl.f32(other)
            return self.peer.define(self.shape, lambda i: apply(self.at(i), scalar))
        shape = np.broadcast_shapes(self.shape, other.shape)
        return self.peer.define(shape, lambda i: apply(self.broadcast(i), other.broadcast(i)))

    __add__ = __radd__ = functools.partialmethod(combine, operator.add)
    __mul__ = __rmul__ = functools.partialmethod(combine, operator.mul)
    __sub__ = functools.partialmethod(combine, operator.sub)
    __truediv__ = functools.partialmethod(combine, operator.truediv)

    def __getitem__(self, slices: tuple[slice, ...]) -> "Lazy":
        parts = itertools.chain(slices, itertools.repeat(slice(None)))
        ranges = [range(n)[part] for n, part in zip(self.shape, parts)]
        return Lazy(
            tuple(map(len, ranges)),
            lambda index: self.at([i * r.step + r.start for i, r in zip(index, ranges)]),
            self.peer,
        )


class Halide(Peer):
    stackings = (None,)

    def __init__(self) -> None:
        import halide

        self.hl = halide
        (plugin,) = Path(halide.__file__).parent.rglob("libautoschedule_mullapudi2016.so")
        halide.load_plugin(str(plugin))

    def make_func(self, shape: Shape, compute: Callable[[Sequence[Expr]], Expr]) -> Any:
        """Halide counts dimensions from the innermost, and gets none of size 1."""
        func, index = self.hl.Func(), [self.hl.Var() if n > 1 else 0 for n in shape]
        func[self.to_halide(shape, index)] = compute(index)
        return func

    def to_halide(self, shape: Shape, index: Sequence[Expr]) -> tuple[Expr, ...]:
        return tuple(i for i, n in zip(index, shape) if n > 1)[::-1]

    def wrap(self, shape: Shape, func: Any) -> Lazy:
        return Lazy(shape, lambda index: func[self.to_halide(shape, index)] + 0, self)

    def define(self, shape: Shape, compute: Callable[[Sequence[Expr]], Expr]) -> Lazy:
        return self.wrap(shape, self.make_func(shape, compute))

    def map(self, x: Lazy, apply: Callable[[Expr], Expr]) -> Lazy:
        return self.define(x.shape, lambda index: apply(x.at(index)))

    def cast(self, x: Lazy, dtype: str) -> Lazy:
        kind = {"f": self.hl.Float, "i": self.hl.Int, "u": self.hl.UInt}[dtype[0]]
        return self.map(x, functools.partial(self.hl.cast, kind(8 * np.dtype(dtype).itemsize)))

    def sqrt(self, x: Lazy) -> Lazy:
        return self.map(x, self.hl.sqrt)

    def clip(self, x: Lazy, limit: float) -> Lazy:
        return self.map(x, lambda v: self.hl.clamp(v, self.hl.f32(-limit), self.hl.f32(limit)))

    def reshape(self, x: Lazy, shape: Shape) -> Lazy:
        """Splits the second of two dimensions."""
        strides = [math.prod(shape[axis + 1 :]) for axis in range(1, len(shape))]
        return self.define(
            (x.shape[0], *shape[1:]), lambda i: x.at([i[0], sum(map(operator.mul, i[1:], strides))])
        )

    def decode(self, step: Decode, x: Lazy) -> Lazy:
        """The input has the type of its words already."""
        if step.little_endian:
            return x
        return self.map(x, lambda word: (word << 8) | ((word >> 8) & 255))

    def sum_along(self, x: Lazy, axis: int) -> Lazy:
        shape, turn = (*x.shape[:axis], 1, *x.shape[axis + 1 :]), self.hl.RDom([(0, x.shape[axis])])
        func = self.make_func(shape, lambda _: self.hl.f32(0))
        rest = list(func.args())
        index = [rest.pop() if n > 1 else 0 for n in shape]
        func[self.to_halide(shape, index)] += x.at([*index[:axis], turn.x, *index[axis + 1 :]])
        return self.wrap(shape, func)

    def mean(self, x: Lazy, axes: Shape) -> Tensor:
        """One axis at a time, from the outside in, leaves loops for vectors and threads."""
        long = [axis for axis in axes if x.shape[axis] > 1]
        return functools.reduce(self.sum_along, long, x) / math.prod(x.shape[a] for a in long)

    def pool_axis(self, x: Lazy, axis: int, size: int, stride: int, before: int, n: int) -> Lazy:
        extent = x.shape[axis]

        def tap(index: Sequence[Expr], k: int) -> Expr:
            i = self.hl.i32(index[axis] * stride + (k - before))
            if before <= k < extent + before - (n - 1) * stride:
                return x.at([*index[:axis], i, *index[axis + 1 :]])
            near = self.hl.clamp(self.hl.likely(i), 0, extent - 1)
            inside = x.at([*index[:axis], near, *index[axis + 1 :]])
            return self.hl.select((i < 0) | (i >= extent), self.hl.f32(0), self.hl.likely(inside))

        shape = (*x.shape[:axis], n, *x.shape[axis + 1 :])
        return self.define(
            shape, lambda i: functools.reduce(operator.add, (tap(i, k) for k in range(size)))
        )

    def pool_slices(self, step: Pool, x: Lazy) -> Tensor:
        volume = step.volume(x.shape)
        windows = zip(step.size, step.stride, step.pads(volume), step.outputs(volume))
        divisor: Tensor = 1
        for axis, (size, stride, pads, n) in enumerate(windows, 2 if step.channels_first else 1):
            window = axis, size, stride, pads[0], n
            line = tuple(extent if a == axis else 1 for a, extent in enumerate(x.shape))
            ones = Lazy(line, lambda _: self.hl.f32(1), self)
            divisor = divisor * (self.pool_axis(ones, *window) if any(pads) else size)
            x = self.pool_axis(x, *window)
        return x / divisor

    def pool_ways(self, step: Pool, tiles: bool) -> dict[str, Way]:
        way = functools.partial(self.pool_slices, step)
        return {"slices": functools.partial(self.in_f32, way)}

    def patch_tiles(self, step: Patches, x: Lazy) -> Lazy:
        """The taps get dimensions of their own, unless more is done with the patches."""
        taps, outer = (*step.size, x.shape[4]), (x.shape[0], *step.outputs(x.shape[1:4]))

        def read(index: Sequence[Expr]) -> Expr:
            places = (i * k + tap for i, k, tap in zip(index[1:4], step.size, index[4:]))
            return x.at([index[0], *places, index[7]])

        def read_flat(index: Sequence[Expr]) -> Expr:
            tap = [index[4] // math.prod(taps[i + 1 :]) % n for i, n in enumerate(taps)]
            return split.at([*index[:4], *tap])

        split = self.define((*outer, *taps), read)
        flat = self.define((*outer, math.prod(taps)), read_flat)
        self.unflattened[id(flat)] = split
        return flat

    def spell(self, case: Case) -> Iterator[Way]:
        if isinstance(case, Workload) and not any(isinstance(s, Pool) for s in case.steps):
            return
        if case.name in ADJOINTS or case.is_gradient:
            return
        for way in super().spell(case):
            # Its default, and a core's own cache.
            for cache in (16 << 20, 512 << 10):
                yield functools.partial(
                    lambda *x, way, cache: (way(*x), cache), way=way, cache=cache
                )

    def prepare(self, way: Way, case: Case, inputs: Sequence[Array]) -> Callable[[], object]:
        hl = self.hl
        self.unflattened: dict[int, Lazy] = {}
        if case.string_words:
            inputs = [inputs[0].view(case.string_words)]
        buffers = [hl.Buffer(x.squeeze()) for x in inputs]
        results, cache = way(*(self.wrap(x.shape, b) for x, b in zip(inputs, buffers)))
        results = [self.unflattened.get(id(y), y) for y in self.as_tuple(results)]

        funcs, outputs = [], tuple(map(np.empty_like, self.expected))
        for y in results:
            funcs.append(self.make_func(y.shape, y.at))
            for var, n in zip(funcs[-1].args(), self.to_halide(y.shape, y.shape)):
                funcs[-1].set_estimate(var, 0, n)
                funcs[-1].bound(var, 0, n)
        pipeline, target = hl.Pipeline(funcs), hl.get_host_target()
        machine = {"parallelism": str(os.cpu_count()), "last_level_cache_size": str(cache)}
        pipeline.apply_autoscheduler(target, hl.AutoschedulerParams("Mullapudi2016", machine))
        compiled = pipeline.compile_to_callable([], target)
        views = [hl.Buffer(out.reshape(y.shape).squeeze()) for out, y in zip(outputs, results)]
        return lambda: (compiled(*views), outputs, buffers)[1]
