"""Index arithmetic as people write it, and as they shouldn't."""

import numpy as np

from .arithmetic import ArithmeticSteps, as_unsigned, unsigned
from .builder import listed

NUMBERS = [0, 1, 1, 2, 3, 4, 7, 16, 100, -1, -2, -5, 2**31, 2**32 + 1, 2**62, 2**63 - 1, -(2**63)]
TOTAL = {"addi": np.add, "subi": np.subtract, "muli": np.multiply, "andi": np.bitwise_and}
TOTAL |= {"minsi": np.minimum, "maxsi": np.maximum, "maxui": as_unsigned(np.maximum)}
DIVISIONS = {
    "divui": as_unsigned(np.floor_divide),
    "remui": as_unsigned(np.remainder),
    "divsi": lambda a, b: (a - np.fmod(a, b)) // b,
    "remsi": np.fmod,
    "floordivsi": np.floor_divide,
    "ceildivsi": lambda a, b: a // b + (a % b != 0),
}
COMPARISONS = {"slt": np.less, "sge": np.greater_equal, "sgt": np.greater, "eq": np.equal}
COMPARISONS["ult"] = lambda a, b: unsigned(a) < unsigned(b)


class IndexSteps(ArithmeticSteps):
    """An index is a pair of a name and an array."""

    def number(self, n):
        return self.size(n, False), np.array(n, np.int64)

    def combine(self, name, a, b):
        function = (TOTAL | DIVISIONS)[name]
        return self.emit(f"arith.{name} {a[0]}, {b[0]} : index"), np.asarray(function(a[1], b[1]))

    def condition(self, name, a, b):
        return self.emit(f"arith.cmpi {name}, {a[0]}, {b[0]} : index"), COMPARISONS[name](
            a[1], b[1]
        )

    def expression(self, leaves, depth):
        pick = self.random.choice
        if depth == 0 or self.chance(0.15):
            return (
                pick(leaves)
                if leaves and self.chance(0.65)
                else self.number(pick(NUMBERS[: pick([9, 12, 99])]))
            )
        a, form = self.expression(leaves, depth - 1), self.random.random()
        if form < 0.07:
            bits, cast = pick([8, 32]), pick(["index_cast", "index_castui"])
            narrow = self.emit(f"arith.{cast} {a[0]} : index to i{bits}")
            array = a[1].astype(f"{'u' * cast.endswith('ui')}int{bits}").astype(np.int64)
            return self.emit(f"arith.{cast} {narrow} : i{bits} to index"), array
        if form < 0.14:
            k = self.random.randint(2, 9)
            text = f"affine.apply affine_map<(i) -> ((i floordiv {k}) mod 5)>({a[0]})"
            return self.emit(text), np.asarray(a[1] // k % 5)
        b = self.expression(leaves, depth - 1)
        if form < 0.4:
            divisor = (
                self.number(pick([1, 2, 3, 4, 7]))
                if self.chance(0.7)
                else self.combine("maxsi", b, self.number(1))
            )
            return self.combine(pick(list(DIVISIONS)), a, divisor)
        if form < 0.47:
            test = self.condition(pick(list(COMPARISONS)), a, b)
            c = self.expression(leaves, 0)
            return self.emit(f"arith.select {test[0]}, {a[0]}, {c[0]} : index"), np.where(
                test[1], a[1], c[1]
            )
        return self.combine(pick([*TOTAL, "addi", "addi", "subi", "muli"]), a, b)

    def generate(self, like, element, compute):
        """`compute` takes the position, and returns the name and the array of an element."""
        rank = like.array.ndim
        sizes = self.dynamic_sizes(like, range(rank))
        grid = np.indices(like.array.shape, sparse=True)
        with self.region() as lines:
            position = [(self.name(), index) for index in grid]
            name, array = compute(position)
        result = np.broadcast_to(array, like.array.shape)
        if self.chance(0.5):
            head = f"^bb0({listed(f'{index}: index' for index, _ in position)}):"
            body = self.braces([head, *lines], f"tensor.yield {name} : {element}")
            return self.define(f"tensor.generate {sizes} {body} : TYPE", result, like.static)

        def body(_):
            self.lines += [
                f"{index} = linalg.index {i} : index" for i, (index, _) in enumerate(position)
            ]
            self.lines += lines
            return name

        out = self.empty(result, like.static, sizes)
        return self.generic([], out, [[f"d{i}" for i in range(rank)]], rank, body, result)

    def extents(self, x):
        return [(self.dim(x, i), np.array(n, np.int64)) for i, n in enumerate(x.array.shape)]

    def iota(self, x):
        extents = self.extents(x)

        def compute(position):
            name, array = self.expression(position + extents[:1], 3)
            return self.emit(f"arith.index_cast {name} : index to i64"), array

        return self.generate(x, "i64", compute)

    def read(self, x, position):
        name = self.emit(
            f"tensor.extract {x.name}[{listed(name for name, _ in position)}] : {x.type}"
        )
        clipped = (np.clip(at, 0, n - 1) for (_, at), n in zip(position, x.array.shape))
        return name, x.array[tuple(clipped)]

    def lookup(self, x):
        """Reads `x` at computed positions, which are wrapped around or guarded."""
        if not x.array.size or not x.array.ndim:
            return x
        extents, fill = self.extents(x), self.argument(self.data((), x.element))

        def compute(position):
            i, source = self.random.randrange(len(position)), list(position)
            source[i] = self.expression(position + extents[:1], self.random.randint(1, 3))
            if self.chance(0.4):
                source[i] = self.combine("remui", source[i], extents[i])
                return self.read(x, source)
            inside = self.condition("ult", source[i], extents[i])
            if self.chance(0.7):
                low = self.condition("sge", source[i], self.number(0))[0]
                high = self.condition("slt", source[i], extents[i])[0]
                inside = self.emit(f"arith.andi {low}, {high} : i1"), inside[1]
            branches = []
            for y, at in ((x, source), (fill, [])):
                with self.region() as lines:
                    name, array = self.read(y, at)
                branches.append((self.braces(lines, f"scf.yield {name} : {x.element}"), array))
            (then, found), (otherwise, _) = branches
            name = self.emit(f"scf.if {inside[0]} -> {x.element} {then} else {otherwise}")
            return name, np.where(inside[1], found, fill.array)

        return self.generate(x, x.element, compute)

    def fit(self, x, like):
        """Repeats or drops elements of `x` until it has the type and the shape of `like`."""
        if not x.array.size:
            return like
        x = self.convert(x, like.element)
        if x.array.shape == like.array.shape:
            return self.cast(x, like.static)
        extents = self.extents(x)

        def compute(position):
            position = position or [self.number(1)]
            source = [
                self.combine("remui", position[i % len(position)], n) for i, n in enumerate(extents)
            ]
            return self.read(x, source)

        return self.generate(like, x.element, compute)
