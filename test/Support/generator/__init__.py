"""Random valid programs, with their inputs and the results that NumPy gives."""

import math

import numpy as np
from library import DTYPES, compare

from .builder import FLOATS, INTEGERS, LONG, listed
from .control import ControlSteps
from .layout import LayoutSteps
from .structured import StructuredSteps
from .volumes import VolumeSteps


def without_payloads(array):
    """Arithmetic may give any NaN."""
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag])
    return (
        np.where(array != array, np.array(np.nan).astype(array.dtype), array)
        if array.dtype.kind in "fV"
        else array
    )


class Program(VolumeSteps, LayoutSteps, StructuredSteps, ControlSteps):
    """The program for a seed: a chain around the vox ops, or a graph of any ops."""

    def __init__(self, seed):
        super().__init__(seed)
        with np.errstate(all="ignore"):
            last = self.graph() if seed % 3 else self.chain()
        self.results = [
            last,
            *self.random.choices(self.values, k=self.random.choice([0, 0, 0, 1, 2])),
        ]

    def function(self, name):
        types = listed(value.type for value in self.results)
        body = self.braces(self.lines, f"return {self.operands(self.results)}")
        return f"func.func @{name}({listed(self.parameters)}) -> ({types}) {body}\n"

    @property
    def text(self):
        return self.function("main")

    @property
    def has_pooled_result(self):
        return any(x.array.size and x.name.split("#")[0] in self.pooled for x in self.results)

    def check(self, results, earlier=None):
        """Compares with NumPy's results or, bit for bit, with those of an earlier run."""
        clean = (lambda array: array) if self.has_odd_bits else without_payloads
        for i, (got, value) in enumerate(zip(results, self.results)):
            expected, tolerance = (earlier[i], 0) if earlier else (value.array, value.tolerance)
            compare(clean(got), clean(expected), tolerance)

    def chain(self):
        self.random.choice([self.volume] * 4 + [self.scan] * 3 + [self.records])()
        steps = [self.pool] * 4 + [self.patches] * 3 + [self.arithmetic] * 2
        steps += [self.diagonal, self.slice, self.pad, self.transpose, self.regroup, self.concat]
        steps += [self.max_pool, self.fold] * 2 + [self.correlate, self.pad_edges]
        x = self.values[-1]
        count = self.random.choice([1, 1, 2, 2, 3, 4])
        for step in self.random.sample(
            [self.pool, *self.random.choices(steps, k=count - 1)], count
        ):
            x = (
                step if x.array.ndim == 5 else self.random.choice([self.diagonal, self.arithmetic])
            )(x) or x
        return x

    def graph(self):
        """Every step is exact, so results are compared bit for bit."""
        is_long = self.chance(0.02)
        budget = 300 if is_long else self.random.choice([100, 1000, 1000, 10_000, 300_000])
        shape = [budget + 1]
        while math.prod(shape) > budget:
            rank = self.random.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 5])
            shape = [
                self.random.choice(LONG if self.chance(0.5) else range(1, 7)) for _ in range(rank)
            ]
        if shape and self.chance(0.03):
            shape[self.random.randrange(len(shape))] = 0
        x = self.argument(self.data(shape, self.random.choice([*DTYPES, *FLOATS, *INTEGERS])))
        self.values.append(x)
        for _ in range(50 if is_long else self.random.choice([1, 2, 2, 3, 4, 6])):
            x = self.step(x if is_long or self.chance(0.85) else self.random.choice(self.values))
        return x

    def step(self, x):
        steps = [self.binary, self.bias, self.reduce, self.odd_maps, self.lookup, self.windows] * 2
        steps += [self.unary, self.select, self.retype, self.odd_width, self.iota, self.diagonal]
        steps += [self.slice, self.squeeze, self.insert, self.move_element, self.pad, self.pack]
        steps += [self.transpose, self.broadcast, self.regroup, self.reshape, self.concat]
        steps += [self.product, self.convolve, self.pad_edges]
        if self.depth < 2:
            steps += [self.branch, self.loop, self.loop, self.resize, self.by_rows]
        return self.random.choice(steps)(x) or x

    def windows(self, x):
        if not 0 < x.array.size <= 20_000:
            return x
        x = x if x.array.ndim == 5 else self.reshape(x, 5)
        if x.array.size < 500 and self.chance(0.2):
            return self.patches(x)
        if self.chance(0.15):
            return self.max_pool(x)
        x = self.convert(self.convert(x, "i8"), self.random.choice(["f32", "f64", "f32", "i16"]))
        return self.random.choice([self.pool] * 4 + [self.fold, self.correlate])(x, is_exact=True)
