"""Reductions, named linalg ops, and generic ones with odd maps."""

import math

import numpy as np

from .arithmetic import BINARY, ArithmeticSteps, kind
from .builder import listed


class StructuredSteps(ArithmeticSteps):
    def start(self, shape, x):
        """What a sum of elements like those of `x` is added to."""
        if kind(x) == "i" and self.chance(0.5):
            return self.find(shape, x.element)
        out = self.empty(np.full(shape, 3, x.array.dtype), self.choose_static(len(shape)))
        op = f"linalg.fill ins({self.constant(3, x.element)} : {x.element}) outs({out.name} : TYPE)"
        return self.define(f"{op} -> TYPE", out.array, out.static)

    def reduce(self, x):
        if not x.array.ndim:
            return x
        x = self.summable(x)
        names = ["addi", "maxsi", "xori", "muli"] if kind(x) == "i" else ["addf", "maximumf"]
        name = self.random.choice(names)
        dims = sorted(self.random.sample(range(x.array.ndim), self.random.randint(1, x.array.ndim)))
        kept = [i for i in range(x.array.ndim) if i not in dims]
        out = self.cast(
            self.start([x.array.shape[i] for i in kept], x), [x.static[i] for i in kept]
        )
        function = np.maximum if "max" in name else BINARY[kind(x)][f"arith.{name}"]
        rows = x.array.transpose(*dims, *kept).reshape(
            math.prod(x.array.shape[i] for i in dims), *out.array.shape
        )
        result = function.reduce(np.concatenate([rows, out.array[None]]), dtype=x.array.dtype)
        op = f"linalg.reduce {{ arith.{name} }} ins({x.name} : {x.type}) outs({out.name} : TYPE)"
        return self.define(f"{op} dimensions = {dims}", result, out.static)

    def named(self, name, x, shape, compute, attributes=""):
        """A named op on `x` and weights of `shape`."""
        weights = self.argument(self.numbers.integers(-2, 3, shape).astype(x.array.dtype))
        sums = np.asarray(compute(x.array, weights.array), x.array.dtype)
        out = self.start(sums.shape, x)
        op = f"linalg.{name} {attributes} ins({x.name}, {weights.name} : {x.type}, {weights.type})"
        return self.define(f"{op} outs({out.name} : TYPE) -> TYPE", out.array + sums, out.static)

    def product(self, x):
        if not 0 < x.array.ndim < 4 or x.array.size > 20_000:
            return x
        x, n = self.summable(x), self.random.choice([1, 3, 8, 17])
        choices = [[("dot", ()), ("vecmat", (n,))], [("matvec", ()), ("matmul", (n,))]]
        name, columns = self.random.choice([*choices, [("batch_matmul", (n,))]][x.array.ndim - 1])
        return self.named(name, x, (*x.array.shape[:-2], x.array.shape[-1], *columns), np.matmul)

    def convolve(self, x):
        if not 0 < x.array.size <= 20_000 or not x.array.ndim:
            return x
        x, rank = self.summable(x), x.array.ndim
        has_channels = rank > 3 or (rank == 3 and self.chance(0.5))
        axes = range(1, rank - 1) if has_channels else range(rank)
        taps = [self.random.randint(1, min(x.array.shape[i], 3)) for i in axes]
        stride = self.random.choice([1, 2]) if has_channels else 1

        def windows(array):
            every = [slice(None, None, stride if i in axes else 1) for i in range(rank)]
            return np.lib.stride_tricks.sliding_window_view(array, taps, axes)[tuple(every)]

        if not has_channels:
            return self.named(
                f"conv_{rank}d", x, taps, lambda a, w: np.tensordot(windows(a), w, rank)
            )
        space, last = "dhw"[-len(taps) :], tuple(range(-len(taps), 0))
        name, shape, compute = self.random.choice(
            [
                (
                    f"conv_{len(taps)}d_n{space}c_{space}cf",
                    [*taps, x.array.shape[-1], 2],
                    lambda a, w: np.tensordot(windows(a), np.moveaxis(w, -2, 0), len(taps) + 1),
                ),
                (
                    f"depthwise_conv_{len(taps)}d_n{space}c_{space}c",
                    [*taps, x.array.shape[-1]],
                    lambda a, w: (windows(a) * np.moveaxis(w, -1, 0)).sum(last),
                ),
                (f"pooling_n{space}c_sum", taps, lambda a, _: windows(a).sum(last)),
            ]
        )
        vector = f"tensor<{len(taps)}xi64>"
        attributes = f"{{strides = dense<{stride}> : {vector}, dilations = dense<1> : {vector}}}"
        return self.named(name, x, shape, compute, attributes)

    def choose_index(self, loops, size):
        """An affine expression of the loops that stays inside `size`."""
        (a, m), (b, n) = ((f"d{i}", loops[i]) for i in self.random.choices(range(len(loops)), k=2))
        k, c = self.random.randint(2, 4), self.random.randrange(size)
        choices = [
            (a, m if m == size else size + 1),
            (str(c), 1),
            (f"{size - 1} - {a}", m),
            (f"{a} * {k} + 1", (m - 1) * k + 2),
            (f"{a} + {b}", m + n - 1),
            (f"{a} * {k + 1} + {n - 1} - {b}", (m - 1) * (k + 1) + n),
            (f"{a} floordiv {k}", (m - 1) // k + 1),
            (f"({a} + {c}) mod {size}", 1),
            (f"({a} - {b} * {k}) mod {size}", 1),
            (f"({a} * {k} ceildiv 3 + {b}) mod {size}", 1),
        ]
        return self.random.choice([text for text, needed in choices if needed <= size])

    def may_overwrite(self, _indices, _loops):
        return True

    def odd_maps(self, x):
        """Reads `x` anywhere, and adds to or overwrites parts of another tensor."""
        if not x.array.size:
            return x
        x = self.integers(x)
        loops = [
            self.random.choice([1, 2, 3, 5, 17, *x.array.shape])
            for _ in range(self.random.randint(1, 3))
        ]
        if math.prod(loops) > 20_000:
            return x
        shape = [
            self.random.choice([1, n, n, 2 * n + 1])
            for n in self.random.sample(loops, self.random.randint(0, len(loops)))
        ]
        out = self.start(shape, x)
        read, write = ([self.choose_index(loops, n) for n in y.array.shape] for y in (x, out))
        grid = {f"d{i}": index.ravel() for i, index in enumerate(np.indices(loops))}

        def locate(texts, array):
            python = (
                t.replace("floordiv", "//").replace("mod", "%").replace("ceildiv 3", "// -3 * -1")
                for t in texts
            )
            position = [eval(text, dict(grid)) + 0 * grid["d0"] for text in python]
            return np.ravel_multi_index(position, array.shape) + 0 * grid["d0"]

        elements, targets = x.array.ravel()[locate(read, x.array)], locate(write, out.array)
        result = out.array.flatten()
        is_unique = len(np.unique(targets)) == len(targets)
        overwrites = is_unique and self.may_overwrite(write, len(loops)) and self.chance(0.6)
        if overwrites:
            result[targets] = elements
        else:
            np.add.at(result, targets, elements)
        reductions = [] if is_unique else [i for i in range(len(loops)) if f"d{i}" not in write]
        extents = self.empty(np.empty(loops, np.int8), self.choose_static(len(loops)))
        return self.generic(
            [x, extents],
            out,
            [read, list(grid), write],
            len(loops),
            lambda a, _, b: a
            if overwrites
            else self.emit(f"arith.add{kind(x)} {a}, {b} : {x.element}"),
            result.reshape(shape),
            reductions,
        )

    def bias(self, x):
        """Combines `x` with a tensor that lacks some of its dimensions."""
        x = self.signless(x)
        name, function = self.random.choice(list(BINARY[kind(x)].items()))
        dims = range(x.array.ndim)
        kept = [i for i in dims if self.chance(0.5)]
        y = self.find([x.array.shape[i] for i in kept], x.element)
        spread = np.expand_dims(y.array, [i for i in dims if i not in kept])
        maps = [[f"d{i}" for i in some] for some in (kept, dims)]
        return self.generic(
            [y],
            x,
            maps,
            len(dims),
            lambda *elements: self.emit(f"{name} {listed(elements)} : {x.element}"),
            function(spread, x.array),
        )
