"""Builds a function in text, and computes each of its values in NumPy beside it."""

import contextlib
import random
import re
from dataclasses import dataclass

import numpy as np
from library import DTYPES, TYPE_NAMES

FLOATS = ["f32", "f32", "f32", "f16", "bf16", "f64"]
INTEGERS = ["i8", "i16", "i32", "i64"]
# Around each vector width and tile size.
LONG = [7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129, 255, 257, 600, 1030, 9000, 70000]


def listed(items):
    return ", ".join(map(str, items))


@dataclass
class Value:
    name: str
    array: np.ndarray
    static: list
    tolerance: float = 0

    @property
    def element(self):
        return TYPE_NAMES[self.array.dtype]

    @property
    def type(self):
        sizes = [str(n) if known else "?" for n, known in zip(self.array.shape, self.static)]
        return f"tensor<{'x'.join([*sizes, self.element])}>"


class Builder:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.lines, self.parameters, self.arguments, self.values = [], [], [], []
        self.count = 0
        # The names of the values that depend on a pool.
        self.pooled = set()
        self.dynamic = self.random.choice([0, 0, 0, 0.3, 0.7, 1])

    def chance(self, probability):
        return self.random.random() < probability

    def choose_static(self, rank):
        return [not self.chance(self.dynamic) for _ in range(rank)]

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def emit(self, op):
        name = self.name()
        self.lines.append(f"{name} = {op}")
        if "avg_pool3d" in op or self.pooled.intersection(re.findall(r"%\w+", op)):
            self.pooled.add(name)
        return name

    def constant(self, number, element="index"):
        text = f"{float(number):.17e}" if "f" in element else int(number)
        return self.emit(f"arith.constant {text} : {element}")

    @contextlib.contextmanager
    def region(self):
        """Collects lines apart, in a list. What they define is forgotten afterward."""
        outer, count, self.lines = self.lines, len(self.values), []
        yield self.lines
        self.lines, self.values = outer, self.values[:count]

    def braces(self, lines, *last):
        return "{\n" + "\n".join([*lines, *last]) + "\n}"

    def define(self, op, array, static=None, tolerance=0):
        """`op` has TYPE in place of its result's type."""
        static = self.choose_static(array.ndim) if static is None else static
        value = Value("", np.array(array, order="C"), static, tolerance)
        value.name = self.emit(op.replace("TYPE", value.type))
        self.values.append(value)
        return value

    def size(self, n, static):
        """`n` as it stands in an op: a literal, a constant or an argument."""
        if static or self.chance(0.3):
            return str(n) if static else self.constant(n)
        self.parameters.append(f"%a{len(self.arguments)}: index")
        self.arguments.append(np.array(n, np.int64))
        return f"%a{len(self.arguments) - 1}"

    def dim(self, x, i):
        return self.emit(f"tensor.dim {x.name}, {self.constant(i)} : {x.type}")

    def dynamic_sizes(self, x, order):
        return ", ".join(self.dim(x, i) for i in order if not x.static[i])

    def data(self, shape, element):
        dtype = DTYPES[element]
        if dtype.kind in "iu":
            return self.numbers.integers(0, 256, (*shape, dtype.itemsize), np.uint8).view(dtype)[
                ..., 0
            ]
        if dtype.kind == "b":
            return self.numbers.random(shape) < 0.5
        parts = self.numbers.uniform(-1, 1, (2, *shape))
        return np.array(parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0], dtype)

    def argument(self, array, static=None):
        static = self.choose_static(array.ndim) if static is None else static
        value = Value(f"%a{len(self.arguments)}", np.asarray(array), static)
        self.parameters.append(f"{value.name}: {value.type}")
        self.arguments.append(value.array)
        return value

    def empty(self, array, static, sizes=None):
        """A tensor whose elements must not be read. `array` stands for it."""
        if sizes is None:
            sizes = listed(
                self.size(n, False) for n, known in zip(array.shape, static) if not known
            )
        value = Value("", array, static)
        value.name = self.emit(f"tensor.empty({sizes}) : {value.type}")
        return value

    def empty_like(self, x, array):
        return self.empty(array, x.static, self.dynamic_sizes(x, range(x.array.ndim)))

    def cast(self, x, static):
        if x.static == static:
            return x
        return self.define(f"tensor.cast {x.name} : {x.type} to TYPE", x.array, static, x.tolerance)

    def find(self, shape, element, static=None):
        """A value that is in scope if there is one, and sometimes a new argument."""
        found = [v for v in self.values if (v.array.shape, v.element) == (tuple(shape), element)]
        if not found or self.chance(0.2):
            return self.argument(self.data(shape, element), static)
        value = self.random.choice(found)
        return value if static is None else self.cast(value, static)

    def expand(self, x, groups, shape, static):
        sizes = ", ".join(map(self.size, shape, static))
        op = f"tensor.expand_shape {x.name} {groups} output_shape [{sizes}] : {x.type} into TYPE"
        return self.define(op, x.array.reshape(shape), static, x.tolerance)

    def splat(self, x, number):
        scalar = self.constant(number, x.element)
        sizes = self.dynamic_sizes(x, range(x.array.ndim))
        name = self.emit(f"tensor.splat {scalar}{f'[{sizes}]' if sizes else ''} : {x.type}")
        return Value(name, np.full_like(x.array, number), x.static)
