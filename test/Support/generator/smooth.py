"""Random programs in f64 that have a gradient almost everywhere."""

import math
import re

from . import Program
from .builder import LONG, Value, listed

# Each is defined, and of a modest size, between 0.25 and 0.75.
FUNCTIONS = """absf acos asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 floor log log10
    log1p log2 rsqrt sin sinh sqrt tan tanh"""
PAIRS = """arith.addf arith.subf arith.mulf arith.divf arith.remf arith.maximumf arith.minimumf
    arith.maxnumf arith.minnumf math.atan2 math.copysign math.powf"""


class SmoothProgram(Program):
    """Only the shapes of its NumPy values mean anything. The compiled program is the reference."""

    def __init__(self, seed):
        self.callees = []
        super().__init__(seed)

    def chain(self):
        return self.graph()

    def graph(self):
        budget = self.random.choice([30, 300, 300, 3000, 20_000])
        shape = [budget + 1]
        while math.prod(shape) > budget:
            rank = self.random.choice([0, 1, 2, 2, 3, 3, 4, 5, 5, 5])
            shape = [
                self.random.choice(LONG if self.chance(0.3) else range(1, 7)) for _ in range(rank)
            ]
        x = self.argument(self.data(shape, "f64"))
        self.values.append(x)
        for _ in range(self.random.choice([1, 2, 3, 4, 6])):
            x = self.step(x if self.chance(0.85) else self.random.choice(self.values))
        return x

    def step(self, x):
        steps = [self.binary, self.unary, self.bias, self.reduce, self.odd_maps] * 2
        steps += [self.windows] * 6 + [self.correlate, self.pad_edges, self.diagonal]
        steps += [self.select, self.lookup, self.softmax, self.product, self.convolve]
        steps += [self.slice, self.squeeze, self.insert, self.move_element, self.pad, self.pack]
        steps += [self.transpose, self.broadcast, self.regroup, self.reshape, self.concat]
        if self.depth < 2:
            steps += [self.branch, self.call, self.add_up]
        return (self.random.choice(steps)(x) if x.array.size <= 50_000 else None) or x

    def summable(self, x):
        return x

    def integers(self, x):
        return x

    def convert(self, x, element):
        return x

    def start(self, shape, x):
        return self.find(shape, "f64") if self.chance(0.5) else super().start(shape, x)

    def may_overwrite(self, indices, loops):
        """Only if it is plain to see that no element is written twice."""
        alone = [re.fullmatch(r"(?:\d+ - )?d(\d)(?: \* \d \+ 1)?", index) for index in indices]
        return len({match[1] for match in alone if match}) == loops

    def windows(self, x):
        if not 0 < x.array.size <= 5000:
            return x
        x = x if x.array.ndim == 5 else self.reshape(x, 5)
        if x.array.size < 500 and self.chance(0.4):
            return self.random.choice([self.patches, self.fold])(x)
        y = self.random.choice([self.pool, self.max_pool])(x)
        # A window that lies in the padding has no finite maximum.
        self.values = [value for value in self.values if value is not y]
        return y and self.apply_op("arith.maximumf", y, self.splat(y, -9))

    def apply_op(self, name, *inputs):
        return self.elementwise(f"{name} {{operands}} : {{0}}", inputs, inputs[0].array)

    def squash(self, x):
        y = self.apply_op("arith.mulf", self.apply_op("math.sin", x), self.splat(x, 0.25))
        return self.apply_op("arith.addf", y, self.splat(x, 0.5))

    def unary(self, x):
        return self.apply_op(f"math.{self.random.choice(FUNCTIONS.split())}", self.squash(x))

    def binary(self, x):
        name, y = self.random.choice(PAIRS.split()), self.find(x.array.shape, "f64", x.static)
        if name == "arith.remf":
            y = self.apply_op("arith.addf", y, self.splat(y, 1))
        return self.apply_op(name, self.squash(x), self.squash(y))

    def bias(self, x):
        return super().bias(self.squash(x))

    def reduce(self, x):
        if not x.array.ndim:
            return x
        dims = sorted(self.random.sample(range(x.array.ndim), self.random.randint(1, x.array.ndim)))
        kept = [i for i in range(x.array.ndim) if i not in dims]
        name = self.random.choice(["addf", "addf", "maximumf", "minimumf", "mulf"])
        out = self.cast(
            self.start([x.array.shape[i] for i in kept], x), [x.static[i] for i in kept]
        )
        if name == "mulf":
            x = self.apply_op("math.cos", x)
        op = f"linalg.reduce {{ arith.{name} }} ins({x.name} : {x.type}) outs({out.name} : TYPE)"
        return self.define(f"{op} dimensions = {dims}", out.array, out.static)

    def softmax(self, x):
        if not x.array.ndim:
            return x
        op = f"linalg.softmax dimension({self.random.randrange(x.array.ndim)}) ins({x.name} : TYPE)"
        return self.define(
            f"{op} outs({self.empty_like(x, x.array).name} : TYPE) -> TYPE", x.array, x.static
        )

    def branch(self, x):
        blocks = [self.block([x], [x]) for _ in range(2)]
        first, second = (self.braces(lines, f"scf.yield {self.operands(y)}") for lines, y in blocks)
        condition = self.condition("eq", self.number(self.random.randrange(2)), self.number(0))[0]
        return self.define(f"scf.if {condition} -> TYPE {first} else {second}", x.array, x.static)

    def call(self, x):
        """The callee takes whatever arguments its steps ask for, too."""
        own, first, outer = Value(self.name(), x.array, x.static), len(self.parameters), self.values
        self.values = []
        lines, results = self.block([own], [own])
        self.values, more = outer, self.parameters[first:]
        name = f"@callee{len(self.callees)}"
        body = self.braces(lines, f"return {self.operands(results)}")
        parameters = listed([f"{own.name}: {x.type}", *more])
        self.callees.append(f"func.func private {name}({parameters}) -> {x.type} {body}\n")
        names, types = zip((x.name, x.type), *(parameter.split(": ") for parameter in more))
        return self.define(
            f"func.call {name}({listed(names)}) : ({listed(types)}) -> TYPE", x.array, x.static
        )

    def add_up(self, x):
        """A loop that adds something to what it carries."""
        bounds = self.constant(0), self.size(self.random.randrange(3), False), self.constant(1)
        lines, (term,) = self.block([x], [x])
        total = self.name()
        lines.append(f"{total}n = arith.addf {total}, {term.name} : {x.type}")
        op = "scf.for {} = {} to {} step {}".format(self.name(), *bounds)
        op += f" iter_args({total} = {x.name}) -> TYPE"
        return self.define(
            f"{op} {self.braces(lines, f'scf.yield {total}n : TYPE')}", x.array, x.static
        )

    @property
    def text(self):
        return "".join(self.callees) + self.function("main")
